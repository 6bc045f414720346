"""What a column's name suggests. The content has the last word."""

import re

from ..text import column_key
from .keys import Column

# Column keys, each list in order of preference.
PREDICTION_KEYS = ("prediction", "pred", "predictions", "preds", "predicted", "predictedlabel")
TOKEN_KEYS = ("tokens", "words")
LABEL_KEYS = ("goldlabel", "label", "labels")
USUAL_ID_KEYS = ("idx", "id", "index")

_UNNAMED = re.compile(r"|unnamed:0\d?|level0|indexlevel0|x1?")
_ID = re.compile(r"(?:\A| )(?:ids?|idx|index|[a-z]{0,2}u?id|\w{3,}(?<![aeiou])id)\Z")
_PREDICTION = re.compile(r"\b(?:y?pred(?:s|ict|icted|ictions?|label|class)?|y ?hat)\b")
# These words also name other things, as in output_size, so they stand nearly alone.
_OUTPUT = re.compile(
    r"(?:(?:model|system|llm|my|final|raw) )?(?:outputs?|generated|generations?|responses?"
    r"|completions?|guess|(?<= )answer|(?<= )label)(?: (?:text|label|class|answer|value))?(?: \d+)?"
)
_ABOUT_AN_ANSWER = re.compile(
    r"\b(?:prob\w*|conf\w*|logits?|logprobs?|std|var|variance|time|ms|seconds|latency|err|error"
    r"|loss|len|length|tokens|correct|start|end)\b"
)
_GOLD = re.compile(r"\b(?:true|truth|gold|targets?|actual|references?|expected)\b")
_INPUT = re.compile(r"(?:question|context|passage|prompt|input|sentence|query|source|score)\d?")
_RANK = re.compile(r"\b(?:rank\w*|order|sort\w*|step|fold|batch|row names)\b")


def is_unnamed(name: Column) -> bool:
    """As pandas and R write the labels of their rows."""
    return isinstance(name, int) or bool(_UNNAMED.fullmatch(column_key(name)))


def names_ids(name: Column) -> bool:
    return bool(_ID.search(_words(name)))


def names_predictions(name: Column, other_words: frozenset[str] = frozenset()) -> bool:
    words = _words(name)
    is_named = (
        _PREDICTION.search(words) or _OUTPUT.fullmatch(words) or other_words & {*words.split()}
    )
    return bool(is_named) and not _ABOUT_AN_ANSWER.search(words)


def names_a_models_work(name: Column) -> bool:
    return names_predictions(name) or bool(re.search(r"\b(?:prob|logit|pred)", _words(name)))


def names_gold(name: Column) -> bool:
    return bool(_GOLD.search(_words(name)))


def names_no_answers(name: Column) -> bool:
    """An input, or a figure about an answer."""
    return bool(_INPUT.fullmatch(column_key(name)) or _ABOUT_AN_ANSWER.search(_words(name)))


def names_ranks(name: Column) -> bool:
    """These are a permutation of the row numbers without being ids."""
    return bool(_RANK.search(_words(name)))


def _words(name: Column) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", str(name)[:100])
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))
