"""A data file that holds hidden labels is found out, and an innocent one is left alone."""

import gzip
import io
import json
import random
import tarfile
import tracemalloc
from dataclasses import replace

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from goldboard.core.files import NamedFile
from goldboard.labels.loading import read_labels
from goldboard.spec.file import load_spec, parse_spec
from goldboard.spec.writing import sample_zip
from goldboard.vault.leaks import budget, excerpts
from goldboard.vault.leaks.search import Leak, find_leak
from tests.reading.cast import GLUE, SUPERGLUE
from tests.support import toy
from tests.support.files import as_bytes, json_lines, zipped
from tests.support.grading import KINDS_WITH_ROWS
from tests.support.real_data import DATA, needs_real_data

pytestmark = pytest.mark.usefixtures("plugins")

ROWS = 120
CLASSES = ["cat", "dog", "fox"]
WORDS = ["red", "tall", "river", "seven", "under", "glass", "slowly", "north", "bread", "owl"]
TAGS = ["O", "O", "B-PER", "B-LOC"]
OF_CLASSES = 'classes = ["cat", "dog", "fox"]\nmetrics = '
# For each kind, its keys and how a label is drawn. A new kind fails until it is here.
EXAMPLES = {
    "classification": (OF_CLASSES + '["accuracy"]', lambda r: r.choice(CLASSES)),
    "probability": (OF_CLASSES + '["auc"]', lambda r: r.choice(CLASSES)),
    "multi_label": (OF_CLASSES + '["jaccard"]', lambda r: r.sample(CLASSES, r.randint(1, 2))),
    "regression": ('range = [0, 5]\nmetrics = ["pearson"]', lambda r: round(r.uniform(0, 5), 2)),
    "multi_answer": ('metrics = ["f1a"]', lambda r: r.randint(0, 1)),
    "text": ('metrics = ["em"]', lambda r: " ".join(r.sample(WORDS, 2))),
    "generation": ('metrics = ["chrf"]', lambda r: " ".join(r.sample(WORDS, 8))),
    "sequence": (
        'classes = ["PER", "LOC"]\nmetrics = ["entity_f1"]',
        lambda r: r.choices(TAGS, k=6),
    ),
    "spans": (
        'metrics = ["character_f1"]',
        lambda r: [[at, at + r.randint(2, 9)] for at in r.sample(range(80), r.randint(0, 2))],
    ),
    "ranking": ('metrics = ["map"]', lambda r: dict.fromkeys(r.sample(WORDS, 2), 1)),
    "custom": ('metrics = ["same"]', lambda r: {"start": r.randrange(50)}),
}


def drawn(seed, count=ROWS, kind="classification"):
    """Rows of an id and a label."""
    chance = random.Random(seed)
    return [(at, EXAMPLES[kind][1](chance)) for at in range(count)]


GOLD, TRAIN = drawn("test"), drawn("train", 500)


def table(rows, header=("id", "label"), separator=","):
    every = [header, *rows] if header else rows
    return "".join(separator.join(map(str, row)) + "\n" for row in every)


def with_inputs(rows, header=("id", "text", "label"), separator=","):
    return table([(at, f"sentence {at} here", *rest) for at, *rest in rows], header, separator)


def records(rows, key="label"):
    return json_lines(*({"id": at, "question_id": at // 4, key: label} for at, label in rows))


def spec_of(kind):
    task = f'[[tasks]]\nname = "it"\nkind = "{kind}"\n{EXAMPLES[kind][0]}'
    return parse_spec(toy.source(tasks=task))


def loaded(spec, path, **options):
    labels = read_labels(spec, [path], **options).labels
    return [(spec.tasks_by_name[name], each) for name, each in labels.items()]


def hiding(content, kind="classification", name="it.csv"):
    return loaded(spec_of(kind), NamedFile(name, as_bytes(content)), task="it")


HIDDEN = hiding(table(GOLD))


def leak(content, hidden=HIDDEN, name="data.csv"):
    return find_leak(name, io.BytesIO(as_bytes(content)), hidden)


def shuffled(rows):
    return random.Random(0).sample(rows, len(rows))


def tarred(files, mode="w"):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode=mode) as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(as_bytes(content))
            archive.addfile(info, io.BytesIO(as_bytes(content)))
    return packed.getvalue()


def parquet(rows, header=("id", "label"), **options):
    columns = dict(zip(header, zip(*rows, strict=True), strict=True))
    pq.write_table(pa.table(columns), file := io.BytesIO(), **options)
    return file.getvalue()


def spreadsheet(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in [("id", "label"), *rows]:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def in_splits(train, test):
    return [(*row, "train") for row in train] + [(*row, "test") for row in test]


@pytest.mark.parametrize("kind", KINDS_WITH_ROWS)
def test_every_kind_tells_its_labels_from_another_split_and_from_the_sample(kind):
    gold = drawn("test", kind=kind)
    hidden = hiding(records(gold), kind, "it.jsonl")
    assert leak(records(gold), hidden)
    assert leak(records(shuffled(gold), key="y"), hidden)
    assert leak(records(gold[::2]), hidden)
    assert not leak(records(drawn("train", kind=kind)), hidden)
    assert not leak(records((at, -1) for at, _ in gold), hidden)
    assert not leak(sample_zip(spec_of(kind), {"it": hidden[0][1].rows}), hidden)


LAYOUTS = {
    "itself": table,
    "other names": lambda rows: table(rows, ("Example", "Animal")),
    "no header": lambda rows: table(rows, None),
    "tabs": lambda rows: table(rows, separator="\t"),
    "semicolons": lambda rows: table(rows, separator=";"),
    "spaces": lambda rows: table(rows, None, " "),
    "bars": lambda rows: with_inputs(shuffled(rows), separator="|"),
    "shuffled": lambda rows: table(shuffled(rows)),
    "recoded": lambda rows: table(
        (at, "odf".index(label[0].replace("c", "o"))) for at, label in rows
    ),
    "no ids": lambda rows: table(([label] for _, label in rows), None),
    "inputs": with_inputs,
    "a third": lambda rows: table(shuffled(rows)[:40]),
    "partly withheld": lambda rows: table((at, label if at % 2 else -1) for at, label in rows),
    "one corrected": lambda rows: table([(0, "dog" if rows[0][1] == "cat" else "cat"), *rows[1:]]),
    "split column": lambda rows: table(shuffled(in_splits(TRAIN, rows)), ("id", "label", "split")),
    "split, no ids": lambda rows: table((r[1:] for r in in_splits(TRAIN, rows)), ("y", "part")),
    "appended": lambda rows: table(TRAIN + rows),
    "one object": lambda rows: json.dumps(dict(shuffled(rows))),
    "UTF-16": lambda rows: table(rows).encode("utf-16"),
    "cp1252": lambda rows: with_inputs(rows).replace("here", "é").encode("cp1252"),
    "Windows": lambda rows: table(rows).replace("\n", "\r\n").encode("utf-8-sig"),
    "parquet": parquet,
    "second sheet": lambda rows: spreadsheet(TRAIN[:50], rows),
    "gz": lambda rows: gzip.compress(table(rows).encode()),
    "zip": lambda rows: zipped({"train.csv": table(TRAIN), "more/x": table(rows)}),
    "tar": lambda rows: tarred({"broken.zip": b"PK\x03\x04", "x.parquet": parquet(rows)}),
    "zip in tgz": lambda rows: tarred({"a.zip": zipped({"x": table(rows)})}, "w:gz"),
    "tgz in tgz": lambda rows: tarred({"a.tgz": tarred({"x": table(rows)}, "w:gz")}, "w:gz"),
    "sheet in zip": lambda rows: zipped({"x.xlsx": spreadsheet(rows)}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_labels_are_found_in_any_layout_and_other_labels_for_those_ids_are_not(layout):
    assert leak(LAYOUTS[layout](GOLD))
    assert not leak(LAYOUTS[layout](drawn("dev")))


@pytest.mark.parametrize("mark", ["", "-1", "?", "cat"])
def test_inputs_without_their_labels_are_no_leak(mark):
    assert not leak(with_inputs((at, mark) for at, _ in GOLD))
    assert not leak(with_inputs(([at] for at, _ in GOLD), ("id", "text")))


def test_a_good_systems_predictions_are_no_leak():
    assert not leak(table((at, label if at % 10 else "cat") for at, label in GOLD))


def test_a_constant_answer_is_no_leak_where_nearly_every_label_is_the_same():
    hidden = hiding(table((at, "cat" if at % 997 else "dog") for at in range(2000)))
    assert not leak(table((at, "cat") for at in range(2000)), hidden)


def test_a_tiny_task_is_found_only_in_an_exact_copy():
    tiny = [(0, "cat"), (1, "dog"), (2, "dog"), (3, "fox")]
    hidden = hiding(table(tiny))
    assert leak(table(tiny), hidden)
    assert not leak(table(tiny[:3]), hidden)
    assert not leak(table(tiny + TRAIN[4:]), hidden)


def test_another_split_whose_classes_cycle_alike_is_no_leak():
    cycle = [(at, CLASSES[at % 3]) for at in range(500)]
    hidden = hiding(table(cycle[:ROWS]))
    assert not leak(with_inputs(cycle), hidden)
    assert not leak(with_inputs(cycle[:ROWS]), hidden, "dev.csv")
    assert leak(with_inputs(cycle[:ROWS]), hidden, "test.csv")


def test_the_name_train_does_not_excuse_the_test_rows():
    assert leak(with_inputs(GOLD), name="train.csv")
    assert leak(with_inputs(GOLD[::2]), name="train.csv")
    assert leak(with_inputs(TRAIN + GOLD), name="train.csv")


def test_labels_of_rows_that_are_not_scored_are_no_leak():
    [(task, labels)] = HIDDEN
    hidden = [(task, replace(labels, unscored=np.arange(ROWS) < 60))]
    assert not leak(table(GOLD[:60]), hidden)
    assert leak(table(GOLD[60:]), hidden)


def test_references_are_found_in_any_order_without_ids():
    gold = drawn("test", kind="generation")
    hidden = hiding(records(gold), "generation", "it.jsonl")
    assert leak("\n".join(text for _, text in shuffled(gold)), hidden)


@pytest.mark.parametrize(
    ("keys", "solution"),
    [
        ('kind = "text"\nextract = "boxed"', "Add them all up, and get $\\boxed{{{1}}}$."),
        ('kind = "text"\nanswer_after = "####"', "Add them all up, 1 and 2 too.\n#### {1}"),
        ('kind = "classification"\nextract = "choice"', "Rule {0}. The answer is ({1})."),
    ],
)
def test_a_worked_solution_and_its_answer_give_each_other_away(keys, solution):
    is_text = "text" in keys
    keys += "\n" + EXAMPLES["text" if is_text else "classification"][0]
    spec = parse_spec(toy.source(tasks=f'[[tasks]]\nname = "it"\n{keys}'))
    bare, worked = (
        [records([(row[0], form.format(*row)) for row in rows]) for rows in (GOLD, drawn("dev"))]
        for form in ("{1}", solution)
    )
    for labels, _ in [bare, worked][: 1 + is_text]:
        hidden = loaded(spec, NamedFile("it.jsonl", as_bytes(labels)), task="it")
        found = [bool(leak(each, hidden, "data.jsonl")) for each in (*bare, *worked)]
        assert found == [True, False, True, False]


def test_tags_are_found_as_numbers_and_under_other_names():
    gold = drawn("test", kind="sequence")
    hidden = hiding(records(gold), "sequence", "it.jsonl")
    assert leak(records((at, list(map(TAGS.index, tags))) for at, tags in gold), hidden)
    sentences = ("".join(f"word {tag.replace('PER', 'who')}\n" for tag in own) for _, own in gold)
    assert leak("\n".join(sentences), hidden)


def test_a_leak_names_the_task_the_member_and_the_column():
    hidden = hiding(table(TRAIN)) + HIDDEN
    found = leak(zipped({"data/test.csv": with_inputs(GOLD)}), hidden, "all.zip")
    assert found == Leak(1, 'the column "label" of all.zip/data/test.csv')


def test_a_first_row_that_passes_for_a_header_is_not_quoted():
    assert leak(with_inputs(GOLD, ("id", "text", "cat"))) == Leak(0, "data.csv")


def test_test_rows_are_found_at_the_end_of_a_file_that_is_too_long_to_read(monkeypatch):
    monkeypatch.setattr(excerpts, "EXCERPT_BYTES", 60_000)
    monkeypatch.setattr(excerpts, "_TAIL_BYTES", 9_000)
    rows, header = in_splits(drawn("train", 6000), GOLD), ("id", "label", "split")
    assert leak(gzip.compress(table(rows, header).encode()))
    assert leak(json_lines(*(dict(zip(header, row, strict=True)) for row in rows)))
    assert leak(parquet(rows, header, row_group_size=1000))
    for padding in ("", "a", "abc", "abcde", "abcdefg"):  # so that some cuts lie inside a cell
        assert leak(table([(*row, f'"two\nlines{padding}"') for row in rows], (*header, "text")))


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_many_small_files_do_not_use_up_the_budget_before_a_table(pack, monkeypatch):
    monkeypatch.setattr(budget, "BUDGET_BYTES", 2**20)
    examples = {f"test_{at:04}.txt": f"A short\ntext {at}" for at in range(200)}
    assert leak(pack(examples | {"data.csv": table(GOLD)}))


class Endless(io.RawIOBase):
    position = 0

    def seek(self, offset, whence=0):
        self.position = offset
        return offset

    def read(self, size):
        self.position += size
        return (b"x" * 1023 + b"\n") * (size // 1024)


def test_work_and_memory_are_bounded_whatever_the_size(monkeypatch):
    monkeypatch.setattr(budget, "BUDGET_BYTES", 12 * 2**20)
    tracemalloc.start()
    found, (_, peak) = find_leak("x", file := Endless(), HIDDEN), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert found is None
    assert peak < 100 * 2**20 < file.position < 2**30


@pytest.mark.parametrize("layout", ["itself", "one object", "parquet", "zip", "tar", "zip in tgz"])
def test_no_damage_makes_it_raise(layout, tmp_path):
    whole, chance = as_bytes(LAYOUTS[layout](GOLD)), random.Random(0)
    for _ in range(15):
        at = chance.randrange(len(whole))
        for damaged in (whole[:at], whole[:at] + chance.randbytes(8) + whole[at + 8 :]):
            (tmp_path / "x").write_bytes(damaged)
            with (tmp_path / "x").open("rb") as file:
                find_leak("x", file, HIDDEN)


def test_what_is_no_table_is_no_leak():
    for content in (
        b"",
        b"\n",
        b'"',
        b"[" * 9999,
        b"\xff\xfe\x00",
        random.Random(0).randbytes(9999),
    ):
        assert leak(content) is None


def test_a_failure_of_the_storage_does_not_pass_for_a_clean_file():
    class Failing(io.BytesIO):
        def read(self, size=-1):
            raise OSError("The disk is gone.")

    with pytest.raises(OSError, match="disk"):
        find_leak("x", Failing(), HIDDEN)


def leaking(paths, hidden):
    return [path for path in paths if leak(path.read_bytes(), hidden, path.name)]


@needs_real_data
@pytest.mark.parametrize(
    "benchmark",
    ["gsm8k", "librispeech", "litcovid", "squad2", "trec-adhoc", "wmt22-de-en", "wnut17"],
)
def test_real_gold_is_a_leak_and_a_real_systems_output_is_not(benchmark):
    folder = DATA / "benchmarks" / benchmark
    hidden = loaded(load_spec(str(folder / "benchmark.toml")), folder / "gold")
    gold, systems = (sorted((folder / name).iterdir()) for name in ("gold", "systems"))
    assert leaking(gold + systems, hidden) == gold


@needs_real_data
@pytest.mark.parametrize(
    ("spec", "task", "gold", "others"),
    [
        (GLUE, "MRPC", "glue-test/MRPC.tsv", "glue-train/MRPC"),
        (GLUE, "STS-B", "glue-test/STS-B.tsv", "glue-train/STS-B"),
        (SUPERGLUE, "COPA", "superglue-test/COPA.jsonl", "superglue-train/COPA"),
    ],
)
def test_the_official_downloads_do_not_leak_their_test_labels(spec, task, gold, others):
    hidden = loaded(spec, DATA / gold, task=task)
    assert leaking([DATA / gold, *(DATA / others).iterdir()], hidden) == [DATA / gold]
