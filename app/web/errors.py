"""An error as a page."""

from http import HTTPStatus
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse

from ..http.logs import request_id
from ..http.problems import ProblemDetails
from ..http.site import site_of
from .page import Page, redirect
from .rendering import templates


def error_page(request: Request, error: ProblemDetails) -> Response:
    if error.status == HTTPStatus.UNAUTHORIZED:
        comes_back = request.method == "GET" or request.url.path.endswith("/submit")
        return redirect("/signin" + f"?{urlencode({'next': request.url.path})}" * comes_back)
    site = site_of(request)
    html = templates.get_template("error.html").render(
        page=getattr(request.state, "page", None) or Page(request, site),
        settings=site.settings,
        error=error,
        request_id=request_id.get(),
    )
    return HTMLResponse(html, error.status, error.headers)
