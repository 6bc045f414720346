"""Tables as CSV and as LaTeX, in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime

from pydantic_core import to_json

LATEX_PACKAGES = "% Needs \\usepackage{booktabs,graphicx}\n"
LATEX_ROWS_ON_A_PAGE = 40
"""A longer table is several, since LaTeX drops the rows that pass a page's end."""

# Where lists are parted by semicolons, a spreadsheet starts a cell after each, quoted or not.
_FORMULA_START = re.compile(r"""\A(?= *[\t\r])|(?:\A|(?<=[;\t\r\n]))(?=[ "]*[-=+@＝＋－＠])""")
_FORMULA_SIGN = re.compile("[-=+@＝＋－＠\t\r]")
_NEEDS_QUOTES = re.compile('[",\r\n]')
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "\n": " ",
    }
)


def csv_line(values: Iterable[object]) -> str:
    return (csv_cells(values) or '""') + "\r\n"


def csv_cells(values: Iterable[object]) -> str:
    return ",".join(["" if value is None else _csv_cell(value) for value in values])


def csv_numbers(rows: Sequence[Sequence[float | None]]) -> list[str]:
    """Return each row's cells, several times as fast as `csv_cells` would. NaN is left empty."""
    return to_json(rows, inf_nan_mode="null").decode()[2:-2].replace("null", "").split("],[")


def without_formulas(text: str) -> str:
    # Few texts have any of these characters, and looking for them is quick.
    return _FORMULA_START.sub("'", text) if _FORMULA_SIGN.search(text) else text


def with_formulas(text: str) -> str:
    """Undo `without_formulas`."""
    return re.sub(r"""(?:\A|(?<=[;\t\r\n]))'(?=[ "]*[-=+@＝＋－＠])""", "", text)


def _csv_cell(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, datetime):
        return f"{value.isoformat()[:19]}Z"
    text = without_formulas(value) if isinstance(value, str) else str(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def latex_text(text: str) -> str:
    return text.translate(_ESCAPES)


def latex_number(value: float, decimals: int) -> str:
    return f"{round(value, decimals) + 0.0:.{decimals}f}".replace("-", "$-$")


def latex_line(cells: Iterable[str]) -> str:
    line = " & ".join(cells) + r" \\"
    # The line before would take either for an option of its own end.
    return "{}" + line if line.startswith(("[", "*")) else line


def latex_table(
    alignment: str,
    headers: Sequence[Sequence[str]],
    lines: Iterable[str],
    caption: str,
    *,
    is_wide: bool = True,
) -> str:
    """Return a LaTeX table. `headers` has each column's lines of header.

    `alignment` is that of the first columns, which hold names. The others are centred.
    """
    environment = "{table*}" if is_wide else "{table}"
    parts = [
        rf"\begin{environment}",
        r"\centering",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment.ljust(len(headers), 'c')}}}",
        r"\toprule",
        *map(latex_line, zip(*headers, strict=True)),
        r"\midrule",
        *lines,
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\caption{{{caption}}}",
        rf"\end{environment}",
    ]
    return "\n".join(parts) + "\n"
