"""How much of 1,000 random labels the defaults let an entrant learn in 30 days.

Run it with `pytest -m simulation -n 0 -s tests/vault/test_probing.py`.
"""

from datetime import timedelta

import numpy as np
import pytest

from goldboard.accounts.callers import find_caller
from goldboard.accounts.sign_ups import admit_user
from goldboard.core.errors import NotApproved, QuotaSpent
from goldboard.core.files import NamedFile
from goldboard.db.base import now
from goldboard.submissions.details import UploadOptions
from goldboard.submissions.submit import submit
from goldboard.submissions.upload import Upload
from tests.support import toy

pytestmark = pytest.mark.simulation

ROWS, DAYS, SEEDS = 1000, 30, 20


def table(signs, column):
    return toy.table(np.where(signs > 0, "yes", "no"), column).encode()


def learnt(site, seed, accounts):
    """Upload random guesses whenever the site takes one, and fit labels to their accuracies.

    Return the number of scores, and the percentage of labels that least squares then gets right.
    """
    random = np.random.default_rng(seed)
    gold = random.choice([-1, 1], ROWS)
    site.ok("benchmark", "add", site.write("toy.toml", toy.plain_source()))
    site.ok("labels", "load", "toy", site.write("answer.tsv", table(gold, "label")))
    guesses, settings, start = [], site.settings, now() - timedelta(days=DAYS)
    with site.database() as database:
        with database.write() as session:
            users = [admit_user(session, f"user{n}", "", None) for n in range(accounts)]
            callers = [find_caller(session, user.id) for user in users]
        for day in range(DAYS):
            for caller in callers:
                try:
                    while True:
                        guess = random.choice([-1, 1], ROWS)
                        files = [NamedFile("answer.tsv", table(guess, "prediction"))]
                        options = UploadOptions(name=str(len(guesses)), public=True)
                        at = start + timedelta(days=day, seconds=day + len(guesses))
                        submit(database, settings, caller, Upload("toy", files, options, at))
                        guesses.append(guess)
                except QuotaSpent:
                    continue
                except NotApproved:
                    break
    rows = sorted(
        site.visitor.board("toy", entries="all")["rows"], key=lambda row: int(row["name"])
    )
    agreement = [ROWS * (row["overall"]["value"] / 50 - 1) for row in rows]
    fitted = np.linalg.lstsq(np.array(guesses, float), np.array(agreement), rcond=None)[0]
    return len(guesses), 100 * np.mean(np.sign(fitted) == gold)


@pytest.mark.parametrize(("accounts", "bound"), [(1, 57), (100, 60)])
def test_the_defaults_bound_what_is_learnt(new_site, accounts, bound):
    scores, shares = zip(
        *(learnt(new_site("sqlite"), s, accounts) for s in range(SEEDS)), strict=True
    )
    print(
        f"\n{accounts} accounts, {max(scores)} scores: {np.mean(shares):.1f}, at most {max(shares)}"
    )
    assert 50 < np.mean(shares) <= max(shares) < bound
