"""The fixed names of columns, and what other names suggest."""

import re

from ..core.table import Column
from ..core.text import column_key

# Column keys, each list in order of preference.
PREDICTION_KEYS = (
    *("prediction", "pred", "predictions", "preds", "predicted", "ypred", "yhat"),
    *(start + end for start in ("pred", "predicted") for end in ("label", "class", "answer")),
    *("predlabels", "predictedlabels", "predtags", "predictedtags", "predictiontext"),
)
TOKEN_KEYS = ("tokens", "words")
LABEL_KEYS = ("goldlabel", "label", "labels")
USUAL_ID_KEYS = ("idx", "id", "index")

_UNNAMED = re.compile(r"|unnamed:0\d?|level0|indexlevel0|x1?")
_ID = re.compile(r"(?:\A| )(?:ids?|idx|index|[a-z]{0,2}u?id|\w{3,}(?<![aeiou])id)\Z")
_MODELS_WORK = re.compile(
    r"\b(?:y?pred(?!icate)|y ?hat\b|prob(?!lem)|logit|output|generat|respons|repl|completion|guess)"
)
_GOLD = re.compile(r"\b(?:true|truth|gold|actual|references?|expected)\b")
_RANK = re.compile(r"\b(?:rank\w*|order|sort\w*|step|fold|batch|row names)\b")


def is_unnamed(name: Column) -> bool:
    """Tell whether a name is one that pandas or R give to the labels of their rows."""
    return isinstance(name, int) or bool(_UNNAMED.fullmatch(column_key(name)))


def names_ids(name: Column) -> bool:
    return bool(_ID.search(words_of(name)))


def names_a_models_work(name: Column) -> bool:
    return bool(_MODELS_WORK.search(words_of(name)))


def names_gold(name: Column) -> bool:
    return bool(_GOLD.search(words_of(name)))


def names_ranks(name: Column) -> bool:
    """Tell whether a name is that of a permutation of the row numbers that is no id."""
    return bool(_RANK.search(words_of(name)))


def words_of(name: Column) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", str(name)[:100])
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))
