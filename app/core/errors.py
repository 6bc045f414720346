"""Refusals: what a user did wrong or cannot do now, in words that say what to do instead."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """One finding about a file. The message does not repeat the file's name or the line."""

    code: str
    file: str | None
    line: int | None
    message: str

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        return f"{place}: {self.message}" if place else self.message


class Refusal(Exception):
    """An error that is shown to the user as it is, without a traceback."""

    status = 422
    code = "invalid"
    problems: list[Problem]
    """Each with its file and line, where files were refused."""
    warnings: list[Problem]

    def __init__(self, *message: str) -> None:
        super().__init__(*message)
        self.problems, self.warnings = [], []

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the refusal for another process, whatever arguments a subclass takes."""
        return _restored, (type(self), self.args), self.__dict__


def _restored(kind: type[Refusal], args: tuple[str, ...]) -> Refusal:
    return kind.__new__(kind, *args)


class InvalidFiles(Refusal):
    code = "invalid_files"

    def __init__(self, problems: Sequence[Problem], warnings: Sequence[Problem] = ()) -> None:
        super().__init__("\n".join(str(problem) for problem in problems))
        self.problems = list(problems)
        self.warnings = list(warnings)
        if any(problem.code == "too_large" for problem in problems):
            self.status, self.code = 413, "too_large"


class InvalidFields(Refusal):
    code = "invalid_fields"

    def __init__(self, messages: Sequence[str]) -> None:
        super().__init__(" ".join(messages))
        self.problems = [Problem("invalid_field", None, None, message) for message in messages]


class InvalidBenchmark(Refusal):
    code = "invalid_benchmark"

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__("\n".join(str(problem) for problem in problems))
        self.problems = list(problems)


class HoldsLabels(Refusal):
    code = "holds_labels"


class NotSignedIn(Refusal):
    status = 401
    code = "not_authenticated"


class Forbidden(Refusal):
    status = 403
    code = "forbidden"


class PhaseClosed(Forbidden):
    code = "phase_closed"


class NotRegistered(Forbidden):
    code = "not_registered"


class NotApproved(Forbidden):
    code = "not_approved"


class StrangersShareSpent(NotApproved):
    """A refusal because the strangers' share is spent. The sender then waits for approval."""


class NotFound(Refusal):
    status = 404
    code = "not_found"


class Conflict(Refusal):
    status = 409
    code = "conflict"


class ChangedMeanwhile(Conflict):
    """A conflict with a concurrent change. The same act may well work a second time."""


class NeedsConfirmation(Conflict):
    code = "needs_confirmation"

    def __init__(self, preview: Sequence[str]) -> None:
        super().__init__(" ".join([*preview, "Nothing was changed. Send confirm=true to go on."]))
        self.preview = list(preview)


class TooLarge(Refusal):
    status = 413
    code = "too_large"


class TooOften(Refusal):
    status = 429
    code = "throttled"

    def __init__(self, message: str, retry_after_seconds: int | None) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds


class QuotaSpent(TooOften):
    code = "quota_spent"


class GradingFailed(Refusal):
    status = 500
    code = "grading_failed"


class ScoringFailed(Refusal):
    """An organiser's scorer failed. The message has nothing of what the scorer printed."""

    code = "scoring_failed"
    log = ""
    """For organisers alone."""

    @classmethod
    def of_entry(
        cls, failure: str | None, page_url: str | None, log: str | None
    ) -> "ScoringFailed":
        """Return the refusal for an entry's sender. `log` is one that they may see."""
        message = f"{failure} The entry is not scored, and has spent no slot: {page_url}"
        refusal = cls(message)
        refusal.problems = [Problem(cls.code, None, None, message)]
        refusal.problems += [Problem("scorer_log", None, None, log)] if log else []
        return refusal


class Unavailable(Refusal):
    status = 503
    code = "unavailable"


class Stopping(Unavailable):
    """The process is stopping, and gives its job back."""


class DiskFull(Refusal):
    status = 507
    code = "disk_full"
