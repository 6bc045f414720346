"""Every route of the application, whether or not its OpenAPI description lists it."""

from collections import defaultdict

from fastapi.routing import iter_route_contexts


def every_route(app):
    return {
        (method, route.path_format)
        for route in iter_route_contexts(app.routes)
        for method in (getattr(route, "methods", None) or {"GET"}) - {"HEAD"}
    }


def filled_in(pattern, **values):
    """An address of this route, with 1 for what is not given."""
    return pattern.format_map(defaultdict(lambda: 1, values))
