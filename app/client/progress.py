"""How a long command tells its user where it is."""

from collections.abc import Callable
from contextlib import AbstractContextManager

Note = Callable[[str], None]
Progress = Callable[[int, int], None]
"""Is told how much is done, and of how much."""
ProgressBar = Callable[[str], AbstractContextManager[Progress]]
