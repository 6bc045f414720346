"""Each answer to a question is true or false, as in MultiRC. The unit is the question."""

from collections.abc import Mapping
from operator import attrgetter
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import model_validator

from .class_metrics import CLASS_METRICS, f1
from .classes import TaskWithClasses
from .contract import AnswerHelp, Record, Refuse, objects_in, usage_of
from .metric import Metric, by_name
from .rows import Ids, Rows

_MADE_UP_ANSWERS_PER_QUESTION = 5
_MADE_UP_QUESTIONS_PER_PASSAGE = 11


class MultiAnswer(TaskWithClasses):
    built_in_metrics: ClassVar = CLASS_METRICS | by_name(
        Metric("f1a", "F1 over answers", f1),
        Metric("em", "Exact match", attrgetter("units_all_right")),
    )
    id_keys: ClassVar = ("idxanswer", "answerid", *TaskWithClasses.id_keys)
    group_keys: ClassVar = {
        "question": ("idxquestion", "questionid", "questionidx", "question"),
        "passage": ("idxparagraph", "passageid", "paragraphid"),
    }
    unit: ClassVar = "question"
    learning: ClassVar = "better_answers"

    kind: Literal["multi_answer"]

    @model_validator(mode="before")
    @classmethod
    def _answers_are_right_or_wrong(cls, keys: object) -> object:
        if isinstance(keys, dict) and "classes" not in keys:
            return {"classes": ["0", "1"], "positive": "1"} | keys
        return keys

    def check(self) -> None:
        super().check()
        if len(self.classes) != 2 or self.ids == "position":
            raise ValueError("a multi_answer task has two classes, and ids in a column")
        if self.candidate_columns:
            raise ValueError("candidate_columns are for a text task or a classification")

    def flatten(self, record: Record, *, in_full: bool) -> list[Record] | None:
        passage = record.get("passage")
        holder = passage if isinstance(passage, dict) else record
        if "questions" not in holder:
            return None
        rows = []
        for question in objects_in(holder["questions"]):
            answers = objects_in(question.get("answers"))
            if in_full:
                # The texts get the names that Hugging Face's flat export gives them.
                above = usage_of(record, question) | {
                    "idx.paragraph": _id_of(record),
                    "idx.question": _id_of(question),
                    "paragraph": passage if isinstance(passage, str) else holder.get("text"),
                    "question": question.get("question"),
                }
                answers = [above | {"answer": each.get("text")} | each for each in answers]
            rows += answers
        return rows

    def arrange(self, ids: Ids, groups: Mapping[str, Ids], refuse: Refuse) -> Rows:
        questions, passages = groups["question"], groups["passage"]
        message = "This answer has no question. Give it in a column named question_id."
        refuse("missing_column", np.flatnonzero(questions.astype(object) == ""), message)
        if (passages.astype(object) == "").any():
            return Rows(ids, questions)
        both = list(zip(passages.tolist(), questions.tolist(), strict=True))
        if len(set(both)) > len(set(questions.tolist())):  # numbered afresh in each passage
            questions = np.array([f"{passage}/{question}" for passage, question in both], object)
        return Rows(ids, questions, passages)

    def units(self, rows: Rows) -> Ids | None:
        return rows.questions

    def nest(self, rows: Rows, records: list[Record]) -> list[Record]:
        if rows.passages is None or rows.questions is None:
            return records
        tree: dict[Any, dict[Any, list[Record]]] = {}
        places = zip(rows.passages.tolist(), rows.questions.tolist(), records, strict=True)
        for passage, question, answer in places:
            tree.setdefault(passage, {}).setdefault(question, []).append(answer)
        return [
            {"idx": idx, "passage": {"questions": [{"idx": q, "answers": own[q]} for q in own]}}
            for idx, own in tree.items()
        ]

    @property
    def answer_help(self) -> AnswerHelp:
        return AnswerHelp("A class for each answer", self.classes, may_nest=True)

    def made_up_rows(self, count: int) -> Rows:
        questions = np.arange(count) // _MADE_UP_ANSWERS_PER_QUESTION
        return Rows(np.arange(count), questions, questions // _MADE_UP_QUESTIONS_PER_PASSAGE)


def _id_of(record: Record) -> Any:
    return record.get("idx", record.get("id", record.get("index")))
