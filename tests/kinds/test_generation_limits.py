"""A generation task's outputs are bounded by its size, and its file downloads nothing."""

from unittest import mock

import pytest
import sacrebleu.utils
from sacrebleu.tokenizers import tokenizer_spm

from goldboard.core.errors import InvalidBenchmark
from goldboard.kinds.generation import task as generation
from goldboard.spec.file import parse_spec, stored_spec
from tests.support import toy

ROWS = 200


def source(keys="", metric="bleu"):
    task = f'[[tasks]]\nname = "mt"\nkind = "generation"\nmetrics = ["{metric}"]\n{keys}'
    return toy.source(tasks=task)


def texts(length, column="prediction"):
    return {"mt.tsv": toy.table([("word " * length)[: length - 1] + "s"] * ROWS, column).encode()}


def host(site, reference_length, keys="", metric="bleu"):
    site.ok("benchmark", "add", site.write("toy.toml", source(keys, metric)))
    gold = site.write_folder("gold", texts(reference_length, "label"))
    return site.cli("labels", "load", "toy", gold)


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("metric", "keys", "reference_length", "longest"),
    [
        ("bleu", "", 20, 3500),
        ("chrf", "", 900, 3500),
        ("rouge1", "", 20, 12_500),
        ("bleu", "max_mean_length = 100", 20, 2600),
    ],
)
def test_outputs_are_bounded_by_the_rows_alone(site, metric, keys, reference_length, longest):
    assert host(site, reference_length, keys, metric).code == 0
    owner = site.user("owner")
    assert owner.upload("toy", texts(longest), route="check").status_code == 200
    refused = owner.upload("toy", texts(longest + 1))
    assert refused.status_code == 413
    assert f"the limit is {longest * ROWS:,}" in refused.text


@pytest.mark.one_database
def test_a_host_is_told_when_outputs_like_the_references_would_be_refused(site):
    assert "Set max_mean_length = 8000" in host(site, 4000).err
    site.ok("benchmark", "update", "toy", site.write("toy.toml", source("max_mean_length = 8000")))
    site.ok("labels", "load", "toy", site.folder / "gold")


@pytest.mark.parametrize("name", ["spm", "flores101", "flores200", "spBLEU-1K"])
def test_a_tokenizer_is_built_only_if_its_model_is_there(monkeypatch, tmp_path, name):
    monkeypatch.setattr(sacrebleu.utils, "SACREBLEU_DIR", str(tmp_path))
    text = source(f'tokenizer = "{name}"\n# {tmp_path.name}')
    with mock.patch.object(generation, "sacrebleu_metric") as built:
        with pytest.raises(InvalidBenchmark) as refusal:
            parse_spec(text)
        assert "fetches none" in refusal.value.problems[0].message
        assert stored_spec(text).tasks[0].tokenizer == name
        assert not built.called

        (tmp_path / "models").mkdir()
        (tmp_path / "models" / tokenizer_spm.SPM_MODELS[name]["url"].split("/")[-1]).touch()
        assert parse_spec(text).tasks[0].tokenizer == name
        assert built.called
