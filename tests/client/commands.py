"""The researcher's commands, run with no setting but those given."""

import json

from tests.support.site import run_command


def run(*arguments, **settings):
    return run_command({f"GOLDBOARD_{k.upper()}": v for k, v in settings.items()}, *arguments)


def ok(*arguments, **settings):
    outcome = run(*arguments, **settings)
    assert outcome.code == 0, outcome.err
    return outcome


def refused(*arguments, **settings):
    outcome = run(*arguments, **settings)
    assert (outcome.code, outcome.out) == (1, ""), outcome.err
    return outcome.err


def as_json(*arguments, **settings):
    return json.loads(ok(*arguments, "--json", **settings).out)
