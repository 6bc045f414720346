"""What a draft asks the organiser where the labels do not tell."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ....core.errors import Refusal
from ....core.text import quoted

Ask = Callable[[str, str, Mapping[str, str]], str]
"""Takes a task's key, the question and its choices, and returns the choice that was made."""


class Question(NamedTuple):
    task: str
    key: str
    text: str
    choices: Mapping[str, str]
    """What each possible answer means."""
    answer: str | None

    @property
    def name(self) -> str:
        return f"{self.task}.{self.key}"


class Unanswered(Exception):
    """This task's draft waits for an answer. The other tasks are still drafted."""


class NeedsAnswers(Refusal):
    code = "needs_answers"

    def __init__(self, questions: Sequence[Question]) -> None:
        lines = []
        for each in (each for each in questions if each.answer is None):
            lines.append(f"{each.task}: {each.text}")
            for choice, meaning in each.choices.items():
                lines.append(f"  --answer {shlex.quote(f'{each.name}={choice}')}  # {meaning}")
        lines.append("Nothing was written. Run the command again with one answer to each question.")
        super().__init__("\n".join(lines))
        self.questions = list(questions)
        """Also those that have an answer, since a form must send them again."""


class Questionnaire:
    def __init__(self, answers: Mapping[str, str]) -> None:
        self._answers = answers
        self.questions: list[Question] = []

    def ask(self, task: str, key: str, text: str, choices: Mapping[str, str]) -> str:
        """Return the organiser's answer, or note the question and raise Unanswered."""
        question = Question(task, key, text, choices, None)
        answer = self._answers.get(question.name)
        if answer is not None and answer in choices:
            self.questions.append(question._replace(answer=answer))
            return answer
        wrong = f" {quoted(answer)} is none of the choices." if answer else ""
        self.questions.append(question._replace(text=text + wrong))
        raise Unanswered
