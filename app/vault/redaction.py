"""An error or a warning raised among the labels may quote one, so only its type and place show."""

import logging
import traceback
import warnings
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from ..core.errors import GradingFailed, Refusal

Result = TypeVar("Result")

_among_labels: ContextVar[bool] = ContextVar("among_labels", default=False)
_log = logging.getLogger("goldboard.grading")
_format_warning = warnings.formatwarning


def redacted(task: str, work: Callable[[], Result]) -> Result:
    entered = _among_labels.set(True)
    try:
        return work()
    except Refusal:
        raise
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(frame.filename).name}:{frame.lineno} in {frame.name}"
        _log.error("Grading %s failed: %s at %s", task, type(error).__name__, place)
    finally:
        _among_labels.reset(entered)
    # Raised out here, so that it holds no reference to the error.
    raise GradingFailed(
        f"A metric of {task} failed, so nothing was stored and no quota was spent. "
        "The organiser's log says where."
    )


def _format_redacted(message: Warning | str, *place: Any, **more: Any) -> str:
    return _format_warning("(while grading)" if _among_labels.get() else message, *place, **more)


# For the whole process, because warnings.catch_warnings is not safe with threads.
warnings.formatwarning = _format_redacted
