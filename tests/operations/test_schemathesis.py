"""Generated requests against a real server. SCHEMATHESIS_EXAMPLES=500 makes it a long run."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import toy

pytestmark = pytest.mark.one_database("postgres")

# Most requests name things that exist, or few would get past a 404.
CONFIGURATION = """
[dictionaries]
slugs = {{ values = ["toy"] }}
entries = {{ values = ["{entry}"] }}
phases = {{ values = ["test"] }}
tasks = {{ values = ["answer"] }}
files = {{ values = [{file}] }}

[parameters]
"path.slug" = {{ dictionary = "slugs", probability = 0.8 }}
"path.id" = {{ dictionary = "entries", probability = 0.8 }}
"query.phase" = {{ dictionary = "phases", probability = 0.8 }}
"query.task" = {{ dictionary = "tasks", probability = 0.8 }}
"body.file[*]" = {{ dictionary = "files", probability = 0.8 }}
"query.sort" = {{ dictionary = "tasks", probability = 0.8 }}

# No schema can say which files are valid predictions, so a request that fits it may be refused.
[checks.positive_data_acceptance]
enabled = false

# In a form every value is text, so a number is as good as any for a field of this one.
[[operations]]
include-name = "POST /api/v1/benchmarks/{{slug}}/registration"
checks.negative_data_rejection.enabled = false
"""


@pytest.mark.slow
@pytest.mark.one_database("postgres")  # the stricter of the two about what it is sent
def test_generated_requests_get_no_500_and_only_documented_replies(site):
    toy.host(site)
    ada = site.user("ada")
    site.env["GOLDBOARD_CHECKS_PER_HOUR"] = "1000000"
    with site.serve() as server:
        entry = ada.on(server).submit("toy", toy.files(), public="true")
        file = json.dumps(toy.table(toy.LABELS))
        site.write("schemathesis.toml", CONFIGURATION.format(entry=entry["id"], file=file))
        examples = os.environ.get("SCHEMATHESIS_EXAMPLES")
        options = {
            "--header": f"Authorization: Bearer {ada.token}",
            "--phases": "coverage,fuzzing,stateful" if examples else "fuzzing",
            "--max-examples": examples or "8",
            "--seed": "1",
            "--request-timeout": "60",
            "--suppress-health-check": "all",
        }
        command = [Path(sys.executable).with_name("schemathesis"), "run"]
        command += [f"{server.url}/openapi.json", *(f"{k}={v}" for k, v in options.items())]
        done = subprocess.run(command, cwd=site.folder, capture_output=True, text=True)

    print(done.stdout, done.stderr)
    assert done.returncode == 0
    assert "PATCH /api/v1/submissions/{id} 200" in server.log
    assert "GET /api/v1/benchmarks/{slug}/leaderboard 200" in server.log


def test_a_wrong_method_is_told_every_right_one(site):
    assert site.visitor.request("DELETE", "/submissions/any").headers["allow"] == "GET, PATCH"
    assert site.client.put("/signin").headers["allow"] == "GET, POST"


def test_an_edit_takes_only_the_types_that_the_schema_names(site):
    toy.host(site)
    ada = site.user("ada")
    entry = ada.submit("toy", toy.files())
    for wrong in ({"withdrawn": 1}, {"public": "yes"}, {"parameter_count": True}):
        assert ada.edit(entry, **wrong).status_code == 422
    assert ada.edit(entry, parameter_count="1.5B").json()["parameter_count"] == 1_500_000_000
