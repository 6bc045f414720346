"""The keys that every task has, whatever its kind."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PositiveInt,
    ValidationInfo,
    model_validator,
)

STORED = {"stored": True}
"""The context in which a file is read back from the database. It was checked when it came in."""


def _task_name(name: str) -> str:
    if name.casefold() == "overall":
        raise ValueError('"overall" names the overall score. Choose another name')
    return unicodedata.normalize("NFC", name)


TaskName = Annotated[
    str, Field(pattern=r"^\w([\w .+-]*[\w+])?$", max_length=64), AfterValidator(_task_name)
]
Decimals = Annotated[int, Field(ge=0, le=6)]
WebAddress = Annotated[str, Field(pattern=r"^https?://[^\s]+$")]
Column = str | PositiveInt  # a header, or a position from 1


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    def check(self) -> None:
        """Raises ValueError where keys contradict each other."""

    @model_validator(mode="after")
    def _checked_unless_stored(self, info: ValidationInfo) -> Self:
        if info.context != STORED:
            self.check()
        return self


class Download(Section):
    """Where a task's files lie in the dataset's own download, and how they are laid out."""

    folder: str | None = None
    suffix: str = ""
    """What follows the split in a file's name: "_matched" for dev_matched.tsv."""
    label_column: Column | None = None
    ignore_columns: tuple[str, ...] = ()
    """Columns that look like the id or the label and are not."""
    other_text_columns: tuple[tuple[Column, ...], ...] = ()
    """What `text_columns` are called in the files that do not have them, each list in turn."""
    sparse_ids: tuple[str, ...] = ()
    """Splits that one source numbers from 0, and another with gaps, in the same order."""
    labels_url: WebAddress | None = None
    """Where the labels are published, if the dataset's download may come without them."""


class MarkedSpan(Section):
    """A part of a text that the task asks about, and the columns that say where it is."""

    text: Column
    start: str | None = None
    end: str | None = None
    word_index: str | None = None
    words: str | None = None

    def check(self) -> None:
        if self.columns not in ([self.start, self.end], [self.word_index, self.words]):
            raise ValueError("a marked span has start and end, or else word_index and words")

    @property
    def columns(self) -> list[str]:
        return list(filter(None, (self.start, self.end, self.word_index, self.words)))


class TaskKeys(Section):
    has_own_layout: ClassVar[bool] = False
    """If so, its files may end in anything, as in test.conll, ref.de and run.trec."""
    takes_several_label_files: ClassVar[bool] = False
    answers_are_sets: ClassVar[bool] = False

    name: TaskName
    kind: str
    metrics: Annotated[tuple[str, ...], Field(min_length=1)]
    ranked_by: Annotated[tuple[str, ...], Field(min_length=1)] | None = None
    weight: Annotated[float, Field(gt=0, le=10**9)] | None = None
    decimals: Decimals | None = None
    ids: Literal["column", "position"] = "column"
    id_column: Column | None = None
    label_column: Column | None = None
    ids_from: TaskName | None = None
    group: TaskName | None = None
    diagnostic: bool = False
    tags: tuple[str, ...] = ()
    slices_before_reveal: bool = False

    title: str = ""
    description: str = ""
    data_url: WebAddress | None = None
    citation: str = ""

    format: Literal["tsv", "jsonl"] = "tsv"
    """What Goldboard writes for this task. It reads every format."""
    file_names: tuple[str, ...] = ()
    sizes: dict[str, PositiveInt] = {}
    download: Download = Download()

    text_columns: tuple[Column, ...] = ()
    candidate_columns: tuple[str, ...] = ()
    """What a baseline ranks: one text for each class, as in COPA, or a text task's answers."""
    context_columns: tuple[str, ...] = ()
    """Further texts, which only `train` reads: whether COPA asks for a cause or an effect."""
    marked_spans: tuple[MarkedSpan, ...] = ()
    trained_on: TaskName | None = None

    def check(self) -> None:
        refuse_repeats("metric", self.metrics)
        refuse_repeats("ranked_by metric", self.ranking_metrics)
        if others := [name for name in self.ranking_metrics if name not in self.metrics]:
            raise ValueError(f'ranked_by has "{others[0]}". Add it to metrics too')
        for key in ("id_column", "ids_from"):
            if getattr(self, key) and self.ids == "position":
                raise ValueError(f'{key} contradicts ids = "position". Remove one of them')
        if self.id_column and self.id_column == self.label_column:
            raise ValueError("id_column and label_column must be different columns")
        if any(len(each) != len(self.text_columns) for each in self.download.other_text_columns):
            raise ValueError("each list in other_text_columns must be as long as text_columns")
        if any(span.text not in self.text_columns for span in self.marked_spans):
            raise ValueError("the text of a marked span must be one of text_columns")

    @property
    def ranking_metrics(self) -> tuple[str, ...]:
        """Those whose mean is the task's score."""
        return self.ranked_by or self.metrics

    @property
    def is_counted(self) -> bool:
        """In the overall score or, where there is none, a contest of its own."""
        return not self.diagnostic

    @property
    def may_hold_out(self) -> bool:
        return not self.diagnostic

    @property
    def shows_slices_at_once(self) -> bool:
        """Otherwise a site keeps them until the reveal: each is one more score to probe with."""
        return self.diagnostic or self.slices_before_reveal

    @property
    def has_slice_intervals(self) -> bool:
        """A diagnostic set has dozens of small slices, and each interval costs a bootstrap."""
        return not self.diagnostic

    def has_slice(self, name: str) -> bool:
        """A counted task's column of tags is no slice itself: it would repeat the task's score."""
        return self.diagnostic or name.startswith(tuple(f"{column}/" for column in self.tags))

    @property
    def has_twin_splits(self) -> bool:
        """Whether dev and test have the same ids, so that no check can tell their files apart."""
        return "dev" in self.sizes and self.sizes["dev"] == self.sizes.get("test")

    @property
    def file_name(self) -> str:
        return f"{self.name}.{self.format}"


def refuse_repeats(noun: str, names: Iterable[str]) -> None:
    for name, count in Counter(name.casefold() for name in names).items():
        if count > 1:
            raise ValueError(f'the {noun} "{name}" appears twice (letter case does not count)')
