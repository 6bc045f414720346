"""The routes, middleware and error handlers, put together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib.metadata import version

from anyio import to_thread
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.gzip import DEFAULT_EXCLUDED_CONTENT_TYPES, GZipMiddleware
from starlette.routing import Match, Mount

from ..api import (
    announcements,
    benchmarks,
    changes,
    data_files,
    entrants,
    organising,
    reviewing,
    submissions,
)
from ..api.schema import describe_api
from ..core.errors import Refusal
from ..core.settings import Settings
from ..db.schema import open_database
from ..http import monitoring
from ..http.bodies.refused import RefusedBodies
from ..http.bodies.upload_room import UploadRoom
from ..http.callers import TOKEN_TURN
from ..http.concurrency import THREADS, concurrency_limits
from ..http.data_files import FILE_TYPES
from ..http.middleware import RequestMiddleware
from ..http.page_cache import PageCache
from ..http.problems import describe, problem_response
from ..http.request_limits import RequestLimits
from ..http.signed_in_pages import SignedInPages
from ..http.site import API_PREFIX, Site
from ..http.token_uses import TokenUses
from ..web import routes
from ..web.account.mail import one_click_router
from ..web.assets import Assets
from ..web.errors import error_page
from .jobs import job_runner

_MACHINE_PATHS = ("/api/", "/healthz", "/metrics", "/openapi.json")


def create_app(settings: Settings) -> FastAPI:
    database = open_database(settings, for_requests=True)
    site = Site(
        settings,
        database,
        concurrency_limits(settings.parallel_uploads),
        UploadRoom(settings.max_upload_bytes),
        UploadRoom(settings.max_data_file_bytes // 2),
        job_runner(database, settings),
        TokenUses(database),
    )

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        to_thread.current_default_thread_limiter().total_tokens = THREADS
        if settings.jobs:
            site.jobs.start()
        yield
        for stop in (site.jobs.stop, site.token_uses.close):
            await to_thread.run_sync(stop)
        site.database.close()

    app = FastAPI(
        title="Goldboard",
        version=version("goldboard"),
        description="Reading public data needs no token. Every error is application/problem+json.",
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.site, app.state.metrics = site, monitoring.Metrics(site)
    app.openapi = cache(lambda: describe_api(app))  # type: ignore[method-assign]
    for_organisers = changes, organising, reviewing
    for api in (benchmarks, submissions, entrants, data_files, announcements, *for_organisers):
        app.include_router(api.router, prefix=API_PREFIX, dependencies=[TOKEN_TURN])
    app.include_router(monitoring.router)
    app.include_router(routes.router)
    app.include_router(one_click_router)
    app.mount("/static", Assets())
    for expected in (Refusal, HTTPException, RequestValidationError):
        app.add_exception_handler(expected, _error_response)

    # The last one added sees a request first.
    # A data file keeps its length and its ranges.
    as_they_are = (*DEFAULT_EXCLUDED_CONTENT_TYPES, *FILE_TYPES)
    app.add_middleware(GZipMiddleware, 2000, compresslevel=5, exclude_content_types=as_they_are)
    app.add_middleware(PageCache, site.database)
    app.add_middleware(SignedInPages, site.database)
    app.add_middleware(RequestLimits, settings.stall_seconds)
    app.add_middleware(RequestMiddleware, app.state.metrics, settings.is_https, _error_response)
    app.add_middleware(RefusedBodies, settings.stall_seconds)
    return app


async def _error_response(request: Request, error: Exception) -> Response:
    details = describe(error)
    if "Allow" in details.headers:
        details.headers["Allow"] = _allowed_methods(request) or details.headers["Allow"]
    if request.scope["path"].startswith(_MACHINE_PATHS):
        return problem_response(details)
    return error_page(request, details)


def _allowed_methods(request: Request) -> str:
    """List all of this path's methods. The router names only those of its first route."""
    scope = {"type": "http", "path": request.scope["path"], "headers": []}
    routers = [each for each in request.app.routes if not isinstance(each, Mount)]
    return ", ".join(
        method
        for method in ("GET", "POST", "PUT", "PATCH", "DELETE")
        if any(each.matches(scope | {"method": method})[0] is Match.FULL for each in routers)
    )
