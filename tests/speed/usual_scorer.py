"""The scorer that an organiser would write: pandas and scikit-learn, without intervals.

Run as `python usual_scorer.py glue|superglue LABEL_FOLDER ZIP`, it prints the overall score.
"""

import json
import re
import string
import sys
import zipfile
from collections import Counter
from pathlib import Path

import pandas as pd
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics import accuracy_score, f1_score, matthews_corrcoef

PUNCTUATION = str.maketrans("", "", string.punctuation)


def load_labels(folder):
    tables = {path: pd.read_csv(path, sep="\t", quoting=3) for path in folder.glob("*.tsv")}
    return tables | {
        path: [json.loads(line) for line in path.read_bytes().splitlines()]
        for path in folder.glob("*.jsonl")
    }


def glue(labels, archive):
    scores = {}
    for path, gold in labels.items():
        rows = gold.merge(pd.read_csv(archive.open(path.name), sep="\t"), on="index")
        pair = rows["label"], rows["prediction"]
        if path.stem in ("CoLA", "AX"):
            scores[path.stem] = matthews_corrcoef(*pair)
        elif path.stem == "STS-B":
            scores[path.stem] = (pearsonr(*pair)[0] + spearmanr(*pair)[0]) / 2
        elif path.stem in ("MRPC", "QQP"):
            scores[path.stem] = (f1_score(*pair) + accuracy_score(*pair)) / 2
        else:
            scores[path.stem] = accuracy_score(*pair)
    scores["MNLI"] = (scores.pop("MNLI-m") + scores.pop("MNLI-mm")) / 2
    return scores


def superglue(labels, archive):
    scores = {}
    for path, gold in labels.items():
        predicted = [json.loads(line) for line in archive.open(path.name)]
        if path.stem == "MultiRC":
            rows = answers(gold).merge(answers(predicted), on=["question", "idx"])
            exact = (rows.label_x == rows.label_y).groupby(rows.question).all().mean()
            scores[path.stem] = (f1_score(rows.label_x, rows.label_y) + exact) / 2
        elif path.stem == "ReCoRD":
            scores[path.stem] = record(gold, {int(row["idx"]): row["label"] for row in predicted})
        else:
            rows = flat(gold).merge(flat(predicted), on="idx")
            pair = rows.label_x, rows.label_y
            scores[path.stem] = (matthews_corrcoef if path.stem == "AX-b" else accuracy_score)(
                *pair
            )
            if path.stem == "CB":
                scores["CB"] = (scores["CB"] + f1_score(*pair, average="macro")) / 2
    return scores


def flat(rows):
    return pd.DataFrame(
        {"idx": int(row["idx"]), "label": str(row["label"]).lower()} for row in rows
    )


def answers(passages):
    return pd.DataFrame(
        {"question": int(question["idx"]), "idx": int(answer["idx"]), "label": int(answer["label"])}
        for passage in passages
        for question in passage["passage"]["questions"]
        for answer in question["answers"]
    )


def record(passages, predicted):
    def words(text):
        return re.sub(r"\b(a|an|the)\b", " ", text.lower().translate(PUNCTUATION)).split()

    def f1(guess, answer):
        shared = (Counter(guess) & Counter(answer)).total()
        return shared and 2 * shared / (len(guess) + len(answer))

    scores = []
    for query in (query for passage in passages for query in passage["qas"]):
        guess, accepted = (
            words(predicted[query["idx"]]),
            [words(a["text"]) for a in query["answers"]],
        )
        scores.append((max(f1(guess, each) for each in accepted) + (guess in accepted)) / 2)
    return sum(scores) / len(scores)


def overall(slug, labels, archive):
    by_task = {"glue": glue, "superglue": superglue}[slug](labels, zipfile.ZipFile(archive))
    counted = [score for task, score in by_task.items() if not task.startswith("AX")]
    return 100 * sum(counted) / len(counted)


def accuracy(gold, file):
    rows = gold.merge(pd.read_csv(file), on="id")
    return 100 * (rows.label == rows.prediction).mean()


if __name__ == "__main__":
    print(overall(sys.argv[1], load_labels(Path(sys.argv[2])), sys.argv[3]))
