"""The manual, checked against the code."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import typer

import goldboard
from goldboard.cli.main import app as commands
from goldboard.kinds.keys import Download
from goldboard.kinds.registry import BUILT_IN_METRICS, KINDS
from goldboard.spec.benchmark import BenchmarkSpec, PageSpec, PhaseSpec, Rules
from goldboard.spec.fields import FieldSpec
from tests.support import toy
from tests.support.plugins import install_metrics
from tests.support.server import GOLDBOARD, environment
from tests.support.site import run_command

pytestmark = pytest.mark.one_database

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text() for path in (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))}


def page(name):
    return PAGES[ROOT / "docs" / name]


def assert_shows(output, text):
    for line in text.splitlines():
        words = (".*" if word == "…" else re.escape(word) for word in line.split())
        assert re.search(" +".join(words), output), output


@pytest.mark.slow
def test_the_shared_task_from_the_command_line_runs_and_prints_what_it_says(site):
    blocks = re.findall(r"```(sh|text)\n(.*?)```", page("command-line.md"), re.DOTALL)
    with site.serve() as server:
        search_path = f"{Path(GOLDBOARD).parent}{os.pathsep}{os.environ['PATH']}"
        settings = environment(site.env | {"GOLDBOARD_URL": server.url, "PATH": search_path})
        for kind, text in blocks:
            if kind == "sh":
                script = ["bash", "-ec", f"exec 2>&1\n{text}"]
                done = subprocess.run(
                    script,
                    cwd=site.folder,
                    env=settings,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    text=True,
                )
                assert done.returncode == 0, done.stdout
                continue
            assert_shows(done.stdout, text)
    assert (site.folder / "public-site" / "index.html").exists()


def test_the_examples_of_the_kinds_print_what_they_say(tmp_path, monkeypatch):
    script, shown = re.findall(r"```(?:sh|text)\n(.*?)```", page("kinds.md"), re.DOTALL)
    assert set(re.findall('kind = "(.*)"', script)) == KINDS.keys() - {"custom", "program"}
    files, _, command = script.rpartition("goldboard ")
    monkeypatch.chdir(tmp_path)
    subprocess.run(["bash", "-ec", files], check=True)
    outcome = run_command({}, *command.split())
    assert_shows(outcome.out, shown)
    assert "warning" not in outcome.err


def test_the_example_of_a_plug_in_scores(new_site):
    site, text = new_site("sqlite"), page("plug-ins.md")
    install_metrics(site, re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], "uas")
    task = re.search(r"```toml\n(\[\[tasks.*?)```", text, re.DOTALL)[1]
    files = {
        "toy.toml": toy.source(tasks=task),
        "gold.json": "[[2, 0], [0, 1]]",
        "mine.json": "[[2, 0], [0]]",
    }
    spec, gold, mine = (site.write(*each) for each in files.items())
    assert b"uas 75.00" in site.start("score", spec, mine, "--labels", gold).communicate()[0]


def test_the_python_examples_run(new_site, monkeypatch):
    site = new_site("sqlite")
    site.ok("benchmark", "add", "glue")
    labels = toy.table(["entailment", "not_entailment", "entailment", "entailment"], "label")
    site.ok("labels", "load", "glue", site.write("RTE.tsv", labels))
    monkeypatch.setenv("GOLDBOARD_TOKEN", site.user("reader").token)
    examples = re.findall(r"```python\n(.*?)```", page("python.md"), re.DOTALL)
    with site.serve() as server:
        monkeypatch.setenv("GOLDBOARD_URL", server.url)
        exec("\n".join(examples), names := {})
        names["site"].close()
    assert all(f"goldboard.{name}" in "".join(examples) for name in goldboard.__all__)


def test_every_key_and_metric_of_a_benchmark_file_is_documented():
    keys = [
        key
        for section in (BenchmarkSpec, Rules, PhaseSpec, PageSpec, FieldSpec, *KINDS.values())
        for key in section.model_fields
        if key not in ("download", "program_version")  # the second is not written
    ]
    keys += [f"download.{key}" for key in Download.model_fields]
    assert [
        key for key in (*keys, *BUILT_IN_METRICS) if f"`{key}`" not in page("benchmark-file.md")
    ] == []


def test_every_command_and_option_is_documented():
    def names(command, path):
        children = getattr(command, "commands", {})
        yield from (name for child in children for name in names(children[child], [*path, child]))
        if not children:
            yield " ".join(path)
            yield from (flag for each in command.params for flag in each.opts if flag[:2] == "--")

    manual = "\n".join(PAGES.values())
    assert {
        name for name in names(typer.main.get_command(commands), []) if name not in manual
    } == set()


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_a_page_is_listed_in_the_readme_and_its_links_lead_somewhere(path):
    assert path.name == "README.md" or f"(docs/{path.name})" in PAGES[ROOT / "README.md"]
    prose = re.sub(r"`[^`\n]*`", "", PAGES[path])
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = (path.parent / file).resolve() if file else path
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", PAGES[target])
            assert anchor in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
            ]
