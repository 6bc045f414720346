"""A site with a row in every table, and ways to compare two sites."""

from sqlalchemy import select

from goldboard.accounts.users import find_user
from goldboard.db.account_tables import CarriedEntry, Mail, SsoIdentity, UnclaimedEntry
from goldboard.db.base import Base, now
from goldboard.db.tables import (
    Attempt,
    BenchmarkRecord,
    PhaseRecord,
    StrangerUpload,
    TaskFinal,
    UsedGrant,
)
from goldboard.vault.tables import ReportFile, ScorerProbe, ScorerRun, StoredReport, StoredScorer
from tests.support import toy
from tests.support.accounts import turn_second_factor_on
from tests.support.organising import waiting_fix
from tests.support.teams import ask_to_merge

REFERENCES = "system,task,metric,value,source,date\nHuman,answer,accuracy,91.5,A paper,2019-02-01\n"


def fill(site):
    """Returns a user with entries and a sign-in."""
    toy.host(site, "total = 9", "holdout_share = 0.5")
    toy.update(site, "total = 9", "holdout_share = 0.5", 'terms = "Be fair."')
    site.ok("reference", "import", "toy", site.write("references.csv", REFERENCES))
    ada, bo = site.user("ada"), site.user("bo")
    for each in (ada, bo):
        each.send("POST", "/benchmarks/toy/registration", accept_terms="true")
    ada.upload("toy", {"answer.tsv": b"not predictions"})
    ada.submit("toy", toy.files(90), name="Größe 模型 😀", public="true", parameter_count="70B")
    ada.submit("toy", toy.files(70), description='Two\nlines, "quoted" \\')
    entry = bo.submit("toy", toy.files(80), public="true", headers={"Idempotency-Key": "first"})
    with site.database() as database, database.write() as session:
        session.add(Attempt(key="as Postgres stores one", at=now()))
        session.add(StrangerUpload(phase_id=session.scalar(select(PhaseRecord.id)), at=now()))
        for table in (TaskFinal, UsedGrant):
            session.add(table(submission_id=entry["id"], task="as where tasks are ranked apart"))
    site.ok("team", "grant", "toy", "bo")
    site.ok("announce", "toy", "Welcome")
    site.ok("file", "add", "toy", site.write("data.bin", bytes(range(256))))
    site.ok("organiser", "add", "toy", "bo")
    waiting_fix(bo, toy.gold(90))
    ask_to_merge(ada, bo)
    turn_second_factor_on(bo.pages)
    _add_traces(site, entry["id"])
    assert ada.pages.get("/account").status_code == 200
    return ada


def _add_traces(site, entry_id):
    with site.database() as database, database.write() as session:
        user_id = find_user(session, "bo").id
        session.add(CarriedEntry(user_id=user_id, submission_id=entry_id))
        session.add(UnclaimedEntry(identity="of a deleted account", submission_id=entry_id))
        session.add(SsoIdentity(issuer="https://example.org", subject="1", user_id=user_id))
        letter = {"address": "a@example.org", "subject": "Unsent", "text": "", "tries": 0}
        benchmark_id = session.scalar(select(BenchmarkRecord.id))
        run = {"program": "a.py", "version": "1", "seconds": 0.5, "memory_bytes": 2**33, "log": "é"}
        owners = {"benchmark_id": benchmark_id, "submission_id": entry_id}
        session.add(ScorerRun(is_rescoring=False, has_details=False, **run, **owners))
        session.add(ScorerProbe(id="1", task={}, packed=b"\0", failure="Answered"))
        session.add(
            StoredScorer(benchmark_id=benchmark_id, version="1", functions={}, packed=b"\0")
        )
        report = {"phase_id": session.scalar(select(PhaseRecord.id)), "edition": "organisers"}
        session.add(StoredReport(**report, made_at=now(), findings={"clusters": {"": [1]}}))
        session.flush()
        session.add(ReportFile(**report, name="standings.pdf", content=b"%PDF\0"))
        session.add(Mail(id="1", created_at=now(), **letter))


def every_row(site):
    with site.database() as database, database.read() as session:
        return {
            name: sorted(session.execute(select(table)).all(), key=repr)
            for name, table in Base.metadata.tables.items()
            if name != "sandbox_heartbeat"  # which changes by itself
        }
