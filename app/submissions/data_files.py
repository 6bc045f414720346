"""A benchmark's data files, and who may download them."""

from collections.abc import Sequence
from datetime import datetime

from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from ..access import benchmark_to_see, oversees
from ..accounts.callers import Caller
from ..benchmarks.model import Benchmark
from ..core.errors import Forbidden, NotFound, NotSignedIn, PhaseClosed
from ..core.text import clean, quoted
from ..db.engine import Database
from ..db.organiser_tables import DataFile, DataPiece
from ..db.text import printable
from .rules.admission import when_it_opens
from .rules.registration import require_entrant

PIECE_BYTES = 2**20


class FileDetails(BaseModel):
    name: str
    size: int = Field(description="In bytes.")
    sha256: str
    phase: str | None = Field(description="It can be downloaded once this phase has opened.")
    public: bool = Field(description="Otherwise it is for entrants.")
    withheld: bool = Field(description="It holds hidden labels, so only organisers see it.")
    added_at: datetime


def details_of(benchmark: Benchmark, file: DataFile) -> FileDetails:
    stored = {name: getattr(file, name) for name in FileDetails.model_fields if name != "withheld"}
    # A phase that the file has dropped may come back, and its labels with it.
    released = {phase.name for phase in benchmark.phases if not benchmark.hides_labels_of(phase)}
    withheld = not released.issuperset((file.holds_labels_of or "").split())
    return FileDetails(**stored, withheld=withheld)


def stored_files(session: Session, benchmark: Benchmark) -> Sequence[DataFile]:
    own = select(DataFile).filter_by(benchmark_id=benchmark.id).where(DataFile.name.is_not(None))
    return sorted(session.scalars(own), key=lambda file: str(file.name).casefold())


def files_to_list(
    session: Session, caller: Caller | None, benchmark: Benchmark
) -> list[FileDetails]:
    files = (details_of(benchmark, each) for each in stored_files(session, benchmark))
    return [each for each in files if not each.withheld or oversees(caller, benchmark.id)]


def file_named(session: Session, benchmark: Benchmark, name: str) -> DataFile | None:
    named = select(DataFile).filter_by(benchmark_id=benchmark.id, name=printable(clean(name)))
    return session.scalar(named)


def find_file(session: Session, benchmark: Benchmark, name: str) -> DataFile:
    if file := file_named(session, benchmark, name):
        return file
    raise NotFound(f"{benchmark.spec.title} has no file called {quoted(name)}.")


def file_to_download(session: Session, caller: Caller | None, slug: str, name: str) -> DataFile:
    benchmark = benchmark_to_see(session, caller, slug)
    file = find_file(session, benchmark, name)
    require_may_download(session, caller, benchmark, details_of(benchmark, file))
    return file


def require_may_download(
    session: Session, caller: Caller | None, benchmark: Benchmark, file: FileDetails
) -> None:
    if oversees(caller, benchmark.id):
        return
    if file.withheld:
        raise Forbidden(f"The organisers are holding {file.name} back.")
    if not file.public:
        if caller is None:
            raise NotSignedIn(f"{file.name} is for entrants. Sign in, or send your token.")
        require_entrant(session, caller, benchmark)
    if file.phase and (phase := benchmark.phase(file.phase)).state() == "upcoming":
        raise PhaseClosed(
            f'{file.name} comes with the phase "{phase.name}", which opens {when_it_opens(phase)}.'
        )


def read_piece(database: Database, file_id: str, start: int, stop: int) -> bytes:
    """Read the file from `start` to `stop`, as far as the stored piece goes.

    It has a transaction of its own, so that a slow reader holds no connection.
    """
    position, offset = divmod(start, PIECE_BYTES)
    with database.read() as session:
        piece = select(DataPiece.content).filter_by(file_id=file_id, position=position)
        if (content := session.scalar(piece)) is None:
            raise NotFound("The file was replaced or removed while it was read.")
    return content[offset : offset + stop - start]
