"""Text made fit to compare, to store and to show."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff]")
_SURROGATES = re.compile("[\ud800-\udfff]")
_SEPARATORS = str.maketrans("", "", "-_.")
# Normalising a run of combining marks takes quadratic time, so long runs are done in pieces.
_LONG_UNSPACED_RUN = re.compile(r"([^\w\s!-~]{64})")


def clean(text: str) -> str:
    """Return the text in NFC and trimmed, with a space for each control character."""
    if not text.isprintable():
        text = _SURROGATES.sub("\ufffd", _CONTROLS.sub(" ", text))
    return nfc(text).strip()


def nfc(text: str) -> str:
    if len(text) < 64:
        return unicodedata.normalize("NFC", text)
    return "".join(unicodedata.normalize("NFC", piece) for piece in _LONG_UNSPACED_RUN.split(text))


def clean_all(texts: list[str]) -> list[str]:
    return [x.strip() if x.isascii() and x.isprintable() else clean(x) for x in texts]


def folded(text: str) -> str:
    return clean(clean(text).casefold())


def shortened(text: str, length: int) -> str:
    return clean(text[:length]) + ("…" if len(text) > length else "")


def quoted(value: object) -> str:
    return f'"{shortened(str(value), 60)}"'


def file_label(name: str) -> str:
    """Return a file's name for messages. A long path loses its start, since its end says most."""
    return clean(name if len(name) <= 200 else "…" + name[-200:])


def listed(items: Iterable[object], conjunction: str = "and", most: int = 12) -> str:
    shown = [shortened(str(item), 60) for item in islice(items, most + 1)]
    if len(shown) > most:
        return ", ".join([*shown[:most], "…"])
    return f" {conjunction} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def column_key(name: object) -> str:
    """Return what is left of a column's name when case and separators do not count."""
    return _column_key(str(name)[:100])


@lru_cache(maxsize=4096)
def _column_key(name: str) -> str:
    return "".join(name.casefold().lstrip("#\ufeff").translate(_SEPARATORS).split())
