"""The style sheets, the script and the icon."""

import hashlib
from functools import cache
from typing import Any

from fastapi import Response
from fastapi.staticfiles import StaticFiles

from ..core.settings import bundled


class Assets(StaticFiles):
    def __init__(self) -> None:
        super().__init__(directory=bundled("static"))

    def file_response(self, *args: Any, **options: Any) -> Response:
        response = super().file_response(*args, **options)
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        return response


@cache
def asset(name: str) -> str:
    """An address that changes with the file, so that browsers may keep it for ever."""
    content = (bundled("static") / name).read_bytes()
    return f"/static/{name}?v={hashlib.sha256(content).hexdigest()[:10]}"
