"""Keeps the garbage collector from walking through every imported library again and again."""

import atexit
import gc
from functools import cache

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


@cache
def collect_rarely() -> None:
    """Collect garbage rarely, and skip the collections at exit.

    This saves about a third of a short command's time, most of it at exit.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
