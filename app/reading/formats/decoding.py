"""From bytes to UTF-8, and the files that are no text at all."""

import codecs

import chardet

from ...core.findings import Findings, Unreadable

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
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_CODE_PAGES = [*(f"cp{page}" for page in (874, 932, 949, *range(1250, 1259))), "gb18030", "big5"]


def foreign(what: str) -> Unreadable:
    advice = "Send text files (.tsv, .csv, .txt, .jsonl or .json), loose or in one zip."
    return Unreadable("unreadable_file", f"This is {what}. {advice}")


def as_utf8(data: bytes, extension: str, findings: Findings, *, may_detect: bool = True) -> bytes:
    """Decode UTF-8, or UTF-16 with its mark. With `may_detect`, chardet names any other."""
    for what, (extensions, marks) in _FOREIGN_FORMATS.items():
        if data.startswith(marks) or extension in extensions.split():
            raise foreign(what)
    is_utf16 = data.startswith(_UTF16_MARKS) and data[2:4] != bytes(2)  # or else it is UTF-32
    if not is_utf16 and data.count(0, 0, 4096) > max(2, min(len(data), 4096) // 8):
        raise foreign("binary data, UTF-32, or UTF-16 without a byte-order mark")
    if not data.isascii():
        try:
            text = data.decode("utf-16" if is_utf16 else "utf-8")
            return text.encode() if is_utf16 else data.removeprefix(codecs.BOM_UTF8)
        except UnicodeError:
            if not may_detect:
                message = "This is not UTF-8, and its texts could be misread. Save it as UTF-8."
                raise Unreadable("unreadable_file", message) from None
            findings.encoding = chardet.detect(data, include_encodings=_CODE_PAGES)["encoding"]
            data = data.decode(findings.encoding or "utf-8", errors="replace").encode()
    return data
