"""An .xlsx file as the text that its program would save. It is measured before it is opened."""

import csv
import io
import warnings
import zipfile
from typing import Any

from ...core.findings import Unreadable, past_limit
from ..expectation import Expectation

_COST_OF_XML = 16  # times that of text, byte for byte
_MOST_COLUMNS = 100


def spreadsheet_as_tsv(data: bytes, expected: Expectation) -> bytes:
    import openpyxl  # slow to import

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_size(archive.infolist(), expected)
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = {sheet.title: _as_tsv(sheet, expected) for sheet in book.worksheets[:20]}
    except Unreadable:
        raise
    except Exception:  # openpyxl passes on whatever a damaged file makes its parsers raise
        message = "The spreadsheet is damaged or encrypted. Save it again, or as CSV."
        raise Unreadable("unreadable_file", message) from None
    filled = [text for text in sheets.values() if text.strip()]
    if len(filled) > 1:
        raise Unreadable("ambiguous_file", f"The spreadsheet has {len(filled)} sheets. Keep one.")
    return "".join(filled).encode()


def _check_size(parts: list[zipfile.ZipInfo], expected: Expectation) -> None:
    """Refuse a large spreadsheet. zipfile inflates no more than a deflated part claims."""
    is_unusual = any(part.compress_type > zipfile.ZIP_DEFLATED for part in parts)
    if is_unusual or _COST_OF_XML * sum(part.file_size for part in parts) > expected.max_bytes:
        what = f"A spreadsheet may unpack to a {_COST_OF_XML}th of {{}}. Save it as CSV"
        raise Unreadable("too_large", past_limit(what, "max_inflated_bytes", expected.max_bytes))


def _as_tsv(sheet: Any, expected: Expectation) -> str:
    sheet.reset_dimensions()  # the file may claim any
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        writer.writerow(row[:_MOST_COLUMNS] if any(cell is not None for cell in row) else ())
        if (
            number > expected.max_records + 2**20
            or text.tell() > expected.max_bytes // _COST_OF_XML
        ):
            raise expected.too_many_rows(number)
    return text.getvalue()


# It warns of the styles and extensions that it skips, which no cell's value depends on.
warnings.filterwarnings("ignore", module="openpyxl")
