"""Whole files, which an organiser's program scores. Its one row holds all of them."""

from collections.abc import Callable
from typing import ClassVar, Literal

from ...core.errors import Refusal
from ...core.file_trees import as_one_answer
from ...core.rows import Answers, Positions, Rows
from ..contract import Description, Task
from ..keys import Conventions
from ..metric import UNSCALED_DECIMALS, Metric
from ..own_scorers import of_scorer
from ..parser import Parser
from ..tally import Tally

_KEYS_OF_ROWS = ("id_column", "label_column", "ids_from", "tags", "text_columns")


class Program(Task):
    built_in_metrics: ClassVar[dict[str, Metric]] = {}
    scoring_keys: ClassVar = Task.scoring_keys | {"lower_is_better"}

    conventions: ClassVar = Conventions(takes_whole_files=True)

    kind: Literal["program"]
    lower_is_better: tuple[str, ...] = ()

    def check(self) -> None:
        if not self.program:
            raise ValueError('needs its folder, as in program = "scoring_program"')
        super().check()
        if others := [name for name in self.lower_is_better if name not in self.metrics]:
            raise ValueError(f'lower_is_better has "{others[0]}", which is not one of the metrics')
        if keys := [key for key in _KEYS_OF_ROWS if getattr(self, key)]:
            raise ValueError(f"{keys[0]} is for rows, and a program takes whole files. Remove it")

    def metric(self, name: str) -> Metric:
        decimals = UNSCALED_DECIMALS if self.decimals is None else 0
        is_higher = name not in self.lower_is_better
        return of_scorer(self, Metric(name, name, float, is_higher, 1, fewest_decimals=decimals))

    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        raise self._has_no_rows()

    def scorer(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        raise self._has_no_rows()

    def sample(self, rows: Rows) -> Answers:
        return as_one_answer({})

    def describe(self) -> Description:
        return Description("Files for the organisers' scoring program, as their pages describe")

    def _has_no_rows(self) -> Refusal:
        return Refusal(f"This needs rows, and the program of {self.name} scores whole files.")
