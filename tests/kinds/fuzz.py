"""Mutated files of the kinds with layouts of their own must be scored or refused."""

import json
from functools import cache
from random import Random

import goldboard
from goldboard.client.offline import OwnLabels
from goldboard.spec.file import parse_spec
from goldboard.spec.writing import sample_zip
from tests.kinds import test_class_score_files, test_sequence_files
from tests.support import toy

_RUN = "1 Q0 a 1 2.5 x\n1 Q0 b 2 1.5 x\n2 Q0 a 1 0.5 x\n"
_TEXTS = 'id,label\na1,"One, ""two""\nthree"\nb2,\nc3,four\n'
_ODDS = [{"a": 0.25, "b": 0.75}, {"a": 1, "b": 0}]
FILES = {
    ("sequence", test_sequence_files.KEYS + "strict = true"): test_sequence_files.FILES,
    ("multi_label", test_class_score_files.CLASSES + 'metrics = ["f1_macro", "auc"]'): (
        test_class_score_files.SET_FILES | test_class_score_files.SCORED_SET_FILES
    ),
    ("multi_label", 'metrics = ["jaccard"]'): {
        "a.json": '[["a", [1, 2]], []]',
        "a.csv": 'id,label\n0,"[(1, 2), 3]"\n1,a;b\n',
    },
    ("probability", 'classes = ["a", "b"]\npositive = "b"\nmetrics = ["auc", "f1", "top@1"]'): {
        "a.csv": "id,a,b\n0,0,1\n1,1,0\n",
        "b.csv": "id,label,score\n0,b,0.75\n1,a,0.25\n",
        "a.json": json.dumps(_ODDS),
        "b.json": json.dumps([[{"label": "a", "score": 0.5}], [0.5, 0.5]]),
    },
    ("generation", 'metrics = ["bleu", "chrf", "rougeL"]'): {
        "a.csv": _TEXTS,
        "a.tsv": 'a1\tOne "two"\nb2\t\nc3\tfour\n',
        "a.txt": "a1 One two\nb2\nc3 four\n",
        "a.json": '{"a1": "One", "b2": ["x"], "c3": null}',
    },
    ("generation", 'metrics = ["wer"]\nids = "position"'): {
        "a.en": "One\n\n[2]\n",
        "a.csv": _TEXTS,
    },
    ("ranking", 'metrics = ["map", "ndcg@2"]'): {
        "qrels": "1 0 a 1\n1 0 b 0\n2 0 b 2\n",
        "run": _RUN,
        "a.tsv": "qid\tdocid\tscore\n1\ta\t2\n2\tb\t1\n",
        "a.json": '{"1": {"a": 1}, "2": [{"docid": "b", "rank": 1}, ["a", 3]]}',
    },
}


@cache
def _spec(kind, keys):
    return parse_spec(toy.source(tasks=f'[[tasks]]\nname = "it"\nkind = "{kind}"\n{keys}'))


def run_case(seed, folder, mutated):
    """How it ended. Anything but a score or a refusal is raised."""
    random = Random(seed)
    task, files = random.choice(list(FILES.items()))
    spec, is_labels = _spec(*task), seed % 2
    first, other = next(iter(files.items())), random.choice(list(files.items()))
    name, content = other[0], mutated(random, other[1].encode())
    gold = folder / (name if is_labels else first[0])
    gold.write_bytes(content if is_labels else first[1].encode())
    labels = None
    try:
        labels = OwnLabels(spec, gold)
        if is_labels:
            name, content = "sample.zip", sample_zip(spec, {"it": labels.labels["it"].rows})
        (folder / name).write_bytes(content)
        labels.score(labels.read(folder / name, None))
    except goldboard.Refusal as refusal:
        assert refusal.problems and (labels is None) == bool(is_labels), refusal
        return f"{'labels' if is_labels else 'predictions'} refused"
    return f"{'labels' if is_labels else 'predictions'} read"
