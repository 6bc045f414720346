"""The rules that an entry meets to be public."""

from collections.abc import Mapping, Sequence

from ...core.errors import Refusal
from ...db.tables import PublicationState, Submission
from ...spec.benchmark import Rules
from ...spec.fields import FieldSpec, values_of
from ..details import UploadOptions
from ..fields import stated_in
from ..upload import Upload


def publication_state(
    rules: Rules,
    fields: Sequence[FieldSpec],
    details: Submission | UploadOptions,
    stated: Mapping[str, str],
    public: bool,
) -> PublicationState:
    if not public:
        return "private"
    values = values_of(fields, stated)
    missing: list[str] = [name for name in rules.require if getattr(details, name) in (None, "")]
    missing += [field.mention for field in fields if field.required and field.name not in values]
    if missing:
        raise Refusal(
            f"A public entry here must have: {', '.join(missing)}. Add that, or keep it private."
        )
    return "pending" if rules.review else "public"


def first_visibility(rules: Rules, fields: Sequence[FieldSpec], upload: Upload) -> PublicationState:
    options, stated = upload.options, stated_in(fields, upload.others)
    public = rules.public_by_default if options.public is None else options.public
    return publication_state(rules, fields, options, stated, public)
