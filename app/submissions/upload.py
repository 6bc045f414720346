"""An upload that has arrived whole, and how a retry of it is recognised."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from sqlalchemy import select
from sqlalchemy.orm import Session

from ..accounts.callers import Caller
from ..core.errors import Refusal
from ..core.files import NamedFile
from ..db.tables import Submission
from ..spec.fields import PREFIX
from .details import UploadOptions


@dataclass(frozen=True)
class Upload:
    slug: str
    files: list[NamedFile]
    options: UploadOptions
    received_at: datetime
    """When its last byte arrived."""
    idempotency_key: str | None = None
    others: Mapping[str, str] = field(default_factory=dict)
    """The form's fields that are not `options`. Only the benchmark can tell which are its own."""

    @property
    def stored_key(self) -> str | None:
        return self.idempotency_key and f"{self.slug} {self.idempotency_key}"

    @cached_property
    def content_digest(self) -> str | None:
        if self.idempotency_key is None:
            return None
        digest = hashlib.sha256(self.options.model_dump_json(exclude_defaults=True).encode())
        if stated := sorted(each for each in self.others.items() if each[0].startswith(PREFIX)):
            digest.update(repr(stated).encode())
        for name, content in self.files:
            digest.update(f"{len(name)} {name} {len(content)} ".encode())
            digest.update(content)
        return digest.hexdigest()


def replayed_id(session: Session, caller: Caller, upload: Upload) -> str | None:
    """Return the id of the submission that this upload already made, if any."""
    if upload.stored_key is None:
        return None
    earlier = session.execute(
        select(Submission.id, Submission.content_digest).where(
            Submission.user_id == caller.user_id, Submission.idempotency_key == upload.stored_key
        )
    ).first()
    if earlier is None:
        return None
    if earlier.content_digest != upload.content_digest:
        raise Refusal("This Idempotency-Key was used for other content. Send a new key.")
    return str(earlier.id)
