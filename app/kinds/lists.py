"""Answers that are lists: as files spell them, and as Arrow holds them."""

import ast
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..core.cells import Cells
from ..core.rows import Answers, Positions, as_numpy

_STRING = r"""(?:"(?:[^"\\]|\\["'\\nrtxuU])*+"|'(?:[^'\\]|\\["'\\nrtxuU])*+')"""
PRINTED_STRINGS = re.compile(rf"\[\s*+(?:{_STRING}[\s,]*+)*+\]")
_NUMPY_NUMBERS = re.compile(r"\[[\d\s.eE+-]*\]")
_NUMPY_SCALAR = re.compile(r"np\.\w{1,10}\(([^()]*)\)")
_CUT_SHORT = re.compile(r"\s\.\.\.[\s,]")  # as NumPy prints a long array
_LONGEST_LITERAL = 100_000  # Python's parser needs a hundred times the memory of its input


def printed_strings(text: str) -> list[str] | None:
    """Parse a list of strings as JSON, Python or NumPy prints it into a table."""
    if PRINTED_STRINGS.fullmatch(text):
        with suppress(ValueError):
            return list(json.loads(text))
        with suppress(SyntaxError, ValueError):
            return [ast.literal_eval(item) for item in re.findall(_STRING, text)]
    return None


def collection(value: Any) -> list[Any] | dict[Any, Any] | None:
    """Return the list or object that a cell holds or spells. A tuple or a set counts as a list."""
    if isinstance(value, list | dict):
        return value
    if (text := value.strip()) == "set()":
        return []
    if not text.startswith(("[", "(", "{")):
        return None
    with suppress(ValueError, RecursionError):
        return collection(json.loads(text))
    text = _NUMPY_SCALAR.sub(r"\1", text)
    if _CUT_SHORT.search(text):
        return None
    if (strings := printed_strings(text)) is not None:
        return strings
    if _NUMPY_NUMBERS.fullmatch(text):
        return list(text[1:-1].split())
    with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        literal = ast.literal_eval(text[:_LONGEST_LITERAL])
        if isinstance(literal, list | tuple | set | dict):
            return collection(json.loads(json.dumps(literal, default=list)))
    return None


def broken_list(text: str) -> str | None:
    """Return what to say of a cell that starts and ends like a list, and is none."""
    if not (text := text.strip()).startswith("[") or not text.endswith("]"):
        return None
    cause = "NumPy has left out its middle" if _CUT_SHORT.search(text) else "It is not valid"
    return f"This list cannot be read. {cause}. Write it with json.dumps."


def side_by_side(items: Cells, scores: Cells) -> list[list[tuple[Any, Any]]] | None:
    """Return two columns of lists as pairs, if the lists of every row are of one length."""
    rows = list(zip(map(collection, items.values()), map(collection, scores.values()), strict=True))
    lists = [(a, b) for a, b in rows if isinstance(a, list) and isinstance(b, list)]
    if len(lists) < len(rows) or any(len(a) != len(b) for a, b in lists):
        return None
    return [list(zip(a, b, strict=True)) for a, b in lists]


def as_lists(items: pa.Array, lengths: NDArray[Any]) -> Answers:
    return pa.ListArray.from_arrays(np.append(0, np.cumsum(lengths)).astype(np.int32), items)


def as_matrix(lists: Answers) -> NDArray[Any]:
    return as_numpy(lists.flatten()).reshape(len(lists), -1)


def from_matrix(matrix: NDArray[Any]) -> Answers:
    return as_lists(pa.array(matrix.ravel()), np.full(len(matrix), matrix.shape[1]))


def lengths_of(lists: Answers) -> Positions:
    return np.diff(as_numpy(lists.offsets)).astype(np.intp)


def rows_of_items(lists: Answers) -> Positions:
    """Return the row of each item of `lists.flatten()`."""
    return np.repeat(np.arange(len(lists)), lengths_of(lists))


def places_of_items(lists: Answers) -> Positions:
    """Return the place in its list of each item of `lists.flatten()`."""
    lengths = lengths_of(lists)
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)


def lines_of(text: bytes) -> pa.StringArray:
    """Split UTF-8 into lines. Only a newline ends one."""
    whole = pa.array([text.removesuffix(b"\n")], pa.binary()).view(pa.string())
    return pc.split_pattern(whole, "\n").flatten()


def as_objects(items: Iterable[Any], count: int) -> NDArray[Any]:
    """Return one item for each row, even where they are sequences of one length."""
    return np.fromiter(items, object, count)


def with_tuples(answers: Answers) -> NDArray[Any]:
    """Return each list as a tuple, and any other answer as it is."""
    items = (tuple(each) if isinstance(each, list) else each for each in answers.to_pylist())
    return as_objects(items, len(answers))
