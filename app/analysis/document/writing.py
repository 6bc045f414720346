"""A report's chapters as files: each table as LaTeX and CSV, each figure as SVG and PDF."""

import base64
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial
from itertools import accumulate, compress, groupby
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ...core.settings import bundled
from ...core.table_writing import (
    LATEX_PACKAGES,
    LATEX_ROWS_ON_A_PAGE,
    csv_line,
    latex_line,
    latex_table,
    latex_text,
)
from ...core.text import shortened
from .figures import rendered
from .model import Cell, Chapter, Chart, Link, Table

_LONGEST_NAME, _LONGEST_PROSE = 50, 300
_CHARACTERS_IN_A_COLUMN = 68  # more would be set too small to read
_CHARACTERS_IN_A_LINE_OF_PROSE, _COLUMNS_ON_A_PAGE = 36, 13

_templates = Environment(
    loader=FileSystemLoader(bundled("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.tests.update(link=lambda x: isinstance(x, Link), table=lambda x: isinstance(x, Table))


def exhibit_files(chapters: Sequence[Chapter]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for chapter in chapters:
        for each in (each for section in chapter.sections for each in section.exhibits):
            own = rendered(each.draw) if isinstance(each, Chart) else {"tex": _latex(each).encode()}
            if each.rows:
                lines = (csv_line(map(_plain, row)) for row in (each.headers, *each.rows))
                # Without the mark, Excel reads the file in the computer's code page.
                own["csv"] = "".join(lines).encode("utf-8-sig")
            files |= {f"{chapter.prefix}{each.name}.{ending}": own[ending] for ending in own}
    return files


def body_html(folder: str, **report: Any) -> str:
    """Return the report for a site's page, with its files at this address."""
    template = _templates.get_template("report/body.html")
    return template.render(folder=folder, image=lambda name: folder + name, **report)


def page_html(files: dict[str, bytes], **report: Any) -> str:
    """Return the report as a page that needs no other file to be read."""
    sheets = (bundled("static") / name for name in ("base.css", "tables.css", "report.css"))
    style = Markup("".join(each.read_text("utf-8") for each in sheets))
    template = _templates.get_template("report/page.html")
    return template.render(folder="", image=partial(_embedded, files), style=style, **report)


def _embedded(files: dict[str, bytes], name: str) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(files[name]).decode()}"


def _plain(cell: Cell) -> Cell:
    return cell.text if isinstance(cell, Link) else cell


def _latex(table: Table) -> str:
    return LATEX_PACKAGES + "\\clearpage\n".join(_latex_pages(table))


def _latex_pages(table: Table) -> Iterator[str]:
    """Yield tables that each fit a page. All of them repeat the first column."""
    is_prose = [header in table.prose for header in table.headers]
    rows = [list(map(_latex_cell, row, is_prose)) for row in table.shown_rows]
    kinds = [
        "p{6cm}" if x else "r" if y else "l"
        for x, y in zip(is_prose, table.is_numeric, strict=True)
    ]
    longest = (max(map(len, compress(row, is_prose)), default=0) for row in rows)
    ends = accumulate(each // _CHARACTERS_IN_A_LINE_OF_PROSE + 1 for each in longest)
    pages = [(each - 1) // LATEX_ROWS_ON_A_PAGE for each in ends]
    caption = latex_text(table.shown_caption)
    for left in range(1, max(len(kinds), 2), _COLUMNS_ON_A_PAGE):
        columns = [0, *range(len(kinds))[left : left + _COLUMNS_ON_A_PAGE]]
        widths = (max(len(row[at]) for row in (table.headers, *rows)) + 2 for at in columns)
        is_wide = sum(widths) > _CHARACTERS_IN_A_COLUMN
        headers = [[latex_text(table.headers[at])] for at in columns]
        for _, group in groupby(range(len(rows)), pages.__getitem__):
            top = (places := list(group))[0]
            lines = (
                "\\midrule\n" * (at > top and at in table.lines_above)
                + latex_line(rows[at][column] for column in columns)
                for at in places
            )
            words = caption + " Continued." * (top > 0 or left > 1)
            alignment = "".join(kinds[at] for at in columns)
            yield latex_table(alignment, headers, lines, words, is_wide=is_wide)


def _latex_cell(cell: Cell, is_prose: bool) -> str:
    if isinstance(cell, int | Decimal):
        return str(cell).replace("-", "$-$")
    if cell is None:
        return "--"
    is_address = isinstance(cell, Link) and cell.text == cell.url
    return latex_text(
        shortened(str(cell), _LONGEST_PROSE if is_prose or is_address else _LONGEST_NAME)
    )
