"""The keys that every task has, whatever its kind."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    FiniteFloat,
    PositiveInt,
    ValidationInfo,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import TypedDict

from ..core.table import Column

STORED = {"stored": True}
"""The context in which a file is read back from the database. It was checked when it came in."""


def _task_name(name: str) -> str:
    if name.casefold() == "overall":
        raise ValueError('"overall" names the overall score. Choose another name')
    return unicodedata.normalize("NFC", name)


def _relative_path(path: str) -> str:
    parts = [part for part in path.replace("\\", "/").split("/") if part not in ("", ".")]
    if not parts or ".." in parts or path.startswith("/") or not path.isprintable():
        raise ValueError("must be a path beside the benchmark file, such as scorer.py")
    return "/".join(parts)


def _package(requirement: str) -> str:
    version = r"(?:[=!<>~]=|[<>]) *[\w.*+!]+"
    pattern = rf"[A-Za-z0-9][\w.-]*(?:\[[\w,.-]+\])?(?: *{version}(?: *, *{version})*)?"
    is_file = re.search(r"\.(whl|zip|tar|gz|tgz|bz2|xz|zst)\b", requirement, re.IGNORECASE)
    if is_file or not re.fullmatch(pattern, requirement, re.ASCII):
        raise ValueError('takes names with optional versions, as in "scipy" or "pandas==2.3.1"')
    return requirement


ScorerPath = Annotated[str, Field(max_length=200), AfterValidator(_relative_path)]
Package = Annotated[str, Field(max_length=100), AfterValidator(_package)]
TaskName = Annotated[
    str, Field(pattern=r"^\w([\w .+-]*[\w+])?$", max_length=64), AfterValidator(_task_name)
]
Decimals = Annotated[int, Field(ge=0, le=6)]
WebAddress = Annotated[str, Field(pattern=r"^https?://[^\s]+$")]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    def check(self) -> None:
        """Raise ValueError where keys contradict each other."""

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


class MetricAttributes(TypedDict, total=False):
    """What a function in a file of metrics says of itself. Of a function, only that it is there."""

    title: Annotated[str, Field(max_length=100)]
    higher_is_better: bool
    scale: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    kinds: list[str]
    row_statistics: Literal[True]
    check_prediction: Literal[True]


class ScorerVersion(Section):
    """What the site writes into a benchmark's file about a scorer that was uploaded."""

    version: str
    metrics: dict[str, MetricAttributes] = {}
    """Of a file of metrics, the attributes of each function that a task names."""


@dataclass(frozen=True)
class Conventions:
    """How a kind's files are named and laid out. Names of columns are given as column keys."""

    id_column_names: tuple[str, ...] = ("idxquery", "idx", "id", "index")
    answer_names: tuple[str, ...] = ()
    """What the kind's own files call labels and predictions alike."""
    label_names: tuple[str, ...] = ()
    prediction_names: tuple[str, ...] = ()
    group_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The columns of a label file that give each row its question and its passage."""
    values_per_row: int = 1
    """The most lines or JSON values that one answer may take in a file."""
    unit: str = "row"
    """What messages call a row or, where rows are resampled together, their group."""
    needs_whole_units: bool = False
    """If so, a row that is not scored takes the rest of its unit along."""
    has_own_layout: bool = False
    """If so, its files may end in anything, as in test.conll, ref.de and run.trec."""
    takes_other_ids: bool = False
    """If so, a file may have rows that are not asked for, and leave others an empty list."""
    takes_several_label_files: bool = False
    """If so, a label is a list, to which each file adds."""
    answers_are_sets: bool = False
    takes_whole_files: bool = False
    """If so, labels and uploads are not read as rows: the task's program gets them as they are."""
    stored_keys: tuple[str, ...] = ()
    """The task's lists that stored answers point into, and that an edit may reorder."""


class TaskConfig(Section):
    conventions: ClassVar[Conventions] = Conventions()

    name: TaskName
    renamed_from: TaskName | None = None
    kind: str
    metrics: Annotated[tuple[str, ...], Field(min_length=1)]
    ranked_by: Annotated[tuple[str, ...], Field(min_length=1)] | None = None
    weight: Annotated[float, Field(gt=0, le=10**9)] | None = None
    decimals: Decimals | None = None
    fewest_decimals: dict[str, Decimals] = {}
    """By metric, in place of the 3 that an error in its own unit gets."""
    plugin_metrics: tuple[str, ...] = ()
    """Metrics that a plug-in computes, though one of that name is built in."""
    ids: Literal["column", "position"] = "column"
    id_column: Column | None = None
    label_column: Column | None = None
    ids_from: TaskName | None = None
    group: TaskName | None = None
    diagnostic: bool = False
    tags: tuple[str, ...] = ()
    slices_before_reveal: bool = False
    average_over: str | None = None
    rescale: tuple[FiniteFloat, FiniteFloat] | None = None

    program: ScorerPath | None = None
    packages: Annotated[tuple[Package, ...], Field(max_length=50)] = ()
    timeout_seconds: Annotated[int, Field(gt=0, le=3600)] = 600
    show_errors: bool = False
    program_version: SkipJsonSchema[ScorerVersion | None] = None
    """The version of `program` that is in force. It comes from [scorers], and not from the task."""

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
        for key in ("fewest_decimals", "plugin_metrics"):
            if others := [name for name in getattr(self, key) if name not in self.metrics]:
                raise ValueError(f'{key} has "{others[0]}", which is not one of the metrics')
        if self.average_over and self.average_over not in self.tags:
            raise ValueError(f'average_over needs its column: tags = ["{self.average_over}"]')
        if self.packages and not self.program:
            raise ValueError("packages are for the task's program, and it names none")
        if self.program and self.program.endswith(".py") != self.has_rows:
            raise ValueError(
                'program is a .py file of metrics or, with kind = "program", a folder with '
                "metadata.yaml"
            )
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
        """Return the metrics whose mean is the task's score."""
        return self.ranked_by or self.metrics

    def score_of(self, mean: Any) -> Any:
        """Return the task's score, given the mean of its ranking metrics."""
        if not self.rescale:
            return mean
        low, high = self.rescale
        return 100 * (mean - low) / (high - low)

    @property
    def is_counted(self) -> bool:
        """Tell whether the task is in the overall score or, without one, a contest of its own."""
        return not self.diagnostic

    @property
    def may_hold_out(self) -> bool:
        return self.has_rows and not self.diagnostic

    @property
    def has_rows(self) -> bool:
        return not self.conventions.takes_whole_files

    @property
    def shows_slices_at_once(self) -> bool:
        """Tell whether slices appear before the reveal. Each is one more score to probe with."""
        return self.diagnostic or self.slices_before_reveal

    @property
    def has_slice_intervals(self) -> bool:
        """Tell whether slices get intervals. A diagnostic set has too many to bootstrap."""
        return not self.diagnostic

    def has_slice(self, name: str) -> bool:
        """Tell whether a slice is scored. A counted task's whole column would repeat its score."""
        return self.diagnostic or name.startswith(tuple(f"{column}/" for column in self.tags))

    def averaged_slices(self, names: Iterable[str]) -> list[str]:
        """Return those of these slices over which the metrics are averaged."""
        return [x for x in names if self.average_over and x.startswith(f"{self.average_over}/")]

    @property
    def has_twin_splits(self) -> bool:
        """Tell whether dev and test have the same ids, so that no check tells their files apart."""
        return "dev" in self.sizes and self.sizes["dev"] == self.sizes.get("test")

    @property
    def aliases(self) -> tuple[str, ...]:
        """Return the further names that a file for this task may have."""
        return tuple(dict.fromkeys(filter(None, (*self.file_names, self.renamed_from))))

    @property
    def file_name(self) -> str:
        return f"{self.name}.{self.format}"


def refuse_repeats(noun: str, names: Iterable[str]) -> None:
    for name, count in Counter(name.casefold() for name in names).items():
        if count > 1:
            raise ValueError(f'the {noun} "{name}" appears twice (letter case does not count)')
