"""Labels that a dataset's download may lack."""

import shlex
import zipfile

import pytest

from goldboard.spec.file import read_source
from tests.support import toy

pytestmark = pytest.mark.one_database

RTE = toy.table(["entailment", "not_entailment"], "label")
DIAGNOSTIC_FULL = (
    "Lexical Semantics\tPredicate-Argument Structure\tLogic\tKnowledge\tDomain\t"
    "Premise\tHypothesis\tLabel\n"
    "\t\tNegation\t\tArtificial\tIt rains.\tIt does not rain.\tcontradiction\n"
    "Quantifiers\t\t\t\tArtificial\tAll of us sang.\tSome of us sang.\tentailment\n"
)
PHASES = '\n[[phases]]\nname = "practice"\n[[phases]]\nname = "final"\n'


def advised_command(output):
    return shlex.split(output.partition("then run: goldboard ")[2].splitlines()[0])


@pytest.mark.parametrize(("phases", "options"), [("", ()), (PHASES, ("--phase", "practice"))])
def test_a_load_without_glues_diagnostics_says_how_to_add_them(site, monkeypatch, phases, options):
    site.ok("benchmark", "add", site.write("own.toml", read_source("glue") + phases))
    unlabelled = "index\tsentence1\tsentence2\n0\tA b\tC d\n"
    files = {"RTE/dev.tsv": RTE, "diagnostic/diagnostic.tsv": unlabelled}

    said = site.ok("labels", "load", "glue", site.write_folder("glue_data", files), *options)

    assert "https://www.dropbox.com/s/ju7d95ifb072q9f/diagnostic-full.tsv?dl=1" in said
    monkeypatch.chdir(site.write("diagnostic-full.tsv", DIAGNOSTIC_FULL).parent)
    said = site.ok(*advised_command(said))
    assert ("Loaded 1 task" in said, "https://" in said) == (True, False)


def test_the_advice_works_for_superglues_zip(site, monkeypatch):
    site.ok("benchmark", "add", "superglue")
    said = site.ok("labels", "load", "superglue", site.write("RTE.tsv", RTE))
    monkeypatch.chdir(site.folder)
    with zipfile.ZipFile("AX-b.zip", "w") as archive:
        archive.writestr("AX-b/AX-b.jsonl", '{"idx": "0", "label": "entailment", "logic": "No"}\n')

    said = site.ok(*advised_command(said))

    assert ("AX-b.zip" in said.partition("Loaded")[2], "AX-g.zip" in said) == (False, True)
