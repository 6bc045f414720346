"""Numbers as programs and spreadsheets write them."""

import re
from decimal import Decimal

_NUMBER = re.compile(r"[+-]?(?:[0-9]++[.,]?+[0-9]*+|[.,][0-9]++)(?:[eE][+-]?[0-9]{1,4})?")
_LONGEST = 400
LARGEST_INTEGER = 2**63 - 1


def _plain(text: str) -> str | None:
    if len(text) > _LONGEST and len(text.strip()) > _LONGEST:
        return None
    text = text.strip().replace("−", "-")
    return text.replace(",", ".") if _NUMBER.fullmatch(text) else None


def parse_number(text: str) -> float | None:
    plain = _plain(text)
    return None if plain is None else float(plain)


def parse_integer(text: str) -> int | None:
    """Return the integer in a text such as 7, 7.0 or 7.000e+00, if it fits 64 bits."""
    if len(text) < 19 and text.isascii() and text.isdigit():
        return int(text)
    plain = _plain(text)
    if plain is None or with_thousands(text) is not None:
        return None
    exact = Decimal(plain)
    is_whole = -LARGEST_INTEGER <= exact <= LARGEST_INTEGER and exact == int(exact)
    return int(exact) if is_whole else None


def with_thousands(text: str) -> int | None:
    """Return what a text such as "1,234" means if its comma groups digits, or else None."""
    is_grouped = "," in text and re.fullmatch(r"\s*[+-]?[1-9][0-9]{0,2},[0-9]{3}\s*", text)
    return int(text.strip().replace(",", "")) if is_grouped else None


def is_plain_integer(text: str) -> bool:
    """Tell whether the text would come back the same from a program that took it for a number."""
    return bool(re.fullmatch(r"0|[1-9][0-9]{0,8}", text))
