"""From bytes to UTF-8, and the files that are no text at all."""

import re
from collections.abc import Sequence

import chardet

from ..findings import Findings, Unreadable

_FOREIGN_FORMATS = {
    "a spreadsheet other than .xlsx": (".xls .xlsm .ods .numbers", (b"\xd0\xcf\x11\xe0",)),
    "an archive that is not read": (
        ".rar .7z .bz2 .xz .zst",
        (b"Rar!\x1a", b"7z\xbc\xaf", b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"),
    ),
    "an archive inside an archive, or under another name": (
        ".zip .tar .tgz",
        (b"PK\x03\x04", b"\x1f\x8b"),
    ),
    "a pickle": (".pkl .pickle .pt", (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")),
    "a NumPy file": (".npy .npz", (b"\x93NUMPY",)),
    "an Arrow file": (".arrow .feather", (b"ARROW1\x00",)),
    "a document": (".pdf .docx .rtf", (b"%PDF-", b"{\\rtf")),
}
FOREIGN_EXTENSIONS = {
    extension: what
    for what, (extensions, _) in _FOREIGN_FORMATS.items()
    for extension in extensions.split()
}
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-32")
_WESTERN = ("cp1252",)
_OTHER_SCRIPTS = ("cp1251", "gb18030", "cp949", "cp932")


def foreign(what: str) -> Unreadable:
    advice = "Send text files (.tsv, .csv, .txt, .jsonl or .json), loose or in one zip."
    return Unreadable("unreadable_file", f"This is {what}. {advice}")


def as_utf8(data: bytes, extension: str, words: Sequence[str], findings: Findings) -> bytes:
    """`words` are likely to be in the text."""
    for what, (extensions, marks) in _FOREIGN_FORMATS.items():
        if data.startswith(marks) or extension in extensions.split():
            raise foreign(what)
    if not data.isascii():
        pages = _code_pages(data, words)
        found = chardet.detect(
            data,
            max_bytes=len(data),
            include_encodings=_UNICODE + pages,
            no_match_encoding=pages[0],
        )
        # chardet has no verdict on a text with control characters, as a model may write them.
        encoding = found["encoding"] or "utf-8"
        try:
            text = data.decode(encoding)
            data = data if encoding == "utf-8" else text.encode()
            del text
        except UnicodeError:
            message = "The text is damaged, or in an unknown encoding. Save it as UTF-8."
            raise Unreadable("unreadable_file", message) from None
        if not encoding.lower().startswith("utf"):
            message = f"This is not UTF-8, so it was read as {encoding}."
            findings.warnings.add("encoding_assumed", None, message)
    if data.count(0, 0, 4096) > max(2, min(len(data), 4096) // 8):
        raise foreign("binary data, or UTF-16 without a byte-order mark")
    return data


def _code_pages(data: bytes, words: Sequence[str]) -> tuple[str, ...]:
    """On a few short words chardet's choice is near chance, so the task narrows it down."""
    start, every = data[:100_000], _WESTERN + _OTHER_SCRIPTS
    telling = [word for word in words if not word.isascii()][:20]
    fitting = tuple(
        page for page in every if any(w.encode(page, "namereplace") in start for w in telling)
    )
    # Western words have an accent or two, and chardet takes one in ten such files for Cyrillic.
    return fitting or (every if re.search(rb"[\x80-\xff]{3}", start) else _WESTERN)
