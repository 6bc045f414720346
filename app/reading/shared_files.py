"""One file for several tasks, each of which has the column that its `label_column` names."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from ..core.findings import Findings, Unreadable
from ..core.settings import Limits
from ..core.table import Column
from ..core.text import column_key
from ..kinds.column_names import LABEL_KEYS, USUAL_ID_KEYS, names_a_models_work
from ..kinds.keys import TaskConfig
from .expectation import Expectation
from .formats.any_file import table_of
from .formats.records import table_in_memory
from .naming import Match, NameMatch, TaskNames
from .sniffing import start_of
from .sources import Source


class FileMatcher:
    """A matcher that ties a file to tasks by its name, or by its columns."""

    def __init__(self, tasks: Sequence[TaskConfig], limits: Limits | None = None) -> None:
        self._names, self._limits = TaskNames(tasks), limits
        named = [(column_key(x.label_column), x) for x in tasks if isinstance(x.label_column, str)]
        uses = Counter(key for key, _ in named)
        self._by_column = {key: task for key, task in named if uses[key] == 1}
        self.columns = [task.label_column for task in self._by_column.values()]

    def matches(self, source: Source) -> Sequence[tuple[Match | None, Source]]:
        """Return each match, with the file as that task must read it."""
        by_name = self._names.match(source.path)
        own = self._task_columns(source)
        if len(own) < 2 and (by_name or not own or own[0] in LABEL_KEYS):
            return [(by_name, source)]
        found = []
        for key in own:
            task = self._by_column[key]
            fit = by_name.name_match if by_name and task in by_name.tasks else NameMatch.ANY
            others = tuple(each for each in own if each != key)
            found.append((Match(fit, [task]), source._replace(other_columns=others)))
        return found

    def _task_columns(self, source: Source) -> list[str]:
        if len(self._by_column) < 2 or not source.may_hold_data(in_any_layout=False):
            return []
        header = {column_key(name): name for name in self._header(source)}
        # Beside a column such as toxic_pred, the one named toxic may well be the gold.
        if any(names_a_models_work(header[key]) for key in header.keys() - self._by_column):
            return []
        return [key for key in header if key in self._by_column]

    def _header(self, source: Source) -> list[Column]:
        expected, findings = Expectation([*USUAL_ID_KEYS, *self._by_column]), Findings("")
        expected = expected.within(self._limits or source.limits)
        with suppress(Unreadable):
            if source.records is not None:
                return table_in_memory(source.records[:1], expected, findings).names
            return table_of(start_of(source)[1], source.extension, expected, findings).names
        return []
