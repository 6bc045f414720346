"""The rules that an entry meets to be public."""

from ..db.tables import PublicationState, Submission
from ..errors import Refusal
from ..spec.benchmark import Rules
from .details import UploadOptions


def publication_state(
    rules: Rules, details: Submission | UploadOptions, public: bool
) -> PublicationState:
    if not public:
        return "private"
    if missing := [field for field in rules.require if getattr(details, field) in (None, "")]:
        raise Refusal(
            f"A public entry here must have: {', '.join(missing)}. Add that, or keep it private."
        )
    return "pending" if rules.review else "public"


def first_visibility(rules: Rules, options: UploadOptions) -> PublicationState:
    public = rules.public_by_default if options.public is None else options.public
    return publication_state(rules, options, public)
