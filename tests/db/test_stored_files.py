import io
import zipfile
from random import Random

import pytest

from goldboard.db.stored_files import pack_file, unpack_file
from tests.support import toy

TABLE = b"0\t1\n" * 100_000


@pytest.mark.parametrize(
    "content",
    [b"", TABLE, Random(0).randbytes(200_000), pack_file(TABLE)],
    ids=["empty", "table", "noise", "looks packed"],
)
def test_a_file_comes_back_and_takes_no_more_room(content):
    assert unpack_file(stored := pack_file(content)) == content
    assert len(stored) < len(content) + 50


def test_a_large_upload_is_exported_byte_for_byte(site):
    toy.host(site)
    content = toy.files()["answer.tsv"] + b"\r\n" * 100_000
    entry = site.user("owner").submit("toy", {"answer.tsv": content})
    site.ok("export", "toy", "--uploads", path := site.folder / "uploads.zip")
    assert (
        zipfile.ZipFile(io.BytesIO(path.read_bytes())).read(f"{entry['id']}/answer.tsv") == content
    )
