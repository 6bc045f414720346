"""BibTeX for a benchmark's datasets, and for a public entry."""

import re

from ...core.table_writing import latex_text
from ...spec.benchmark import BenchmarkSpec
from ..views import Entry


def benchmark_bibtex(spec: BenchmarkSpec) -> str:
    """Return each citation once, since tasks share some and BibTeX refuses a repeated entry."""
    entries = (entry.strip() for text in spec.citations for entry in re.split(r"(?m)^(?=@)", text))
    return "".join(f"{entry}\n\n" for entry in dict.fromkeys(entries) if entry)


def entry_bibtex(entry: Entry, spec: BenchmarkSpec) -> str | None:
    """Return the entry's BibTeX, or None unless everyone can see the entry.

    It has no score, which a label fix could change.
    """
    is_public = entry.visibility == "public" and not entry.hidden and spec.listing != "draft"
    if not (is_public and entry.name and entry.submitted_at):
        return None
    fields = {
        "title": f"{{{_text(entry.name)}}}",
        "author": f"{{{_text('Anonymous' if entry.anonymous else entry.team or '')}}}",
        "year": entry.submitted_at.year,
        "howpublished": f"Entry on the {{{_text(spec.title)}}} leaderboard",
        "url": entry.page_url,
        "note": f"Submitted on {entry.submitted_at:%Y-%m-%d}",
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items())
    return f"@misc{{{spec.slug}-{entry.id},\n{lines}}}\n"


def _text(text: str) -> str:
    """Escape text for BibTeX, which counts a brace even after a backslash."""
    escaped = {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}
    return "".join(escaped.get(character) or latex_text(character) for character in text)
