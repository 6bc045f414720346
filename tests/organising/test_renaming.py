"""A task or a phase is the same one under a new name, and comes back whole when it is put back."""

import re
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import subtasks, toy
from tests.support.organising import wait_for, waiting_fix

pytestmark = pytest.mark.one_database("postgres")

OPEN = "per_day = 3"


def source_of(site, slug="toy"):
    return site.ok("benchmark", "show", slug, "--toml")


def put(site, source, *options, slug="toy"):
    return site.cli("benchmark", "update", slug, site.write("new.toml", source), *options)


def renamed(source, old, new):
    return source.replace(f'name = "{old}"', f'name = "{new}"\nrenamed_from = "{old}"')


def final_rows(site, **query):
    rows = site.visitor.board("toy", **query)["rows"]
    return [(row["rank"], row["team"], row["score"]) for row in rows]


def test_a_change_of_letter_case_keeps_labels_and_scores_without_a_question(site):
    toy.host(site, phase="holdout_share = 0.5")
    entry = (ada := site.user("ada")).submit("toy", toy.files(80))

    assert put(site, source_of(site).replace('"answer"', '"ANSWER"')).code == 0

    after = ada.get(f"/submissions/{entry['id']}")
    assert after["overall"] == entry["overall"]
    assert after["tasks"]["ANSWER"]["score"] == entry["tasks"]["answer"]["score"]
    assert ada.submit("toy", toy.files(80))["overall"] == entry["overall"]


def test_finals_quotas_grants_files_and_references_follow_a_rename(site):
    phase = "holdout_share = 0.5\nlate_entries = true"
    subtasks.host(site, OPEN, phase)
    ada, bob = site.user("ada"), site.user("bob")
    ada.submit("toy", subtasks.files(A=4, B=8), public=True)
    bob.submit("toy", subtasks.files(A=20), public=True)
    site.ok("team", "grant", "toy", "ada", "--task", "A", "--slots", "4")
    site.ok("file", "add", "toy", site.write("data.txt", "Inputs"), "--phase", "test")
    results = "system,task,metric,value,source\nHumans,A,accuracy,91,A study\n"
    site.ok("reference", "import", "toy", site.write("references.csv", results))
    subtasks.reveal(site, OPEN, phase)
    before = site.visitor.board("toy", task="A")

    new = renamed(renamed(source_of(site), "A", "irony"), "test", "evaluation")
    assert put(site, new).code == 0

    after = site.visitor.board("toy", task="irony", phase="evaluation")
    for key in ("rows", "references"):
        assert len(after[key]) == {"rows": 2, "references": 1}[key]
        assert str(after[key]) == str(before[key]).replace("'A'", "'irony'").replace(
            "'test'", "'evaluation'"
        )
    assert ada.get("/benchmarks/toy")["quota"]["tasks"]["irony"]["remaining"] == 2 + 4
    assert ada.get("/benchmarks/toy/files")[0]["phase"] == "evaluation"
    assert list(bob.submit("toy", subtasks.files(A=20), phase="test")["tasks"]) == ["irony"]

    site.ok("benchmark", "rescore", "toy", "--yes")
    assert site.visitor.board("toy", task="irony")["rows"] == after["rows"]


@pytest.mark.one_database
def test_the_settings_page_writes_renamed_from_and_every_earlier_file_name_is_taken(site):
    toy.host(site, phase="")
    olga, ada = site.organiser("toy"), site.user("ada")
    ada.submit("toy", toy.files(80))
    for task, phase in (("reply", "evalution"), ("verdict", "evaluation")):
        version = re.search(r'"version" value="(\w+)"', olga.pages.text("/organise/toy/settings"))
        typed = {"tasks.0.name": task, "phases.0.name": phase, "version": version[1]}
        assert (
            "done=saved" in olga.pages.post("/organise/toy/settings", **typed).headers["location"]
        )

    keys = tomllib.loads(source_of(site))
    assert [keys[each][0]["renamed_from"] for each in ("tasks", "phases")] == ["reply", "evalution"]
    assert ada.get("/submissions")[0]["tasks"]["verdict"]["score"]["value"] == 80
    two_files = toy.files(70) | {"notes.tsv": b"Nothing"}
    assert ada.submit("toy", two_files)["tasks"]["verdict"]["score"]["value"] == 70


def test_a_removed_task_comes_back_whole_also_into_the_final_standings(site):
    subtasks.host(site, phase="holdout_share = 0.5")
    site.user("ada").submit("toy", subtasks.files(A=4, B=8), public=True)
    subtasks.reveal(site, phase="holdout_share = 0.5")
    whole, before = source_of(site), site.visitor.board("toy", task="B")["rows"]
    without = re.sub(r'\[\[tasks\]\]\nname = "B".*?\n\n', "", whole, flags=re.DOTALL)

    assert "final standings of B" in put(site, without).out
    assert put(site, without, "--yes").code == 0
    assert put(site, whole, "--yes").code == 0

    assert site.visitor.board("toy", task="B")["rows"] == before != []


@pytest.mark.one_database
def test_a_rename_onto_a_name_in_use_and_the_removal_of_a_phase_with_entries_are_refused(site):
    subtasks.host(site)
    site.user("ada").submit("toy", subtasks.files(A=4, B=8))
    whole = source_of(site)
    swapped = renamed(renamed(whole, "A", "C"), "B", "A").replace('name = "C"', 'name = "B"')

    assert "while another has that name" in put(site, swapped, "--yes").err
    dropped = whole.replace('name = "test"', 'name = "other"')
    assert 'renamed_from = "test"' in put(site, dropped, "--yes").err


def task(name, old=None, kind="classification"):
    return {"name": name, "renamed_from": old, "kind": kind}


def phase(name, old=None):
    return {"name": name, "renamed_from": old}


def labels_of(**rows):
    return {f"{name}.tsv": toy.table(toy.LABELS[:count], "label") for name, count in rows.items()}


def load(site, phase="p", **rows):
    folder = site.write_folder("-".join([phase, *rows]), labels_of(**rows))
    site.ok("labels", "load", "toy", folder, "--phase", phase)


def edit(site, tasks, phases=({"name": "p"},)):
    outcome = put(site, file_of(tasks, phases), "--yes")
    assert outcome.code == 0, outcome.err


def start(site, tasks, phases=({"name": "p"},)):
    site.ok("benchmark", "add", site.write("toy.toml", file_of(tasks, phases)))


def rows_in(site, phase="p"):
    tasks = site.visitor.get("/benchmarks/toy", phase=phase)["tasks"]
    return {each["name"]: each["rows"] for each in tasks}


@pytest.mark.one_database
@pytest.mark.parametrize("meanwhile", [[], [phase("practice", "dev")]], ids=["removed", "renamed"])
def test_a_phase_that_is_put_back_does_not_take_the_labels_of_its_old_name(site, meanwhile):
    start(site, tasks := [task("a")], [phase("test")])
    load(site, "test", a=20)
    edit(site, tasks, both := [phase("dev", "test"), phase("test")])
    load(site, "test", a=50)

    edit(site, tasks, [*meanwhile, phase("test")])
    edit(site, tasks, both)

    assert (rows_in(site, "dev"), rows_in(site, "test")) == ({"a": 20}, {"a": 50})


@pytest.mark.one_database
def test_labels_do_not_move_to_or_from_a_name_in_use_without_a_question(site):
    start(site, tasks := [task("a")], [phase("test")])
    load(site, "test", a=20)
    both = [phase("dev", "test"), phase("test")]
    assert '"test" would move to "dev"' in put(site, file_of(tasks, both)).out
    edit(site, tasks, both)

    asked = put(site, file_of(tasks, [phase("test")]))
    assert asked.code == 1 and '"dev" would move to "test"' in asked.out


def test_two_tasks_of_different_kinds_get_their_swapped_names_back_in_one_edit(site):
    start(site, first := [task("a"), task("b", kind="text")])
    load(site, a=20, b=25)
    results = "system,task,metric,value,source\nHumans,a,accuracy,91,A study\n"
    site.ok("reference", "import", "toy", site.write("references.csv", results))
    edit(site, [task("c", "a"), task("b", kind="text")])
    edit(site, [task("c"), task("a", "b", "text")])
    edit(site, [task("b", "c"), task("a", kind="text")])

    edit(site, first)

    assert rows_in(site) == {"a": 20, "b": 25}
    assert len(site.visitor.board("toy", task="a")["references"]) == 1


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("edits", "outcome", "rows"),
    [
        ([[task("c")], [task("b", "c")]], "Nothing was changed", {"b": 25}),
        ([[task("c")], [task("c"), task("d", "b")]], "here is another", {"c": 25, "d": None}),
        ([[task("c"), task("b", kind="text")]], "Nothing was changed", {"c": 25, "b": None}),
    ],
    ids=["name taken", "put back", "other kind"],
)
def test_waiting_labels_are_only_ever_those_of_their_own_task(site, edits, outcome, rows):
    start(site, [task("a"), task("b"), task("c")])
    load(site, a=20, c=25)
    site.user("ada").submit("toy", {"a.tsv": toy.table(toy.LABELS[:20])})
    olga, fix = site.organiser("toy"), {"a.tsv": toy.table(toy.answers(15)[:20], "label")}
    change = waiting_fix(olga, fix | labels_of(b=50))
    for tasks in edits:
        edit(site, [task("a"), *tasks])

    olga.pages.post(f"{change}/confirm")

    wait_for(olga, change, outcome)
    assert rows_in(site) == {"a": 20} | rows
    if "d" in rows:
        olga.pages.post(f"{change}/confirm")
        wait_for(olga, change, "Done")
        assert rows_in(site)["d"] == 50


NAMES = ["a", "b", "c", "A", "d"]
# The task's rows differ in number, so that one task's labels cannot pass for another's.
ROWS = {"a": 20, "b": 25, "c": 50}
task_edits = st.fixed_dictionaries(
    {
        "name": st.sampled_from(NAMES),
        "renamed_from": st.sampled_from([None, *NAMES]),
        "kind": st.sampled_from(["classification"] * 4 + ["text"]),
    }
)
phase_edits = st.fixed_dictionaries(
    {
        "name": st.sampled_from(["p", "q", "r"]),
        "renamed_from": st.sampled_from([None, "p", "q", "r"]),
    }
)
files = st.tuples(
    st.lists(task_edits, min_size=1, max_size=4, unique_by=lambda each: each["name"].lower()),
    st.lists(phase_edits, min_size=1, max_size=3, unique_by=lambda each: each["name"]),
)


def file_of(tasks, phases):
    def section(within, keys):
        lines = [f'{key} = "{value}"' for key, value in keys.items() if value]
        if keys.get("kind") == "classification":
            lines += ['classes = ["no", "yes"]', 'metrics = ["accuracy"]']
        elif "kind" in keys:
            lines += ['metrics = ["em"]']
        return "\n".join([f"[[{within}]]", *lines])

    sections = [section("phases", each) for each in phases] + [section("tasks", t) for t in tasks]
    return "\n".join(['slug = "toy"\ntitle = "Toy"\noverall = false', *sections])


@pytest.mark.one_database
@pytest.mark.slow
def test_no_sequence_of_edits_loses_a_label_or_an_answer(new_site):
    """After any edits, undoing them one by one gives every score back, also after a rescore."""
    site, slugs = new_site("sqlite"), (f"toy-{number}" for number in range(10_000))
    olga = site.user("olga", "--admin") and site.person("olga", "--organiser")
    ada = site.user("ada")

    def answers(column, wrong=0):
        values = toy.answers(0)[:wrong] + toy.LABELS[wrong:]
        return {f"{task}.tsv": toy.table(values[:rows], column) for task, rows in ROWS.items()}

    def stored(slug):
        phases = [olga.get(f"/benchmarks/{slug}", phase=each)["tasks"] for each in "pq"]
        entries = [each for each in ada.get("/submissions") if each["benchmark"] == slug]
        return (
            [{task["name"]: task["rows"] for task in each} for each in phases],
            [{name: task["score"] for name, task in each["tasks"].items()} for each in entries],
        )

    @settings(max_examples=25)
    @given(st.lists(files, min_size=1, max_size=5))
    def check(edits):
        def apply(file):
            source = file_of(*file)
            answer = olga.send("PUT", f"/benchmarks/{slug}", {"f.toml": source}, confirm="true")
            assert answer.status_code in (200, 422), answer.text
            return answer.status_code == 200

        slug = next(slugs)
        first = (
            [{"name": name, "kind": "classification"} for name in ROWS],
            [{"name": "p"}, {"name": "q"}],
        )
        olga.send("POST", "/benchmarks", {"f.toml": file_of(*first).replace("toy", slug, 1)})
        for phase in "pq":
            olga.send("POST", f"/benchmarks/{slug}/labels", answers("label"), phase=phase)
        ada.submit(slug, answers("prediction", wrong=5), phase="p")
        before = stored(slug)
        assert before[0] == [ROWS, ROWS]

        history = [first]
        for file in edits:
            history += [file] * apply(file)
        for file in history[-2::-1]:
            apply(file)
        site.ok("benchmark", "rescore", slug, "--yes")
        assert stored(slug) == before

    check()
