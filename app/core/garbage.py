"""Keeps the garbage collector from walking through every imported library again and again."""

import atexit
import gc
from functools import cache

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


@cache
def collect_rarely() -> None:
    """Saves about a third of a short command's time, most of it in the collections at exit."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
