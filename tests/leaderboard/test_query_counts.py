"""Pages of many boards make as many queries at ten times the size."""

import threading
from contextlib import contextmanager

import pytest
from sqlalchemy import event

from goldboard.http import page_cache
from tests.support import subtasks, toy


@pytest.fixture(autouse=True)
def polls_only_after_a_write(monkeypatch):
    monkeypatch.setattr(page_cache, "POLL_SECONDS", 3600)


@contextmanager
def statements_of(database):
    statements = []

    def note(_connection, _cursor, statement, *_):
        # Jobs poll and run at their own pace, on threads that are no request's.
        if threading.current_thread().name == "AnyIO worker thread":
            statements.append(statement)

    event.listen(database.pools.readers, "before_cursor_execute", note)
    yield statements
    event.remove(database.pools.readers, "before_cursor_execute", note)


def first_view(site, path):
    """Return the page and the number of its queries, after a write that renews every board."""
    database = site.client.app.state.site.database
    site.client.get(path).raise_for_status()  # a process reads each benchmark's file once
    with database.write():
        pass
    with statements_of(database) as statements:
        page = site.client.get(path).raise_for_status().text
    assert statements
    return page, len(statements)


def answers(names, wrong):
    return {f"{name}.tsv": subtasks.files(A=wrong)["A.tsv"] for name in names}


@pytest.mark.one_database
def test_the_home_page_at_ten_times_the_benchmarks(site, monkeypatch):
    monkeypatch.setattr(page_cache, "STAND_IN_SECONDS", 0)
    owner, counts = site.user("owner"), []
    for numbers in (range(2), range(2, 20)):
        for number in numbers:
            names = subtasks.host_languages(site, f"b{number}", overall=number % 2, count=2)
            owner.submit(f"b{number}", answers(names, number), name=f"Run {number}", public=True)
        page, count = first_view(site, "/")
        counts.append(count)
    assert counts[0] == counts[1]
    for number, card in enumerate(page.split('class="card benchmark"')[1:]):
        assert f">Run {number}<" in card and f"<b>{100 - 2.5 * number}</b>" in card


@pytest.mark.parametrize("is_revealed", [False, True])
@pytest.mark.one_database
def test_the_leaders_and_compare_at_ten_times_the_tasks(site, monkeypatch, is_revealed):
    monkeypatch.setattr(page_cache, "STAND_IN_SECONDS", 0)
    people, counts = [site.user("first"), site.user("second")], []
    for size in (3, 30):
        slug, names = f"of-{size}", [f"t{number}" for number in range(size)]
        tasks = "".join(toy.TASK.replace("answer", name) for name in names)
        file = site.write("toy.toml", subtasks.source(tasks=tasks))
        site.ok("benchmark", "add", file, "--slug", slug)
        labels = subtasks.labels(toy.LABELS[: subtasks.ROWS], True)
        site.ok(
            "labels", "load", slug, site.write_folder(slug, {f"{n}.tsv": labels for n in names})
        )
        ids = [
            each.submit(slug, answers(names, wrong), name=f"{wrong} wrong", public=True)["id"]
            for each, wrong in zip(people, (2, 8), strict=True)
        ]
        if is_revealed:
            closed = subtasks.source(phase=f"closes = {toy.in_days(0)}", tasks=tasks)
            site.ok("benchmark", "update", slug, site.write("toy.toml", closed))
            site.ok("phase", "reveal", slug, "--yes")
        leaders, of_leaders = first_view(site, f"/benchmarks/{slug}")
        compare = f"/benchmarks/{slug}/compare?entry={ids[0]}&entry={ids[1]}"
        counts.append((of_leaders, first_view(site, compare)[1]))
        assert (leaders.count(">2 wrong<"), leaders.count("<b>95.0</b>")) == (size, size)
    assert counts[0] == counts[1]
