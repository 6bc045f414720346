"""Whether a data file for entrants holds hidden labels, as far as that can be told."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from ...core.file_trees import Files
from ...core.rows import Labels
from ...core.table import Column, Table
from ...core.text import file_label, quoted
from ...kinds.contract import Task
from .budget import COST_OF_A_STEP, Budget, Metered
from .copies import find_copy
from .evidence import Suspect
from .gold import Gold
from .members import excerpts
from .rows import Pairer
from .tables import TableReader


class Leak(NamedTuple):
    position: int
    """In `hidden`."""
    where: str
    """For a message: the file and maybe its column, and never a label."""


def find_leak(
    name: str, file: BinaryIO, hidden: Sequence[tuple[Task, Labels | Files]]
) -> Leak | None:
    """Find the first leak. Only a failure to read `file` raises, since that proves nothing."""
    rows = {at: (task, x) for at, (task, x) in enumerate(hidden) if isinstance(x, Labels)}
    file.seek(0)
    upload = Metered(file, budget := Budget(), is_packed=False)
    whole = [{} if isinstance(each, Labels) else each for _, each in hidden]
    if copy := find_copy(name, upload, budget, whole):
        return Leak(copy[0], file_label(copy[1]))
    if upload.failure:
        raise upload.failure
    leak = _among_rows(name, file, list(rows.values())) if rows else None
    return leak and leak._replace(position=list(rows)[leak.position])


def _among_rows(name: str, file: BinaryIO, hidden: Sequence[tuple[Task, Labels]]) -> Leak | None:
    golds, reader, budget = [Gold(*each) for each in hidden], TableReader(hidden), Budget()
    file.seek(0)
    upload = Metered(file, budget, is_packed=False)
    for member, text in excerpts(name, upload, budget):
        with suppress(Exception):  # the budget is spent, or this text is no table at all
            for table, positions in reader.tables(text, member):
                pairer = Pairer(table, member, budget)
                for at in positions:
                    if (column := _leaking_column(pairer, golds[at], budget)) is not None:
                        return Leak(at, _where(member, table, column, golds[at]))
    if upload.failure:
        raise upload.failure
    return None


def _leaking_column(pairer: Pairer, gold: Gold, budget: Budget) -> Column | None:
    budget.spend(4 * COST_OF_A_STEP)
    pairings = list(pairer.pairings(gold)) if pairer.suspects else []
    for column in pairer.suspects:
        suspect = Suspect(gold, column, budget)
        with suppress(ValueError, LookupError, TypeError, RecursionError):  # of odd cells
            own = (each for each in pairings if each.ids is not column)
            if any(map(suspect.agrees, own)) or any(map(suspect.has_the_texts, pairer.parts)):
                return column.name
    return None


def _where(member: str, table: Table, column: Column, gold: Gold) -> str:
    """Name the place of a leak, without a header or a key that may be a label."""
    is_name = isinstance(column, str) and re.fullmatch(r"[\w .-]{1,40}", column)
    if not is_name or len(table.names) == 1 or gold.could_be_label(str(column)):
        return file_label(member)
    return f"the column {quoted(column)} of {file_label(member)}"
