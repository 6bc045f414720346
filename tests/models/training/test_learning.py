import json
import re
from pathlib import Path

import pytest

from tests.client import downloads
from tests.client.commands import as_json, ok
from tests.models.training.conftest import TINY
from tests.models.training.easy_tasks import ROW_OF
from tests.support.real_data import needs_real_data

pytestmark = [pytest.mark.training, pytest.mark.one_database]

MOST_ERROR = {"number": 100, "odds": 0.05}  # a constant answer gets 400 and 0.25


def unlearned(scores):
    return {
        task: score
        for task, score in scores.items()
        if (score > MOST_ERROR[task] if task in MOST_ERROR else score < 80)
    }


def test_it_learns_each_form_of_task(easy):
    said = easy.train("--model", TINY, "--learning-rate", 1e-3).err
    scores = easy.scores()
    assert (scores.keys(), unlearned(scores)) == ({*ROW_OF, "names"}, {})
    assert "sentence, epoch 4 of 4: loss" in said
    assert "names: texts cut to 32 tokens: 0 of 160 train" in said


def test_one_encoder_learns_several_tasks_at_once(easy):
    tasks = ["sentence", "number", "cloze", "names"]
    easy.train("--multi-task", "--save", easy.folder / "saved", tasks=tasks)
    heads = json.loads((easy.folder / "saved/multi-task/heads.json").read_text())
    assert (list(heads), heads["sentence"], heads["cloze"]) == (
        tasks,
        {"labels": ["bad", "good"]},
        {},
    )
    assert "O" in heads["names"]["labels"]
    [stage] = easy.record["stages"]
    assert (stage["tasks"], list(stage["dev"][0]), unlearned(easy.scores())) == (tasks, tasks, {})
    # BERT-Tiny's published size, and heads of 2, 1, 1 and 4 outputs.
    assert easy.record["parameter_count"] == 4_385_920 + 129 * 8


def test_an_intermediate_task_teaches_what_a_few_rows_cannot(easy):
    train = easy.data / "number/train.jsonl"
    rows = [json.loads(line) for line in train.read_text().splitlines()]
    # Of the words that decide, two are left. The others are known only from the first task.
    few = [row for row in rows if row["text"].endswith(("lovely", "boring"))][:16]
    train.write_text("\n".join(map(json.dumps, few)))
    errors = []
    for options in ((), ("--intermediate", "pair", "--intermediate-epochs", 4)):
        easy.train(*options, tasks=["number"], epochs=10)
        errors.append(easy.scores()["number"])
    assert errors[1] < 0.6 * errors[0]
    assert [each["tasks"] for each in easy.record["stages"]] == [["pair"], ["number"]]


def test_the_epoch_that_is_best_on_dev_answers_and_is_saved(easy):
    dev = easy.data / "number/dev.jsonl"
    dev.write_text(dev.read_text().replace("1900", "1490").replace("1100", "1510"))
    options = "--split", "dev", "--learning-rate", 1e-4, "--save", easy.folder / "saved"
    easy.train(*options, tasks=["number"])

    [stage] = easy.record["stages"]
    errors = [each["number"]["score"] for each in stage["dev"]]
    scored = as_json("score", easy.spec, easy.output, "--labels", dev, "--task", "number")
    assert (stage["best_epoch"], errors[0] < errors[-1] / 2) == (1, True)
    assert scored["tasks"]["number"]["score"]["value"] == pytest.approx(errors[0])

    page = (Path(__file__).parents[3] / "docs/training.md").read_text()
    example = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    rows = [json.loads(line) for line in dev.read_text().splitlines()]
    names = {"folder": easy.folder / "saved/number", "task": "number"}
    exec(example, names := names | {"texts": [row["text"] for row in rows]})
    head = json.loads((names["folder"] / "heads.json").read_text())["number"]
    answers = names["outputs"].detach()[:, 0].numpy() * head["sd"] + head["mean"]
    assert abs(answers - [row["label"] for row in rows]).mean() == pytest.approx(
        errors[0], abs=0.01
    )


@pytest.mark.parametrize("family", ["distilbert", "roberta", "t5", "gpt2"])
def test_other_architectures_learn_too(easy, family, tmp_path):
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(easy.model)
    tokenizer.model_input_names = ["input_ids", "attention_mask"]
    size = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = AutoConfig.for_model(family, vocab_size=len(tokenizer), **size)
    for part in (AutoModel.from_config(config), tokenizer):
        part.save_pretrained(tmp_path / family)
    options = "--learning-rate", 3e-3, "--save", tmp_path / "saved"
    easy.train("--model", tmp_path / family, *options, tasks=["characters"])
    assert unlearned(easy.scores()) == {}
    before = AutoModel.from_pretrained(tmp_path / family)
    after, report = AutoModel.from_pretrained(
        tmp_path / "saved/characters", output_loading_info=True
    )
    assert not report["missing_keys"]
    assert not after.get_input_embeddings().weight.equal(before.get_input_embeddings().weight)


def test_a_tokenizer_may_be_a_sentencepiece_model_alone_as_deberta_v3s_is(easy, tmp_path):
    import sentencepiece
    from transformers import AutoConfig, AutoModel

    size = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = AutoConfig.for_model("deberta-v2", vocab_size=100, intermediate_size=64, **size)
    AutoModel.from_config(config).save_pretrained(folder := tmp_path / "deberta")
    pieces = {"pad": "[PAD]", "bos": "[CLS]", "eos": "[SEP]", "unk": "[UNK]"}
    sentencepiece.SentencePieceTrainer.train(
        input=easy.data / "sentence/train.jsonl",
        model_prefix=folder / "spm",
        vocab_size=80,
        hard_vocab_limit=False,
        **{f"{name}_piece": piece for name, piece in pieces.items()},
        **{f"{name}_id": at for at, name in enumerate(pieces)},
    )
    easy.train("--model", folder, "--learning-rate", 3e-3, tasks=["sentence"])
    assert easy.scores()["sentence"] > 80


@needs_real_data
def test_a_site_takes_every_task_of_superglue_with_the_zips_details(site, model):
    data, output = downloads.superglue(site.folder / "download"), site.folder / "out.zip"
    for path in data.glob("*/train.jsonl"):
        path.write_text("".join(path.read_text().splitlines(keepends=True)[:4]))
    glue = downloads.glue(site.folder / "glue")
    options = "--split", "dev", "--epochs", 1, "--max-length", 24, "--intermediate", "mnli"
    trained = ok(
        "train", "superglue", data, glue / "MNLI", "--model", model, "--output", output, *options
    )
    assert "BoolQ: texts cut to 24 tokens: 4 of 4 train" in trained.err

    site.ok("benchmark", "add", "superglue")
    site.ok("labels", "load", "superglue", data, "--split", "dev")
    with site.serve() as server:
        entrant = {"url": server.url, "token": site.user("entrant").token}
        entry = as_json("submit", "superglue", output, "--name", "Tiny", **entrant)
    assert (len(entry["tasks"]), entry["parameter_count"] // 10_000) == (10, 438)
    assert entry["description"].startswith("tiny, fine-tuned on MNLI-m, then on each task")
    assert "unknown_file" not in [each["code"] for each in entry["warnings"]]


@needs_real_data
def test_every_task_of_glue_is_answered(tmp_path, model):
    data, output = downloads.glue(tmp_path / "download"), tmp_path / "out.zip"
    for path in data.glob("*/train.tsv"):
        path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:20]))
    options = "--split", "dev", "--epochs", 1, "--max-length", 16, "--multi-task"
    said = ok("train", "glue", data, "--model", model, "--output", output, *options).err
    scored = as_json("score", "glue", output, "--labels", data, "--split", "dev")
    assert (len(scored["tasks"]), "1,104 AX" in said) == (10, True)
