"""A board of many entries, made by copying one that was scored."""

from sqlalchemy import text

ENTRIES_PER_TEAM = 5

_NUMBERS = """
WITH RECURSIVE numbers (n) AS (SELECT {first} UNION ALL SELECT n + 1 FROM numbers WHERE n < {last})
"""
_EARLIER = {
    True: "submitted_at - n * interval '5 minutes'",
    False: "datetime(submitted_at, (-5 * n) || ' minutes') || '.000000'",
}
_ID = "(n * CAST(7919 AS bigint) % 1000003) || 'c'"
_SHIFT = "(n * CAST(7919 AS bigint) % 300) / 10.0"

# Each has its own date and scores.
_COPIES = f"""
INSERT INTO teams (id, name, name_key)
SELECT DISTINCT 1000000 + n / {ENTRIES_PER_TEAM}, 'Team ' || (n / {ENTRIES_PER_TEAM}),
    'team ' || (n / {ENTRIES_PER_TEAM})
FROM numbers WHERE true ON CONFLICT DO NOTHING;
INSERT INTO submissions (id, phase_id, team_id, submitted_at, name, description, visibility,
    anonymous, hidden, withdrawn, chosen_as_final, after_reveal, spends_quota, warnings)
SELECT {_ID}, phase_id, 1000000 + n / {ENTRIES_PER_TEAM}, {{earlier}}, 'Entry ' || n, '', 'public',
    false, false, false, false, false, true, '[]'
FROM submissions, numbers WHERE id = :model;
INSERT INTO scores (submission_id, part, task, value, low, high, result, slices)
SELECT {_ID}, part, task, value - {_SHIFT}, low - {_SHIFT}, high - {_SHIFT}, result, slices
FROM numbers, scores WHERE submission_id = :model ORDER BY n
"""
_TO_RESCORE = f"""
INSERT INTO vault_grades (submission_id, grades)
SELECT {_ID}, grades FROM numbers, vault_grades WHERE submission_id = :model;
INSERT INTO predictions (submission_id, task, packed)
SELECT {_ID}, task, packed FROM numbers, predictions WHERE submission_id = :model AND task = :task
"""


def add_copies(site, entry, first, last, rescorable_task=None):
    statements = _COPIES + (f";{_TO_RESCORE}" if rescorable_task else "")
    with site.database() as database, database.write() as session:
        statements = statements.format(earlier=_EARLIER[database.is_postgres])
        for statement in statements.split(";"):
            numbered = _NUMBERS.format(first=first, last=last) + statement
            session.execute(text(numbered), {"model": entry["id"], "task": rescorable_task})
        session.execute(text("ANALYZE"))
