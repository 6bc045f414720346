"""The real application with one more route, which answers a constant body."""

import os
import sys
from pathlib import Path

from fastapi import Response

from goldboard.core.settings import Settings
from goldboard.main import server

create_app = server.create_app


def with_constant_route(settings):
    app, body = create_app(settings), Path(sys.argv[1]).read_bytes()

    async def constant():
        return Response(body, media_type="text/html")

    app.add_api_route("/constant", constant)
    # Ahead of the others, so that it pays for no routing either.
    app.router.routes.insert(0, app.router.routes.pop())
    return app


if __name__ == "__main__":
    server.create_app = with_constant_route
    listener = server.listen("127.0.0.1", 0)
    os.write(1, f"{server.address_of(listener)}\n".encode())
    server.serve(Settings(), listener)
