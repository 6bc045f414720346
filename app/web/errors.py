"""An error as a page."""

import re
from http import HTTPStatus
from urllib.parse import urlencode

from fastapi import Request, Response

from ..accounts.links import DeadLink
from ..http.logs import request_id
from ..http.problems import ProblemDetails
from ..http.site import site_of
from .page import Page, redirect

_FORM_WITH_A_PAGE = re.compile(r"/benchmarks/[^/]+/(submit|register)|/(submissions|join)/[^/]+")


def error_page(request: Request, error: ProblemDetails) -> Response:
    if error.status == HTTPStatus.UNAUTHORIZED:
        if request.method != "GET" and not _FORM_WITH_A_PAGE.fullmatch(request.url.path):
            return redirect("/signin")
        back = request.url.path + (f"?{request.url.query}" if request.url.query else "")
        return redirect(f"/signin?{urlencode({'next': back})}")
    template = "account/dead_link.html" if error.code == DeadLink.code else "error.html"
    page = getattr(request.state, "page", None) or Page(request, site_of(request))
    return page.respond(template, error, request_id=request_id.get())
