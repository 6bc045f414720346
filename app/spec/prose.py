"""Parses organisers' Markdown, within limits that keep its HTML in proportion to the text."""

import re
import time
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import count
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_FORMULAS, MAX_FORMULA_CHARACTERS = 500, 20_000
SPARE_SECONDS, SECONDS_FOR_A_CHARACTER = 0.5, 1e-5  # of processor time
MAX_GROWTH = 5
"""How many times as long as a text its links may be, with each reference written out."""

FILE_NAME = re.compile(r"(?:\./)?(?:files/)?(?!www\.)([^/:?#]+\.\w+)")

_ALLOWANCE = 2000  # a short text may have a long link, or a table of short rows
_STEPS_BETWEEN_LOOKS = 16
_WHOLE_ADDRESS = re.compile(r"https?://|mailto:|#|/(?!/)")


class TooElaborate(ValueError):
    """A text would take far more to render than its length suggests."""


class _Blocks(list["Token"]):
    """A list of tokens that stops the parser early.

    The parser fills a table's short rows up, so rows and columns multiply.
    """

    def __init__(self, most: int) -> None:
        self._most = most

    def append(self, token: "Token") -> None:
        if len(self) >= self._most:
            raise TooElaborate(
                "has too many table cells or blocks for its length. Fill in the rows"
            )
        super().append(token)


def _step(state: Any, *_: object) -> bool:
    """Stop the parser where it backtracks, as at each of many brackets that never close.

    It counts a step, as a rule of the parser's that matches nothing.
    """
    looks = next(state.env["steps"]) % _STEPS_BETWEEN_LOOKS == 0
    if looks and time.thread_time() > state.env["ends"]:
        raise TooElaborate("takes too long to read. Close its brackets and formulas, or split it")
    return False


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import, and most commands read no text
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    def limit_blocks(state: Any) -> None:
        state.tokens = _Blocks(2 * len(state.src) + _ALLOWANCE)

    made = MarkdownIt("commonmark", {"html": False}).enable("table")
    made.validateLink = _is_link  # type: ignore[method-assign]
    made.core.ruler.before("block", "limit_blocks", limit_blocks)
    made.block.ruler.before("table", "step", _step)
    made.inline.ruler.before("text", "step", _step)
    # "From $5 to $10" is no formula.
    return made.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_space=False,
        allow_digits=False,
        double_inline=True,
    )


def parse(text: str) -> list["Token"]:
    """Return the text's tokens, or raise TooElaborate."""
    ends = time.thread_time() + SPARE_SECONDS + SECONDS_FOR_A_CHARACTER * len(text)
    blocks = list(parser().parse(text, {"ends": ends, "steps": count(1)}))
    tokens = [each for block in blocks for each in (block, *(block.children or ()))]
    linked = sum(
        len(str(value))
        for each in tokens
        if each.tag in ("a", "img")
        for value in each.attrs.values()
    )
    if linked > MAX_GROWTH * len(text) + _ALLOWANCE:
        raise TooElaborate(
            f"repeats its links until they are over {MAX_GROWTH} times as long as itself. Use "
            "fewer or shorter reference links"
        )
    formulas = [len(each.content) for each in tokens if each.type.startswith("math_")]
    if len(formulas) > MAX_FORMULAS or sum(formulas) > MAX_FORMULA_CHARACTERS:
        raise TooElaborate(
            f"may have {MAX_FORMULAS} formulas, of {MAX_FORMULA_CHARACTERS:,} characters in all. "
            "Move some to another page"
        )
    return blocks


def check_texts(named_texts: Iterable[tuple[str, str]]) -> None:
    """Raise ValueError, with its name, for the first text that is too elaborate."""
    for name, text in named_texts:
        # A short text without tables, formulas or references is within every limit.
        may_be_costly = len(text) > _ALLOWANCE or re.search(r"[|$]|\]:", text)
        if may_be_costly and (fault := _fault_of(text)):
            raise ValueError(f"{name} {fault}")


@lru_cache(maxsize=128)
def _fault_of(text: str) -> str | None:
    """Say why a text is too elaborate, if it is.

    The verdict is remembered, since a text is checked a second time under the site's lock.
    """
    try:
        parse(text)
    except TooElaborate as fault:
        return str(fault)
    return None


def _is_link(url: str) -> bool:
    return bool(_WHOLE_ADDRESS.match(url) or FILE_NAME.fullmatch(url))
