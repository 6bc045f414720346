"""Names of users and teams."""

import unicodedata

from ..core.errors import Refusal
from ..db.text import is_invisible, one_line, printable

MAX_NAME_LENGTH = 64
# With spaces around it, and its accents apart. Normalising takes quadratic time.
_MAX_TYPED_LENGTH = 8 * MAX_NAME_LENGTH


def checked_name(name: str, of: str) -> str:
    try:
        name = one_line(name) if len(name) <= _MAX_TYPED_LENGTH else name
    except ValueError as error:
        raise Refusal(f"The {of} name {error}.") from None
    if len(name) > MAX_NAME_LENGTH or not name[:1].isalnum() or is_invisible(name[0]):
        raise Refusal(
            f"A {of} name starts with a letter or a digit that can be seen, and has at most "
            f"{MAX_NAME_LENGTH} characters."
        )
    return name


def name_key(name: str) -> str:
    """Return a key that ignores the name's case, spacing and invisible characters."""
    if len(name) > _MAX_TYPED_LENGTH:
        return ""  # the key of no name
    folded = unicodedata.normalize("NFKC", printable(name)).casefold()
    return " ".join("".join(c for c in folded if unicodedata.category(c) != "Cf").split())
