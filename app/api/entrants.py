"""Registering, and organisers' decisions about it."""

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field, StrictBool

from ..access import benchmark_to_organise
from ..http.callers import TokenCaller
from ..http.site import CurrentSite
from ..organising.entries.moderation import MAX_REASON_LENGTH
from ..organising.people.entrants import Entrant, decide_on_entrants, entrants_of
from ..submissions.rules.registration import OwnRegistration, register
from .forms import Fields, Organiser
from .schema import ORGANISING, errors, form_body

router = APIRouter(prefix="/benchmarks/{slug}", responses=errors(401, 404, 422, 503))


class RegistrationFields(BaseModel):
    accept_terms: bool = Field(default=False, description="Needed where there are terms.")
    terms_version: str | None = Field(default=None, description="Of the terms that you read.")
    team: str | None = Field(default=None, description="Which of your teams you enter with.")


class EntrantDecision(BaseModel):
    model_config = ConfigDict(extra="forbid")

    approved: StrictBool
    reason: str = Field(default="", max_length=MAX_REASON_LENGTH, description="They see it.")


class EntrantsDecision(EntrantDecision):
    names: list[str] = Field(max_length=10_000)


@router.post(
    "/registration",
    status_code=201,
    tags=["Submissions"],
    responses=errors(400, 409),
    openapi_extra=form_body(RegistrationFields),
)
def register_for_benchmark(
    slug: str, caller: TokenCaller, form: Fields, site: CurrentSite
) -> OwnRegistration:
    """Add a field for each question in the benchmark's `rules.ask`, named as the question is."""
    with site.database.write(changes_pages=False) as session:
        return register(session, caller, slug, form)


@router.get("/entrants", tags=[ORGANISING], responses=errors(403))
def list_entrants(slug: str, actor: Organiser, site: CurrentSite) -> list[Entrant]:
    """Those who registered or entered. Who waits for approval comes first."""
    with site.database.read() as session:
        return entrants_of(session, benchmark_to_organise(session, actor, slug))


@router.patch("/entrants", tags=[ORGANISING], responses=errors(400, 403, 413))
def decide_on_many(
    slug: str, decision: EntrantsDecision, actor: Organiser, site: CurrentSite
) -> list[Entrant]:
    """Approves or rejects many users at once: all of them or, if a name is unknown, none."""
    with site.database.write(changes_pages=False) as session:
        return decide_on_entrants(session, actor, slug, **decision.model_dump())


@router.patch("/entrants/{name:path}", tags=[ORGANISING], responses=errors(400, 403, 413))
def decide_on_registration(
    slug: str, name: str, decision: EntrantDecision, actor: Organiser, site: CurrentSite
) -> Entrant:
    """Approves any user, or rejects an entrant. A rejected entrant's entries stay."""
    with site.database.write(changes_pages=False) as session:
        return decide_on_entrants(session, actor, slug, [name], **decision.model_dump())[0]
