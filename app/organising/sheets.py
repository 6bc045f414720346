"""The small tables that an admin makes in a spreadsheet: rosters and reported results."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..core.errors import InvalidFiles, Problem
from ..core.findings import Findings, Unreadable
from ..core.text import clean, column_key
from ..reading.archives import Unpacker
from ..reading.expectation import Expectation
from ..reading.formats.any_file import read_table
from ..reading.sources import on_disk


class Sheet(NamedTuple):
    file: str
    rows: list[tuple[int, dict[str, str]]]
    """Each row's line, and its cells by column. A column that the file lacks is empty."""
    warnings: list[Problem]


def read_sheet(
    path: Path,
    columns: Mapping[str, Sequence[str]],
    required: Sequence[str],
    verbatim: Sequence[str] = (),
) -> Sheet:
    """Read a table's rows by these columns.

    `columns` gives the other headers that each may have. `verbatim` ones keep their lines.
    """
    names = {column_key(each): name for name, others in columns.items() for each in (name, *others)}
    findings = Findings(str(path))
    with findings.recording():
        table = read_table(
            Unpacker().gunzipped(on_disk(path, path.name)), Expectation(names), findings
        )
        header = [names.get(column_key(name)) for name in table.names]
        # A column of the very name outranks one that has another name for it.
        exact = {column_key(name) for name in table.names} & set(map(column_key, columns))
        header = [
            None if own and column_key(own) in exact - {column_key(name)} else own
            for name, own in zip(table.names, header, strict=True)
        ]
        if not set(required) <= set(header):
            wanted = ", ".join(
                name if name in required else f"{name} (optional)" for name in columns
            )
            raise Unreadable(
                "unreadable_file", f"No header row was found. The columns are: {wanted}."
            )
        if twice := [name for name in columns if header.count(name) > 1]:
            message = f'Two columns could be "{twice[0]}". Keep one.'
            raise Unreadable("unreadable_file", message, table.header_line or None)
    if findings.refused:
        raise InvalidFiles(findings.problems.summary())
    if findings.encoding:
        message = f"This is not UTF-8, so it was read as {findings.encoding}. Check the names."
        findings.warnings.add("not_utf8", None, message)
    cells = {name: own.strings() for name, own in zip(header, table.columns, strict=True) if name}
    for name in cells.keys() - verbatim:  # A no-break space would make two names of one.
        cells[name] = [" ".join(clean(cell).split()) for cell in cells[name]]
    rows = [
        (line, {name: cells[name][row] if name in cells else "" for name in columns})
        for row, line in enumerate(table.lines.tolist())
    ]
    return Sheet(str(path), rows, findings.warnings.summary())
