"""The small CSV files that an admin makes in a spreadsheet: rosters and reported results."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..errors import InvalidFiles, Problem
from ..formats.cells import column_key
from ..formats.decoding import find_encoding, text_blocks
from ..formats.downloads import cannot_read
from ..formats.files import NamedFile, in_memory
from ..formats.findings import Unreadable
from ..text import clean

_DELIMITERS = ",;\t"

Sheet = list[tuple[int, dict[str, str]]]
"""Each row's line, and its cells by column. A column that the file lacks is empty."""


def read_sheet(path: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str]) -> Sheet:
    """`columns` gives the other headers that each column may have."""
    names = {column_key(each): name for name, others in columns.items() for each in (name, *others)}
    text = _text_of(path)
    for delimiter in _DELIMITERS:
        rows = _rows(path, text, delimiter)
        for start, (line, cells) in enumerate(rows):
            header = [names.get(column_key(cell)) for cell in cells]
            if set(required) <= set(header):
                if twice := [name for name in columns if header.count(name) > 1]:
                    raise _problem(path, line, f'Two columns could be "{twice[0]}". Keep one.')
                return _records(path, rows[start + 1 :], header, columns)
    wanted = ", ".join(name if name in required else f"{name} (optional)" for name in columns)
    raise _problem(path, None, f"No header row was found. The columns are: {wanted}.")


def _records(
    path: Path,
    rows: list[tuple[int, list[str]]],
    header: list[str | None],
    columns: Mapping[str, Sequence[str]],
) -> Sheet:
    if not rows:
        raise _problem(path, None, "There are no rows below the header.")
    sheet = []
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise _problem(path, line, "This row has more cells than the header. Quote any commas.")
        named = {name: cell for name, cell in zip(header, cells, strict=False) if name}
        sheet.append((line, dict.fromkeys(columns, "") | named))
    return sheet


def _rows(path: Path, text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [_tidy(cell) for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise _problem(path, reader.line_num, f"This is not CSV: {error}.") from None
    return [(line, cells) for line, cells in rows if any(cells)]


def _tidy(cell: str) -> str:
    """A no-break space would make two names of one."""
    return " ".join(clean(cell).split())


def _text_of(path: Path) -> str:
    try:
        source = in_memory(NamedFile(path.name, path.read_bytes()))
        return "".join(text_blocks(source, find_encoding(source)))
    except OSError as error:
        raise cannot_read(path, error) from None
    except Unreadable:
        raise _problem(path, None, "This is not a text file. Save it as CSV, in UTF-8.") from None


def _problem(path: Path, line: int | None, message: str) -> InvalidFiles:
    return InvalidFiles([Problem("unreadable_file", str(path), line, message)])
