"""A text of any length for each row, as in translation. A label is a list of references."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from typing import Any, ClassVar, Literal

import pyarrow as pa
from numpy.typing import NDArray
from pydantic import PositiveInt

from ...core.rows import Answers, Positions, Rows, repeated
from ..contract import Description, Task
from ..keys import Conventions
from ..lists import with_tuples
from ..metric import Metric, by_name
from ..parser import Parser
from ..tally import Tally, mean_of, tally_sums
from .limits import default_output_length, require_local_model
from .metrics import (
    Options,
    error_rate,
    sacrebleu_metric,
    sacrebleu_score,
    statistics_against,
)
from .parsing import Outputs

_ROUGE_OPTIONS = ("tokenizer", "stem")

_installed_version = cache(version)


class Generation(Task):
    built_in_metrics: ClassVar = by_name(
        Metric("bleu", "BLEU", sacrebleu_score("bleu"), options=("tokenizer", "lowercase")),
        Metric("chrf", "chrF", sacrebleu_score("chrf"), options=("lowercase",)),
        Metric("rouge1", "ROUGE-1", mean_of("rouge1"), options=_ROUGE_OPTIONS),
        Metric("rouge2", "ROUGE-2", mean_of("rouge2"), options=_ROUGE_OPTIONS),
        Metric("rougeL", "ROUGE-L", mean_of("rougeL"), options=_ROUGE_OPTIONS),
        Metric("rougeLsum", "ROUGE-Lsum", mean_of("rougeLsum"), options=_ROUGE_OPTIONS),
        Metric("wer", "WER", error_rate("wer"), higher_is_better=False, options=("lowercase",)),
        Metric("cer", "CER", error_rate("cer"), higher_is_better=False, options=("lowercase",)),
    )
    scoring_keys: ClassVar = Task.scoring_keys | {"tokenizer", "lowercase", "stem"}

    conventions: ClassVar = Conventions(
        answer_names=("translation", "summary", "transcript"),
        label_names=("references", "reference", "refs", "ref", "target", "targets"),
        prediction_names=(
            *("hypothesis", "hyp", "generatedtext", "translationtext", "summarytext"),
            *("generated", "generatedsummary"),
        ),
        values_per_row=100,
        has_own_layout=True,
        takes_several_label_files=True,
    )

    kind: Literal["generation"]
    tokenizer: str = "13a"
    lowercase: bool = False
    stem: bool = False
    max_mean_length: PositiveInt | None = None

    def check(self) -> None:
        super().check()
        if self.tokenizer == "13a":
            return
        from sacrebleu import BLEU  # slow to import

        if self.tokenizer not in BLEU.TOKENIZERS:
            raise ValueError(f"tokenizer must be one of {', '.join(BLEU.TOKENIZERS)}")
        require_local_model(self.tokenizer)
        try:
            sacrebleu_metric("bleu", self._options)
        except (ImportError, OSError, RuntimeError) as failure:
            cause = " ".join(str(failure).split())
            raise ValueError(f"the tokenizer {self.tokenizer} does not load: {cause}") from None

    @property
    def _options(self) -> Options:
        return Options(self.tokenizer, self.lowercase, self.stem)

    @property
    def output_length(self) -> int:
        return self.max_mean_length or default_output_length(self.metrics)

    def metric(self, name: str) -> Metric:
        metric = super().metric(name)
        if name not in ("bleu", "chrf") or metric.is_plugin:
            return metric
        return replace(metric, version=f"1+sacrebleu-{_installed_version('sacrebleu')}")

    def parser(self, label_order: str | None, *, for_labels: bool) -> Parser:
        return Outputs(self.label_column, self.output_length, for_labels=for_labels)

    def scorer(self, gold: Answers, unit_of_row: Positions | None) -> Callable[[Answers], Tally]:
        names = [metric.name for metric in self.measures if not metric.is_plugin]
        statistics = statistics_against(gold.to_pylist(), names, self._options)
        return lambda predicted: tally_sums(statistics(predicted.to_pylist()), len(gold))

    def to_python(self, answers: Answers) -> NDArray[Any]:
        return with_tuples(answers)

    def sample(self, rows: Rows) -> Answers:
        return repeated(pa.array(["Your system's output."]), rows)

    def describe(self) -> Description:
        options = {option for metric in self.measures for option in metric.options}
        notes = []
        if "lowercase" in options:
            case = "Punctuation counts, and letter case does not"
            notes.append(f"{case if self.lowercase else 'Letter case and punctuation count'}.")
        if "bleu" in self.metrics or ("tokenizer" in options and self.tokenizer != "13a"):
            notes.append(f"Send plain text: the site splits it with sacreBLEU's {self.tokenizer}.")
        notes += ["ROUGE compares the words' stems."] * (self.stem and "stem" in options)
        if "rougeLsum" in self.metrics:
            notes.append("ROUGE-Lsum takes each line of an output as a sentence.")
        lines = "The first output.\nThe second output." if self.ids == "position" else ""
        name = "plain lines" if lines else ""
        return Description("A text", notes=tuple(notes), own_layout=lines, layout_name=name)
