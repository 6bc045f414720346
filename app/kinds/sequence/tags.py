"""The tags that a task's classes allow, each a type with or without a prefix."""

import re
from collections.abc import Mapping, Sequence

from ...core.text import folded

OUTSIDE = "O"
ALL_TAGS = "O,B-PER,I-PER"
"""An example of an order of tags, for messages."""
_PREFIXED = re.compile(r"([BIESLUM])(?:[-_](.+))?", re.IGNORECASE)
_AS_BIOES = str.maketrans("LUM", "ESI")  # from BILOU and BMES


class TagSet:
    def __init__(self, classes: Sequence[str], spellings: Mapping[str, Sequence[str]]) -> None:
        names = [name for name in classes if name != OUTSIDE]
        matches = [each for each in map(_PREFIXED.fullmatch, names) if each]
        self.lists_prefixes = len(matches) == len(names) and any(
            each[1] == "B" or each[2] for each in matches
        )
        """Whether the classes are tags such as B-PER, and not their types."""
        types = [each[2] or "" for each in matches] if self.lists_prefixes else names
        self.types = list(dict.fromkeys(types))
        self._types = {folded(name): name for name in self.types}
        self._spellings = {
            folded(other): name for name, others in spellings.items() for other in others
        }
        self._longest = 4 * max(map(len, [*classes, *self._spellings]), default=0) + 2

    def find(self, text: str) -> str | None:
        """Return the tag that a text spells, in the one spelling that is stored."""
        if len(text := text.strip()) > self._longest:
            return None
        text = self._spellings.get(folded(text), text)
        if text and (bare := self._types.get(folded(text))):
            return bare
        if text.upper() == OUTSIDE:
            return OUTSIDE
        if not (parts := _PREFIXED.fullmatch(text)):
            return None
        name = folded(parts[2] or "")
        if (own := self._types.get(folded(self._spellings.get(name, name)))) is None:
            return None
        prefix = parts[1].upper().translate(_AS_BIOES)
        return f"{prefix}-{own}" if own else prefix

    def parts(self, tag: str) -> tuple[str, str]:
        """Return a stored tag's prefix and type. A type alone has the prefix ""."""
        if tag in self._types.values():
            return "", tag
        return tag[0], tag[2:]

    def type_of(self, name: str) -> str:
        return self.parts(self.find(name) or name)[1]
