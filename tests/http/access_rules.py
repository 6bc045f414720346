"""Who gets what from every route. A route without a rule here fails the suite."""

from tests.support.site import API

CAST = ("visitor", "outsider", "neighbour", "teammate", "owner", "organiser", "admin")
"""The neighbour organises another benchmark. The owner and their teammate are entrants."""

SIGN_IN = "sent to sign in"
BENCHMARK, OWN_PAGES = f"{API}/benchmarks/{{slug}}", "/organise/{slug}"


def everyone(status):
    return (status,) * len(CAST)


def users(status, otherwise=SIGN_IN):
    return (otherwise, *everyone(status)[1:])


def admins(status):
    return (*users(403)[:-1], status)


def team_and_organisers(status, visitor=404):
    return (visitor, 404, 404, status, status, status, status)


def organisers(status, visitor):
    return (visitor, 404, 404, 404, 404, status, status)


def members(status):
    return (SIGN_IN, 404, 404, status, status, 404, 404)


def captain(status):
    return (SIGN_IN, 404, 404, 403, status, 404, 404)


# The private entry, the token and the team are the owner's; the file is for entrants. The site has
# no mail or sign-on. Forms that ask first are sent stale, and get 409 where they would have acted.
ACCESS_RULES = {
    "GET /": everyone(200),
    "GET /docs": everyone(200),
    "GET /openapi.json": everyone(200),
    "GET /healthz": everyone(200),
    "GET /metrics": everyone(404),
    "GET /static/{path}": everyone(200),
    "GET /benchmarks/{slug}": everyone(200),
    "GET /benchmarks/{slug}/about": everyone(200),
    "GET /benchmarks/{slug}/report": everyone(404),  # since none is published
    "GET /benchmarks/{slug}/report/{phase_id}/{name}": everyone(404),
    "GET /benchmarks/{slug}/embed": everyone(200),
    "GET /benchmarks/{slug}/sample.zip": everyone(200),
    "GET /benchmarks/{slug}/pages/{name}": everyone(200),
    "GET /benchmarks/{slug}/files": everyone(200),
    "GET /benchmarks/{slug}/files/{name}": users(200),
    "GET /benchmarks/{slug}/announcements": everyone(200),
    "GET /benchmarks/{slug}/announcements.atom": everyone(200),
    "GET /benchmarks/{slug}/register": everyone(200),
    "POST /benchmarks/{slug}/register": users(303),
    "POST /benchmarks/{slug}/ask-for-approval": users(303),
    "GET /benchmarks/{slug}/compare": team_and_organisers(200),
    "GET /benchmarks/{slug}/submit": users(200),
    "POST /benchmarks/{slug}/submit": users(303),
    "GET /submissions": users(200),
    "GET /submissions/{id}": team_and_organisers(200),
    "GET /submissions/{id}/files/{number}": team_and_organisers(200, visitor=SIGN_IN),
    "POST /submissions/{id}": team_and_organisers(303, visitor=SIGN_IN),
    "POST /submissions/{id}/run": organisers(303, visitor=SIGN_IN),
    "POST /submissions/{id}/release-log": organisers(409, visitor=SIGN_IN),
    "GET /signin": everyone(200),
    "POST /signin": everyone(303),
    "GET /signin/link/{secret}": everyone(404),
    "GET /signin/code": users(303),
    "POST /signin/code": users(303, otherwise=401),
    "GET /signin/sso": everyone(404),
    "GET /signin/sso/callback": everyone(404),
    "GET /signin/sso/link": everyone(404),
    "POST /signin/sso/link": everyone(404),
    "GET /signin/sso/name": everyone(404),
    "POST /signin/sso/name": everyone(404),
    "GET /forgot": everyone(200),
    "POST /forgot": everyone(403),
    "GET /signup": everyone(200),
    "POST /signup": everyone(303),
    "POST /signout": everyone(303),
    "GET /password/{secret}": everyone(404),
    "POST /password/{secret}": everyone(404),
    "GET /account": users(200),
    "POST /account/password": users(303),
    "POST /account/tokens": users(200),
    "POST /account/tokens/{id}/revoke": (SIGN_IN, 404, 404, 404, 303, 404, 404),
    "POST /account/team": users(303),
    "POST /account/team/invitation": users(200),
    "POST /account/teams": users(303),
    "POST /account/teams/{id}/default": members(303),
    "POST /account/teams/{id}/invitation/cancel": members(303),
    "GET /account/teams/{id}/leave": members(200),
    "POST /account/teams/{id}/leave": members(409),
    "GET /account/teams/{id}/remove": captain(200),
    "POST /account/teams/{id}/remove": captain(409),
    "GET /account/teams/{id}/captain": captain(200),
    "POST /account/teams/{id}/captain": captain(409),
    "GET /account/teams/{id}/merge-into/{other}": users(404),
    "POST /account/teams/{id}/merge-into/{other}": users(404),
    "GET /account/teams/{id}/merges/{other}": captain(404),
    "POST /account/teams/{id}/merges/{other}": captain(404),
    "POST /account/teams/{id}/merges/{other}/stop": members(303),
    "POST /account/email": users(303),
    "POST /account/notices": users(303),
    "GET /account/second-factor": users(200),
    "POST /account/second-factor": users(422),
    "POST /account/second-factor/recovery-codes": users(303),
    "GET /account/second-factor/off": users(200),
    "POST /account/second-factor/off": users(409),
    "GET /account/unlink": users(409),
    "POST /account/unlink": users(409),
    "GET /account/delete": (SIGN_IN, 200, 409, 200, 200, 409, 409),  # each is the last of a role
    "POST /account/delete": (SIGN_IN, 422, 409, 422, 422, 409, 409),
    "GET /email/{secret}": everyone(404),
    "POST /email/{secret}": everyone(404),
    "GET /unsubscribe/{secret}": everyone(404),
    "POST /unsubscribe/{secret}": everyone(404),
    "GET /join/{secret}/merge/{id}": users(404),
    "POST /join/{secret}/merge/{id}": users(404),
    "GET /join/{secret}": everyone(404),
    "POST /join/{secret}": users(404),
    "GET /admin": admins(200),
    "POST /admin/submissions/{id}/{decision}": admins(303),
    "GET /admin/users": admins(200),
    "POST /admin/users/{action}": admins(303),
    "GET /organise": users(200),
    "POST /organise": admins(303),
    f"GET {API}/benchmarks": everyone(200),
    f"POST {API}/benchmarks": (401, *admins(201)[1:]),
    f"GET {BENCHMARK}": everyone(200),
    f"GET {BENCHMARK}/sample.zip": everyone(200),
    f"GET {BENCHMARK}/citations.bib": everyone(200),
    f"GET {BENCHMARK}/leaderboard": everyone(200),
    f"GET {BENCHMARK}/leaderboard.csv": everyone(200),
    f"GET {BENCHMARK}/leaderboard.tex": everyone(200),
    f"GET {BENCHMARK}/announcements": everyone(200),
    f"GET {BENCHMARK}/files": everyone(200),
    f"GET {BENCHMARK}/files/{{name}}": users(200, otherwise=401),
    f"POST {BENCHMARK}/registration": users(201, otherwise=401),
    f"POST {BENCHMARK}/check": users(200, otherwise=401),
    f"POST {BENCHMARK}/submissions": users(201, otherwise=401),
    f"GET {API}/submissions": users(200, otherwise=401),
    f"GET {API}/submissions/{{id}}": team_and_organisers(200),
    f"GET {API}/submissions/{{id}}/files/{{number}}": team_and_organisers(200, visitor=401),
    f"GET {API}/submissions/{{id}}/citation.bib": everyone(404),
    f"PATCH {API}/submissions/{{id}}": team_and_organisers(200, visitor=401),
    f"POST {API}/submissions/{{id}}/review": organisers(422, visitor=401),
    f"POST {API}/submissions/{{id}}/run": organisers(409, visitor=401),
    f"POST {API}/submissions/{{id}}/release-log": organisers(409, visitor=401),
}

# What the benchmark's organiser gets, in this order. Everyone else is refused.
ORGANISER_RULES = {
    f"GET {OWN_PAGES}": 200,
    f"GET {OWN_PAGES}/settings": 200,
    f"GET {OWN_PAGES}/source": 200,
    f"GET {OWN_PAGES}/pages": 200,
    f"GET {OWN_PAGES}/labels": 200,
    f"GET {OWN_PAGES}/files": 200,
    f"GET {OWN_PAGES}/announcements": 200,
    f"GET {OWN_PAGES}/entries": 200,
    f"GET {OWN_PAGES}/entrants": 200,
    f"GET {OWN_PAGES}/terms/{{version}}": 200,
    f"GET {OWN_PAGES}/organisers": 200,
    f"GET {OWN_PAGES}/downloads/{{name}}": 200,
    f"GET {OWN_PAGES}/reveal": 200,
    f"GET {OWN_PAGES}/scorers": 200,
    f"GET {OWN_PAGES}/scorers/runs/{{run}}/{{part}}": 404,  # since it has no scorer
    f"POST {OWN_PAGES}/scorers": 422,
    f"POST {OWN_PAGES}/settings": 303,
    f"POST {OWN_PAGES}/source": 303,
    f"POST {OWN_PAGES}/pages": 303,
    f"POST {OWN_PAGES}/listing": 303,
    f"POST {OWN_PAGES}/labels": 200,
    f"GET {OWN_PAGES}/changes/{{id}}": 200,
    f"POST {OWN_PAGES}/changes/{{id}}/confirm": 303,
    f"GET {BENCHMARK}/changes/{{id}}": 200,
    f"POST {OWN_PAGES}/labels/{{phase}}/{{task}}/{{revision}}": 303,
    f"POST {OWN_PAGES}/changes/{{id}}/cancel": 303,
    f"POST {OWN_PAGES}/files": 303,
    f"POST {OWN_PAGES}/files/{{name}}": 303,
    f"POST {OWN_PAGES}/announcements": 303,
    f"POST {OWN_PAGES}/announcements/{{id}}/remove": 303,
    f"POST {OWN_PAGES}/entries/{{id}}/{{decision}}": 303,
    f"POST {OWN_PAGES}/grants": 303,
    f"POST {OWN_PAGES}/comparison": 200,
    f"POST {OWN_PAGES}/entrants/{{decision}}": 303,
    f"POST {OWN_PAGES}/organisers/{{action}}": 303,
    f"POST {OWN_PAGES}/discard-trials": 303,
    f"POST {OWN_PAGES}/reveal": 303,
    f"GET {OWN_PAGES}/report": 200,
    f"GET {OWN_PAGES}/report/{{phase_id}}/{{name}}": 404,  # since none is made yet
    f"POST {OWN_PAGES}/report/publish": 303,
    f"POST {OWN_PAGES}/report/unpublish": 303,
    f"POST {OWN_PAGES}/report": 303,
    f"POST {OWN_PAGES}/delete": 409,  # since it has entrants' entries
    f"GET {BENCHMARK}/benchmark.toml": 200,
    f"GET {BENCHMARK}/export.csv": 200,
    f"GET {BENCHMARK}/uploads.zip": 200,
    f"GET {BENCHMARK}/entrants.csv": 200,
    f"GET {BENCHMARK}/results.csv": 200,
    f"GET {BENCHMARK}/results.tex": 200,
    f"GET {BENCHMARK}/entrants": 200,
    f"GET {BENCHMARK}/organisers": 200,
    f"GET {BENCHMARK}/submissions": 200,
    f"POST {BENCHMARK}/grants": 204,
    f"PUT {BENCHMARK}": 200,
    f"POST {BENCHMARK}/labels": 200,
    f"POST {BENCHMARK}/labels/restore": 200,
    f"POST {BENCHMARK}/files": 201,
    f"DELETE {BENCHMARK}/files/{{name}}": 204,
    f"POST {BENCHMARK}/announcements": 201,
    f"DELETE {BENCHMARK}/announcements/{{id}}": 204,
    f"PATCH {BENCHMARK}/entrants": 200,
    f"PATCH {BENCHMARK}/entrants/{{name}}": 200,
    f"PUT {BENCHMARK}/organisers/{{name}}": 204,
    f"DELETE {BENCHMARK}/organisers/{{name}}": 204,
    f"POST {BENCHMARK}/reveal": 200,
}


def answer_of(response):
    is_sent_away = response.headers.get("location", "").startswith("/signin")
    return SIGN_IN if is_sent_away else response.status_code
