"""Health and Prometheus metrics."""

import hmac
from contextlib import suppress
from functools import partial

import prometheus_client as prometheus
from fastapi import APIRouter, Request, Response
from sqlalchemy.exc import SQLAlchemyError

from ..core.errors import NotFound, NotSignedIn
from ..db.base import now
from .site import CurrentSite, Site

router = APIRouter(include_in_schema=False)


class Metrics:
    """The figures of this process's requests, and of the whole site's jobs."""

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
        gauge = partial(prometheus.Gauge, registry=registry)
        uploads = gauge("goldboard_uploads_waiting", "Uploads received and not yet parsed.")
        uploads.set_function(lambda: site.concurrency["uploads"].waiting)
        self._jobs = gauge("goldboard_jobs", "Jobs that wait or run.", ["queue"])
        self._oldest = gauge("goldboard_oldest_job_seconds", "Age of the oldest.", ["queue"])
        self._workers = gauge("goldboard_workers", "Processes that take jobs.")

    def read_jobs(self, site: Site) -> None:
        with suppress(SQLAlchemyError), site.database.read() as session:  # the rest still serves
            status = site.jobs.status(session)
            self._workers.set(status.workers)
            for name, due in status.queues.items():
                self._jobs.labels(name).set(len(due))
                self._oldest.labels(name).set((now() - due[0].since).total_seconds() if due else 0)

    def observe(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)


@router.get("/healthz")
def read_health(site: CurrentSite) -> dict[str, str]:
    site.database.revision()
    return {"status": "ok"}


@router.get("/metrics")
def read_metrics(request: Request, site: CurrentSite) -> Response:
    token = site.settings.metrics_token
    if token is None:
        raise NotFound("Metrics are off. Set GOLDBOARD_METRICS_TOKEN to serve them.")
    sent = request.headers.get("authorization", "")
    if not hmac.compare_digest(sent.encode(), f"Bearer {token}".encode()):
        raise NotSignedIn("Send GOLDBOARD_METRICS_TOKEN as a bearer token.")
    request.app.state.metrics.read_jobs(site)
    text = prometheus.generate_latest(request.app.state.metrics.registry)
    return Response(text, media_type=prometheus.CONTENT_TYPE_LATEST)
