"""One visit to a page: who is there, what they posted, and how to answer."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import wraps
from inspect import signature
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from sqlalchemy.orm import Session

from ..access import benchmark_to_organise, benchmark_to_see, oversees
from ..accounts.callers import Caller, require_second_factor
from ..accounts.secrets import new_secret
from ..benchmarks.model import Benchmark
from ..core.errors import Forbidden, NotSignedIn, Refusal
from ..core.settings import MIB
from ..db.engine import Database
from ..http import csrf
from ..http.bodies.uploads import ReceivedForm, receive_upload
from ..http.callers import cookie_caller
from ..http.concurrency import Endpoint, turn_of
from ..http.cookies import FORM_COOKIE, set_cookie
from ..http.data_files import receive_data_files
from ..http.problems import ProblemDetails, describe
from ..http.request_limits import MAX_FORM_BYTES, raise_limit
from ..http.signed_in_pages import AUDIENCE, TOKEN_MARK, Audience
from ..http.site import Site, site_of
from ..leaderboard.visibility import Viewer
from .frame import Frame, frame_of
from .rendering import templates

BEFORE_SIGN_IN = ("/signin", "/signup", "/password/", "/forgot")
ORGANISER_PAGES = "/organise"

_LONG_FORM_BYTES, _MOST_FIELDS = 2 * MIB, 10_000
_TAKE_DATA_FILES: set[object] = set()

Route = Callable[..., Response]


@dataclass
class Page:
    request: Request
    site: Site
    caller: Caller | None = None
    fields: dict[str, str] = field(default_factory=dict)
    upload: ReceivedForm | None = None
    benchmark: Benchmark | None = None
    """The one that this page has read. Its template gets it."""
    frame: Frame | None = None
    audience: Audience | None = None
    refusal: Refusal | None = None
    """That of the form which this page shows again."""
    _new_form_secret: str | None = None

    @property
    def database(self) -> Database:
        return self.site.database

    @property
    def viewer(self) -> Viewer:
        return Viewer(self.caller, self.site.settings.url)

    @property
    def user(self) -> Caller:
        return self.require_user()

    def require_user(self) -> Caller:
        if self.caller is None:
            raise NotSignedIn("Sign in first.")
        return self.caller

    def require_admin(self) -> Caller:
        require_second_factor(self.user)
        if not self.user.is_admin:
            raise Forbidden("This page is for admins.")
        return self.user

    def for_audience(self) -> "Page":
        """Return the visit of a visitor or a stand-in, whose page all of its audience may share."""
        audience: Audience | None = self.request.scope.get(AUDIENCE)
        return Page(self.request, self.site, audience and audience.caller, audience=audience)

    @contextmanager
    def read_benchmark(self, slug: str) -> Iterator[tuple[Session, Benchmark]]:
        """Open the snapshot of a page that has the benchmark's heading."""
        with self.database.read() as session:
            self.benchmark = benchmark_to_see(session, self.caller, slug)
            self.frame = frame_of(session, self.caller, self.benchmark, self.audience)
            yield session, self.benchmark

    @contextmanager
    def read_as_organiser(self, slug: str) -> Iterator[tuple[Session, Benchmark]]:
        """Open the snapshot of a page that is for the benchmark's organisers alone."""
        with self.database.read() as session:
            self.benchmark = benchmark_to_organise(session, self.user, slug)
            yield session, self.benchmark

    def organises(self, benchmark: Benchmark) -> bool:
        return oversees(self.caller, benchmark.id)

    def typed(self, name: str) -> str:
        return self.fields.get(name, "")

    def csrf_token(self) -> str:
        if self.audience:
            return TOKEN_MARK
        secret = csrf.form_secret(self.request) or self._new_form_secret
        if secret is None:
            secret = self._new_form_secret = new_secret()
        return csrf.make_token(secret)

    def link(self, path: str | None = None, **changes: object) -> str:
        """Return this page's address with some parameters changed. None drops a parameter."""
        query = {**self.request.query_params, **changes}
        encoded = urlencode(sorted((name, value) for name, value in query.items() if value))
        return (path or self.request.url.path) + (f"?{encoded}" if encoded else "")

    def link_and_back(self, path: str) -> str:
        """Return a link to sign in or up that then leads to this page, or where this page would."""
        if self.request.url.path.startswith(BEFORE_SIGN_IN):
            back = self.request.query_params.get("next")
        else:
            back = self.link(done=None) if self.request.method == "GET" else None
        return path if back in (None, "/") else f"{path}?{urlencode({'next': back})}"

    def render(self, template: str, **context: Any) -> Response:
        """Render the template. With a refusal, the page shows it and takes its status."""
        if self.benchmark:
            context["benchmark"] = self.benchmark
        return self.respond(template, describe(self.refusal) if self.refusal else None, **context)

    def respond(self, template: str, error: ProblemDetails | None, **context: Any) -> Response:
        html = templates.get_template(template).render(
            page=self, settings=self.site.settings, error=error, **context
        )
        response = HTMLResponse(html, error.status, error.headers) if error else HTMLResponse(html)
        if self._new_form_secret:
            set_cookie(self.request, response, FORM_COOKIE, self._new_form_secret)
        return response


def redirect(path: str) -> Response:
    return RedirectResponse(path, status_code=303)


def refused_on(show: Route) -> Callable[[Route], Route]:
    """Answer a refusal with the form's own page, which gets those arguments that it names."""
    names = signature(show).parameters

    def decorate(route: Route) -> Route:
        @wraps(route)
        def answer(**arguments: Any) -> Response:
            try:
                return route(**arguments)
            except Refusal as refusal:
                arguments["page"].refusal = refusal
                return show(**{name: arguments[name] for name in arguments if name in names})

        return answer

    return decorate


async def page_of(request: Request) -> Page:
    request.state.page = page = Page(request, site_of(request), await cookie_caller(request))
    return page


async def visit(request: Request) -> AsyncIterator[Page]:
    """Yield the request's page. This runs before every page, so no form forgets its CSRF check."""
    page = await page_of(request)
    if request.method == "GET":
        yield page
        return
    csrf.require_same_origin(request)
    if not request.headers.get("content-type", "").lower().startswith("multipart/"):
        is_long = page.caller is not None and request.url.path.startswith(ORGANISER_PAGES)
        page.fields = await _fields(request, is_long)
        is_for_visitors = request.url.path.startswith(BEFORE_SIGN_IN)
        csrf.require_token(request, page.typed("csrf"), is_for_visitors=is_for_visitors)
        yield page
        return
    if page.caller is None:
        raise NotSignedIn("Sign in before you upload.")
    receive = (
        receive_data_files if request.scope["endpoint"] in _TAKE_DATA_FILES else receive_upload
    )
    async with receive(request, page.caller) as page.upload:
        page.fields = page.upload.fields
        csrf.require_token(request, page.typed("csrf"))
        yield page


async def _fields(request: Request, is_long: bool) -> dict[str, str]:
    """Read the form. A long one may hold a whole benchmark file, each byte written as three."""
    size = _LONG_FORM_BYTES if is_long else MAX_FORM_BYTES
    raise_limit(request, size, f"This request is larger than its limit of {size:,} bytes.")
    form = await request.form(max_fields=_MOST_FIELDS if is_long else 1000, max_part_size=size)
    return {name: str(value) for name, value in form.items()}


def takes_data_files(endpoint: Endpoint) -> Endpoint:
    _TAKE_DATA_FILES.add(endpoint)
    return endpoint


CurrentPage = Annotated[Page, Depends(visit)]


async def take_turn(page: CurrentPage) -> AsyncIterator[None]:
    async with turn_of(page.request, page.caller):
        yield
