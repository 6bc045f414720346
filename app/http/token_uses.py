"""Notes when tokens are used, aside from their requests: a reader must not wait for a write."""

from concurrent.futures import ThreadPoolExecutor

from ..accounts.tokens import USE_NOTED_EVERY, note_use
from ..db.base import now
from ..db.engine import Database
from ..db.tables import Token


class TokenUses:
    def __init__(self, database: Database) -> None:
        self._database, self._writer = database, ThreadPoolExecutor(1, "token-uses")
        self._waiting: set[str] = set()

    def note(self, token: Token) -> None:
        is_known = token.last_used_at and now() - token.last_used_at < USE_NOTED_EVERY
        if not is_known and token.digest not in self._waiting:
            self._waiting.add(token.digest)
            self._writer.submit(self._write, token)

    def close(self) -> None:
        self._writer.shutdown(cancel_futures=True)

    def _write(self, token: Token) -> None:
        try:
            with self._database.write(changes_pages=False) as session:
                note_use(session, token)
        finally:  # after a failure, the next use tries again
            self._waiting.discard(token.digest)
