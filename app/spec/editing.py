"""Changes keys of a benchmark file, and leaves its comments and its layout alone."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

import tomlkit
from tomlkit.items import AoT, Item, Table

_ABOVE_SCORERS = "\n# Goldboard writes the rest: the versions of the scorers that are in force.\n"


def with_value(source: str, path: Sequence[str | int], value: Any) -> str:
    """Return the file with the key at `path` set to the value. None removes the key."""
    document = tomlkit.parse(source)
    table: Any = document
    *parents, key = path
    for name in parents:
        if isinstance(name, str) and name not in table:
            return source if value is None else _added(document, table, name, {key: value})
        table = table[name]
    if key not in table:
        return source if value is None else _added(document, table, str(key), value)
    if value is not None:
        table[key] = _item(value)
        return document.as_string()
    body = _body(table)
    at = next((at for at, (name, _) in enumerate(body) if name and name.key == key), None)
    if at is not None and (comment := body[at][1].trivia.comment):
        body[at] = None, tomlkit.comment(f"{key}: {comment.lstrip('# ')}")
    else:
        del table[key]
    return document.as_string()


def with_section(source: str, name: str, keys: Mapping[str, Any]) -> str:
    """Return the file with one more [[name]], after the others."""
    document = tomlkit.parse(source)
    section = {key: _item(value) for key, value in keys.items()}
    if name not in document:
        return f"{source.rstrip()}\n\n{tomlkit.dumps({name: [section]})}"
    sections: Any = document[name]
    sections.append(section)
    if isinstance(sections, AoT) and len(sections) > 1:
        sections[-1].trivia.indent = "\n"
        sections[-1].value.body.extend(_take_last_comments(sections[-2]))
    return document.as_string()


def without_section(source: str, name: str, position: int) -> str:
    document = tomlkit.parse(source)
    sections: Any = document[name]
    below = "".join(item.as_string() for _, item in _take_last_comments(sections[position]))
    del sections[position]
    if not sections:
        del document[name]
    if "#" not in below:
        return document.as_string()
    if position < len(sections):
        sections[position].trivia.indent = below.lstrip("\n")
        return document.as_string()
    return document.as_string() + below


def _added(document: tomlkit.TOMLDocument, table: Any, key: str, value: Any) -> str:
    """Add a key after the table's last, and return the file.

    The comments below the last key are about the next section.
    """
    body = _body(table)
    plain = [
        at for at, (name, item) in enumerate(body) if name and not isinstance(item, Table | AoT)
    ]
    if isinstance(value, dict):
        below = _take_last_comments(table)
        table[key] = value
        _body(table[key]).extend(below)
    elif plain:
        body[plain[-1]][1].trivia.trail = "\n"
        body.insert(plain[-1] + 1, (tomlkit.key(key), _item(value)))
    else:
        table[key] = _item(value)
    return document.as_string()


def _body(table: Any) -> list[Any]:
    """Return the table's lines. An inline or a scattered table has none of its own."""
    if isinstance(table, tomlkit.TOMLDocument):
        return table.body
    return table.value.body if isinstance(table, Table) else []


def _take_last_comments(table: Any) -> list[Any]:
    body = _body(table)
    if body and isinstance(body[-1][1], Table):
        return _take_last_comments(body[-1][1])
    count = len(list(takewhile(lambda line: line[0] is None, reversed(body))))
    taken, body[len(body) - count :] = body[len(body) - count :], []
    return taken


def _item(value: Any) -> Item:
    if isinstance(value, str) and "\n" in value:
        # As it was typed where it can be, so that formulas keep their single backslashes.
        is_literal = "\\" in value and not re.search(r"'''|'$|[\x00-\x08\x0b-\x1f\x7f]", value)
        quotes = "'''" if is_literal else '"""'
        inner = value if is_literal else "\n".join(map(_escaped, value.split("\n")))
        return tomlkit.value(f"{quotes}\n{inner}{quotes}")
    if isinstance(value, dict):  # a table of its own would take in the keys that follow it
        (inline := tomlkit.inline_table()).update({key: _item(x) for key, x in value.items()})
        return inline
    item: Item = tomlkit.item(list(value) if isinstance(value, tuple) else value)
    return item


def _escaped(line: str) -> str:
    return tomlkit.string(line).as_string()[1:-1]


def with_scorers(source: str, scorers: Mapping[str, Mapping[str, Any]]) -> str:
    """Return the file with this [scorers] table at its end, in place of any other."""
    if tomllib.loads(source).get("scorers", {}) == scorers:
        return source
    document = tomlkit.parse(source.replace(_ABOVE_SCORERS, ""))
    document.pop("scorers", None)
    table = _ABOVE_SCORERS + tomlkit.dumps({"scorers": scorers}) if scorers else ""
    return f"{document.as_string().rstrip()}\n{table}"
