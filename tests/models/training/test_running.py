"""Seeds, stopping, and what is refused before any training."""

import re
import signal
import subprocess
from collections import Counter
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from tests.client.commands import as_json, refused
from tests.support.server import GOLDBOARD

pytestmark = pytest.mark.training


def test_a_seed_gives_its_zip_again_and_runs_give_one_each(easy):
    easy.train("--runs", 2, "--seed", 5, "--save", easy.folder / "kept", tasks=["odds"], epochs=1)
    assert sorted(each.parent.name for each in easy.folder.glob("kept/*/odds")) == [
        "seed5",
        "seed6",
    ]
    runs = sorted(easy.folder.glob("out*"))
    assert [each.name for each in runs] == ["out-seed5.zip", "out-seed6.zip"]
    easy.train("--seed", 6, tasks=["odds"], epochs=1)
    assert easy.output.read_bytes() == runs[1].read_bytes()
    found = as_json("score", easy.spec, "--runs", *runs, "--labels", easy.folder / "gold")
    assert found["tasks"]["odds"]["score"]["sd"] > 0

    alone = easy.predictions("odds")
    easy.train("--seed", 6, tasks=["sentence", "odds"], epochs=1)
    assert easy.predictions("odds") == alone


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "killed"])
def test_a_stopped_run_goes_on_to_the_same_zip(easy, stop):
    command = {"tasks": ["pair", "odds"], "epochs": 5}
    options = "--intermediate", "pair", "--save", easy.folder / "kept"
    arguments = [GOLDBOARD, *map(str, easy.command(*options, **command))]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        assert any(line.startswith("odds, epoch 3") for line in process.stderr)
        process.send_signal(stop)
        process.communicate()
    assert (process.returncode != 0, easy.output.exists()) == (True, False)

    other = refused(*easy.command("--intermediate", "pair", "--batch-size", 4, **command))
    assert "a stopped run that differs in its batch size and folder for weights" in other
    said = easy.train(*options, **command).err
    kept = sorted(each.parent.name for each in easy.folder.glob("kept/*/model.safetensors"))
    assert kept == ["odds", "pair-intermediate"]
    assert "pair: done before" in said
    assert int(re.search(r"odds: resuming after step (\d+) of 100", said)[1]) >= 20
    assert list(easy.folder.glob("out*")) == [easy.output]

    resumed = easy.output.read_bytes()
    easy.train("--intermediate", "pair", **command)
    assert easy.output.read_bytes() == resumed


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("pair/test.jsonl", '"other"', '"another"', 'expected under "other" and "text"'),
        ("choice/dev.jsonl", '"question"', '"asks"', '"question", "first" and "second"'),
        ("characters/train.jsonl", '"from": ', '"from": 99', 'train.jsonl:1: "from" and "to" mark'),
        ("words/test.jsonl", '"target"', '"aim"', 'no column "target.at"'),
        ("odds/dev.jsonl", '"good"', '"fine"', '"fine" is not a class'),
    ],
)
def test_a_fault_in_any_file_is_told_before_training(easy, file, old, new, words):
    (easy.data / file).write_text((easy.data / file).read_text().replace(old, new))
    said = refused(*easy.command())
    assert (words in said, "epoch" in said) == (True, False), said


def test_a_missing_file_model_or_device_is_told_before_training(easy):
    (easy.data / "pair/test.jsonl").unlink()
    for options, words in [
        (("--task", "pair"), "Cannot answer pair: there is no test file."),
        (("--intermediate", "MNLI"), "there is no MNLI/train.tsv"),
        (("--model", easy.data), "Cannot load the model"),
        (("--model", easy.folder / "no/such/folder"), "Cannot load the model"),
        (("--device", "cuda:99"), 'There is no device "cuda:99"'),
        (("--save", easy.data), "is not empty"),
        (("--save", easy.spec), "Cannot make the folder"),
        (("--max-length", 513), "reads 512 tokens at most"),
    ]:
        said = refused(*easy.command(*options))
        assert (words in said, "epoch" in said) == (True, False), said
    assert list(easy.folder.glob("out*")) == []


def test_a_run_that_diverges_writes_no_zip(easy):
    assert "Lower --learning-rate" in refused(
        *easy.command("--learning-rate", 1e30, tasks=["odds"])
    )
    assert not easy.output.exists()


def test_tasks_get_steps_by_the_roots_of_their_sizes_in_batches_of_like_length():
    from goldboard.models.training.batches import training_steps

    widths = [np.random.default_rng(0).integers(5, 100, size) for size in (9000, 1000)]
    epoch = list(islice(training_steps(widths, 10, seed=0), 1000))
    assert Counter(task for task, _ in epoch) == {0: 750, 1: 250}
    assert len({row for task, rows in epoch if task == 0 for row in rows}) == 7500
    assert np.mean([np.ptp(widths[task][rows]) for task, rows in epoch]) < 3


def test_every_word_of_a_long_sentence_is_in_one_of_its_windows(model):
    from transformers import AutoTokenizer

    from goldboard.models.training.tokens import tokenise

    inputs = SimpleNamespace(texts=[["the " * 100]], spans=None, candidates=None, count=1)
    tokenizer = AutoTokenizer.from_pretrained(model)
    tokens = tokenise(tokenizer, inputs, 12, lambda *_: None, in_windows=True)
    assert tokens.lengths.tolist() == [12] * 10


def test_a_row_with_many_candidates_keeps_little_and_gets_the_whole_gradient(model):
    import torch
    from transformers import AutoModel

    from goldboard.models.training.batches import Batch
    from goldboard.models.training.network import Network

    torch.manual_seed(0)
    objective = SimpleNamespace(by_word=False, outputs=1, task=SimpleNamespace(marked_spans=()))
    network = Network(AutoModel.from_pretrained(model), 128, [objective]).eval()
    ids = torch.randint(1000, 2000, (100, 100))
    inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}

    def gradients_and_numbers_kept(forward):
        kept = []
        with torch.autograd.graph.saved_tensors_hooks(
            lambda tensor: kept.append(tensor.numel()) or tensor, lambda tensor: tensor
        ):
            loss = -forward()[:, 0].log_softmax(0)[7]
        return torch.autograd.grad(loss, list(network.parameters())), sum(kept)

    whole, kept_of_whole = gradients_and_numbers_kept(
        lambda: network.heads[0](network.encoder(**inputs).pooler_output)
    )
    found, kept = gradients_and_numbers_kept(lambda: network(0, Batch([0], inputs, [100], None)))
    torch.testing.assert_close(found, whole, atol=1e-5, rtol=1e-3)
    assert kept < kept_of_whole / 100


def test_the_examples_for_the_trainer_and_for_a_pipeline_run(model, tmp_path, monkeypatch):
    from transformers import (
        AutoModelForSequenceClassification,
        AutoTokenizer,
        Trainer,
        TrainingArguments,
    )

    monkeypatch.chdir(tmp_path)
    classes = ["entailment", "not_entailment"]
    pairs = [{"sentence1": "It rains.", "sentence2": f"It is {n}."} for n in range(5)]
    lines = "".join(f"{n}\t{classes[0]}\n" for n in range(5))
    Path("glue_data/RTE").mkdir(parents=True)
    Path("glue_data/RTE/dev.tsv").write_text(f"index\tlabel\n{lines}")
    tokenizer = AutoTokenizer.from_pretrained(model)
    network = AutoModelForSequenceClassification.from_pretrained(
        model, id2label=dict(enumerate(classes))
    )
    network.classifier.bias.data[0] = 9
    trainer = Trainer(network, TrainingArguments("runs"), processing_class=tokenizer)
    trainer.save_model("runs/rte")
    rows = [tokenizer(*each.values()) for each in pairs]

    page = (Path(__file__).parents[3] / "docs/from-your-model.md").read_text()
    for heading in ("The Trainer", "A pipeline"):
        example = re.search(rf"\*\*{heading}\*\*.*?```python\n(.*?)```", page, re.DOTALL)[1]
        exec(example, names := {"trainer": trainer, "dev_rows": rows, "dev_pairs": pairs})
        assert names["result"].tasks["RTE"].score.value == 100
