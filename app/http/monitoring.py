"""Health and Prometheus metrics."""

import hmac

import prometheus_client as prometheus
from fastapi import APIRouter, Request, Response

from ..errors import NotFound, NotSignedIn
from .lanes import UPLOAD_LANES
from .site import CurrentSite, Site

router = APIRouter(include_in_schema=False)


class Metrics:
    """Of one process."""

    def __init__(self, site: Site) -> None:
        self.registry = registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)
        self._requests = prometheus.Counter(
            "goldboard_requests",
            "Requests answered.",
            ["method", "route", "status"],
            registry=registry,
        )
        self._seconds = prometheus.Histogram(
            "goldboard_request_seconds", "Time to answer.", ["method", "route"], registry=registry
        )
        prometheus.Gauge(
            "goldboard_uploads_waiting", "Uploads received and not yet parsed.", registry=registry
        ).set_function(lambda: sum(site.lanes[name].waiting for name in UPLOAD_LANES))

    def observe(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)


@router.get("/healthz")
def read_health(site: CurrentSite) -> dict[str, str]:
    site.database.revision()
    return {"status": "ok"}


@router.get("/metrics")
async def read_metrics(request: Request, site: CurrentSite) -> Response:
    token = site.settings.metrics_token
    if token is None:
        raise NotFound("Metrics are off. Set GOLDBOARD_METRICS_TOKEN to serve them.")
    sent = request.headers.get("authorization", "")
    if not hmac.compare_digest(sent.encode(), f"Bearer {token}".encode()):
        raise NotSignedIn("Send GOLDBOARD_METRICS_TOKEN as a bearer token.")
    text = prometheus.generate_latest(request.app.state.metrics.registry)
    return Response(text, media_type=prometheus.CONTENT_TYPE_LATEST)
