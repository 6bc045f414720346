"""Goldboard's Python API: docs/python.md. Every module below this one is private."""

from importlib import import_module
from typing import TYPE_CHECKING

from .core.errors import Refusal

if TYPE_CHECKING:
    from .client.offline import compare, load_benchmark, score
    from .client.site import Client
else:

    def __getattr__(name: str) -> object:
        """On first use, so that a command does not wait for libraries that it does not need."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = ".client.site" if name == "Client" else ".client.offline"
        return getattr(import_module(home, __name__), name)

    def __dir__() -> list[str]:
        return __all__


__all__ = ["Client", "Refusal", "compare", "load_benchmark", "score"]
