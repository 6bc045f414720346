"""From bytes to text and numbered lines, a block at a time."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from .files import Source
from .findings import Unreadable, past_limit

WHAT_TO_SEND = "Send text files (.tsv, .csv, .txt, .jsonl or .json), loose or in one zip."

_FOREIGN_KINDS = {
    "a spreadsheet": (".xlsx .xls .xlsm .ods .numbers", (b"\xd0\xcf\x11\xe0",)),
    "an archive other than a zip": (
        ".rar .7z .tar .gz .tgz .bz2 .xz .zst",
        (b"Rar!\x1a", b"7z\xbc\xaf", b"\x1f\x8b", b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"),
    ),
    "a pickle": (".pkl .pickle .pt", (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")),
    "a NumPy file": (".npy .npz", (b"\x93NUMPY",)),
    "a Parquet or Arrow file": (".parquet .arrow .feather", (b"PAR1\x15", b"ARROW1\x00")),
    "a document": (".pdf .docx .rtf", (b"%PDF-", b"{\\rtf")),
    "a zip inside a zip": (".zip", (b"PK\x03\x04",)),
}
FOREIGN_EXTENSIONS = {
    extension: kind
    for kind, (extensions, _) in _FOREIGN_KINDS.items()
    for extension in extensions.split()
}
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
# Judging a file by its first rows should not cost a full block.
_FIRST_BLOCK_BYTES = 4096
_BLANK_LINE = re.compile(r"\n[\s,;]")
_CONTENT = re.compile(r"[^\s,;]")

Lines = tuple[Sequence[int], list[str]]


def foreign(kind: str) -> Unreadable:
    return Unreadable("unreadable_file", f"This is {kind}. {WHAT_TO_SEND}")


def find_encoding(source: Source) -> str:
    head = next(iter(source.chunks()), b"")
    for kind, (_, magic) in _FOREIGN_KINDS.items():
        if head.startswith(magic):
            raise foreign(kind)
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return encoding
    if source.extension in FOREIGN_EXTENSIONS:
        raise foreign(FOREIGN_EXTENSIONS[source.extension])
    if head.count(0, 0, _FIRST_BLOCK_BYTES) > max(2, min(len(head), _FIRST_BLOCK_BYTES) // 8):
        raise foreign("binary data, or UTF-16 without a byte-order mark")
    try:
        for _ in codecs.iterdecode(source.chunks(), "utf-8"):
            pass
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"


def text_blocks(source: Source, encoding: str) -> Iterator[str]:
    """The text in pieces, with every kind of line ending turned into a newline."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True)
    chunks = iter(source.chunks())
    first = next(chunks, b"")
    try:
        yield decoder.decode(first[:_FIRST_BLOCK_BYTES])
        yield decoder.decode(first[_FIRST_BLOCK_BYTES:])
        yield from map(decoder.decode, chunks)
        yield decoder.decode(b"", True)
    except UnicodeError:
        message = "The text is damaged, or in an unknown encoding. Save it as UTF-8."
        raise Unreadable("unreadable_file", message) from None


def line_blocks(blocks: Iterable[str], max_row_bytes: int) -> Iterator[Lines]:
    """Lines with their numbers. Those with nothing but spaces and delimiters are left out."""
    number = 1
    unfinished: list[str] = []
    unfinished_length = 0
    for block in blocks:
        finished, newline, rest = block.rpartition("\n")
        if newline:
            text = "".join([*unfinished, finished])
            unfinished, unfinished_length = [], 0
            yield from _split(text, number, max_row_bytes)
            number += text.count("\n") + 1
        unfinished.append(rest)
        unfinished_length += len(rest)
        if unfinished_length > max_row_bytes:
            raise row_too_long(number, max_row_bytes)
    yield from _split("".join(unfinished), number, max_row_bytes)


def is_too_long(row: str, max_row_bytes: int) -> bool:
    return len(row) * 4 > max_row_bytes and len(row.encode(errors="replace")) > max_row_bytes


def row_too_long(line: int, max_row_bytes: int) -> Unreadable:
    what = "This row is longer than {}. Write one example on each line"
    return Unreadable("too_large", past_limit(what, "max_row_bytes", max_row_bytes), line)


def _split(text: str, first_number: int, max_row_bytes: int) -> Iterator[Lines]:
    numbers: Sequence[int]
    if _CONTENT.match(text) and not _BLANK_LINE.search(text) and not text.endswith("\n"):
        lines = text.split("\n")
        numbers = range(first_number, first_number + len(lines))
    else:
        numbers, lines = _lines_with_content(text, first_number)
    if len(text) * 4 > max_row_bytes:
        for number, line in zip(numbers, lines, strict=True):
            if is_too_long(line, max_row_bytes):
                raise row_too_long(number, max_row_bytes)
    if lines:
        yield numbers, lines


def _lines_with_content(text: str, number: int) -> Lines:
    """Jumps from one such line to the next, so that blank lines cost no Python step."""
    numbers, lines = [], []
    text += "\n"
    end = 0
    while content := _CONTENT.search(text, end):
        start = text.rfind("\n", 0, content.start()) + 1
        number += text.count("\n", end, start)
        end = text.index("\n", start)
        numbers.append(number)
        lines.append(text[start:end])
    return numbers, lines
