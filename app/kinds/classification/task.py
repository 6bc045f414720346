"""One class for each row."""

from collections.abc import Callable
from functools import cache, partial
from itertools import takewhile
from operator import attrgetter
from typing import Any, ClassVar, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...core.cells import Cells
from ...core.findings import Findings
from ...core.rows import Answers, Ids, Positions, Rows, as_numpy, placed
from ..classes.keys import ClassKeys
from ..classes.metrics import CLASS_METRICS
from ..classes.names import UNKNOWN, ClassNames
from ..classes.parsing import OneClass
from ..classes.task import TaskWithClasses
from ..contract import Description, Task
from ..keys import Conventions
from ..lists import with_tuples
from ..metric import Metric, by_name
from ..parser import Parser
from ..replies.extracting import ChoiceFinder, Found, matches_in, without_thoughts
from ..replies.keys import REPLY_KEYS, Pattern, ReplyKeys
from ..replies.parsing import Replies
from ..replies.samples import SAMPLE_METRICS, SampledRows, flattened
from ..tally import Tally
from ..text.parsing import texts_in


class Classification(ReplyKeys, TaskWithClasses):
    """A task with one class for each row.

    A prediction is a class's index or, with `extract` or `samples`, what the model wrote.
    """

    built_in_metrics: ClassVar = {
        **CLASS_METRICS,
        **by_name(Metric("gender_parity", "Gender parity", attrgetter("units_unanimous"))),
        **SAMPLE_METRICS,
    }
    conventions: ClassVar = Conventions(
        unit="pair", needs_whole_units=True, stored_keys=("classes",)
    )

    kind: Literal["classification"]
    pairs: bool = False
    """Ids 2k and 2k+1 belong together."""
    extract: Literal["choice"] | Pattern | None = None

    @property
    def scoring_keys(self) -> frozenset[str]:  # type: ignore[override]
        # Stored replies are searched for the spellings again at each scoring.
        searched = {"spellings"} if self.extract else set()
        return TaskWithClasses.scoring_keys | {"pairs", *REPLY_KEYS, *searched}

    def check(self) -> None:
        super().check()
        if "gender_parity" in self.metrics and not self.pairs:
            raise ValueError("gender_parity needs pairs = true")
        if self.pairs and self.is_sampled:
            raise ValueError("pairs take one answer for each row. Remove samples")
        if self.extract and "kappa_quadratic" in self.metrics:
            raise ValueError("kappa_quadratic has no place for a text without an answer")
        if len(self.candidate_columns) not in (0, len(self.classes)):
            raise ValueError("candidate_columns must name one column for each class")

    def units(self, rows: Rows) -> Ids | None:
        return rows.ids // 2 if self.pairs and rows.ids.dtype != object else None

    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        names = OneClass(self, self.order(label_order), for_labels=for_labels)
        if for_labels or not (self.extract or self.answers_per_row > 1):
            return names
        return Replies(self, partial(self._replies, names))

    def _replies(
        self, names: ClassNames, cells: Cells, lines: Positions, findings: Findings
    ) -> Answers:
        """Return the texts. A bare answer becomes its class's name, since it may be a number."""
        if not self.extract or all(each.startswith("LABEL_") for each in cells.sample):
            return pa.array(self.classes).take(np.maximum(names.parse(cells, lines, findings), 0))
        texts = texts_in(cells, lines, findings)
        short = np.flatnonzero(names.may_be_names(texts))
        places = np.array(list(map(names.index, as_numpy(texts.take(short)))), np.intp)
        bare = pa.array(self.classes).take(places[places != UNKNOWN])
        return placed(bare, short[places != UNKNOWN], texts) if len(bare) else texts

    def answers_in(self, texts: list[str]) -> list[Found]:
        texts = [without_thoughts(text).strip() for text in texts]
        names = ClassNames(self.name, self.classes, self.spellings, {}, None)
        if isinstance(self.extract, Pattern):
            matches = zip(matches_in(self.extract.pattern, texts), texts, strict=True)
            found = [(each or [text], False) for each, text in matches]
        else:
            spellings = [each for own in self.spellings.values() for each in own]
            found = list(map(ChoiceFinder([*self.classes, *spellings], names.is_valid).find, texts))

        @cache
        def classes_of(found: tuple[str, ...], usually_last: bool) -> Found:
            # A match that is no class is no answer, and no later one stands in for it.
            places = map(names.index, self._counted_first(list(found), usually_last=usually_last))
            return [self.classes[at] for at in takewhile(UNKNOWN.__ne__, places)]

        return [classes_of(tuple(each), is_last) for each, is_last in found]

    def _one_of_each(self, replies: Answers) -> Answers:
        if pa.types.is_integer(replies.type):
            return replies
        texts = as_numpy(replies).tolist()
        found = self.answers_in(texts) if self.extract else ([text] for text in texts)
        place = {name: at for at, name in enumerate(self.classes)}
        return pa.array([place.get(each[0]) if each else None for each in found], pa.int16())

    def scorer(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        count, none = self.answers_per_row, len(self.classes)
        gold = flattened(gold, count)
        units = np.arange(len(gold)) // count if self.is_sampled else unit_of_row
        # No answer is one more class, which no label has and no average counts.
        wider = {
            "classes": (*self.classes, ""),
            "scored_classes": self.scored_classes or self.classes,
        }
        usual = super().scorer(gold, units)
        with_none = TaskWithClasses.scorer(self.model_copy(update=wider), gold, units)

        def tally(predicted: Answers) -> Tally:
            flat = flattened(predicted, count)
            pooled = with_none(flat.fill_null(none)) if flat.null_count else usual(flat)
            if not self.is_sampled:
                return pooled
            is_right = as_numpy(flat.fill_null(none)) == as_numpy(gold)
            return SampledRows(is_right, count, flat.to_pylist).tally(pooled.evidence, none)

        return tally

    def to_python(self, answers: Answers) -> NDArray[Any]:
        if pa.types.is_list(answers.type):
            return with_tuples(self._by_row(pa.array(self.to_python(answers.flatten()))))
        places = answers.fill_null(len(self.classes)) if answers.null_count else answers
        return np.asarray(np.array([*self.classes, ""])[as_numpy(places)])

    def describe(self) -> Description:
        rule = (
            f'the class after the {self.take or "first"} "answer is" or "Answer:"; else the '
            f"{self.take or 'last'} class in \\boxed{{…}}; else a class with which the text "
            f"starts; else the {self.take or 'last'} class in brackets"
        )
        return Description("", self.classes, (*self._reply_notes(rule), *self.class_notes))

    def convert(self, answers: Answers, old: Task) -> Answers | None:
        if not isinstance(old, Classification) or old.pairs != self.pairs:
            return None
        is_index = pa.types.is_integer(answers.type)
        return super().convert(answers, old) if is_index else ClassKeys.convert(self, answers, old)
