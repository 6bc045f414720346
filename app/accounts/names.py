"""Names of users and teams."""

import unicodedata

from ..db.text import one_line, printable
from ..errors import Refusal

MAX_NAME_LENGTH = 64


def checked_name(name: str, of: str) -> str:
    try:
        name = one_line(name)
    except ValueError as error:
        raise Refusal(f"The {of} name {error}.") from None
    if not name[:1].isalnum() or len(name) > MAX_NAME_LENGTH:
        raise Refusal(
            f"A {of} name starts with a letter or a digit and has at most "
            f"{MAX_NAME_LENGTH} characters."
        )
    return name


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing or invisible characters."""
    folded = unicodedata.normalize("NFKC", printable(name)).casefold()
    return " ".join("".join(c for c in folded if unicodedata.category(c) != "Cf").split())
