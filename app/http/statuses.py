"""What each error status of the API means, for its OpenAPI description and its page."""

MEANINGS = {
    400: "The body is malformed, or the connection closed before its end.",
    401: "The token is unknown or revoked, or is needed and was not sent.",
    403: "You may not do this now: the phase is not open, you are not registered, the entry is "
    "not your team's, or it is for organisers.",
    404: "There is no such benchmark, phase, task, entry or file, or none that you may see.",
    408: "The body stopped arriving. Nothing was stored.",
    409: "The act conflicts with how things stand. With the code `needs_confirmation`, read its "
    "`preview`, and send it again with `confirm=true`.",
    412: "The benchmark's file is no longer the one that `If-Match` names.",
    416: "The range starts past the end of the file.",
    413: "The request or one of its files is past a limit on size.",
    422: "A parameter, a field or a file was refused. `problems` says what to fix.",
    429: "Your quota is spent, or you sent too many requests. "
    "If waiting will help, `Retry-After` gives the seconds.",
    431: "The address and the headers are too long.",
    500: "The site has a fault. The organiser's log has more.",
    503: "The site is busy, its database is down, or the benchmark is closed. Try again later.",
    507: "The site's disk is full. Nothing was stored.",
}
ERRORS_OF_ANY_ROUTE = (408, 429, 431, 500)
