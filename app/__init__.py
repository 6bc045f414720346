"""Goldboard's Python API: docs/python.md. Every module below this one is private."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import Refusal

if TYPE_CHECKING:
    from .toolkit.client import Client
    from .toolkit.offline import compare, load_benchmark, score
else:

    def __getattr__(name: str) -> object:
        """On first use, so that a command does not wait for libraries that it does not need."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = ".toolkit.client" if name == "Client" else ".toolkit.offline"
        return getattr(import_module(home, __name__), name)

    def __dir__() -> list[str]:
        return __all__


__all__ = ["Client", "Refusal", "compare", "load_benchmark", "score"]
