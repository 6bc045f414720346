import io
import json
import struct
import subprocess
import sys
import zipfile
from functools import cache
from pathlib import Path

import pytest

from goldboard.core.settings import MIB, Limits
from tests.reading.cast import NLI, NLI_VALUES, refusal, values
from tests.support.files import zipped


@cache
def repeated(piece, size, start=b"", members=1):
    """A zip of QQP files that inflate to `size` bytes in all."""
    packed = io.BytesIO()
    block = piece * (MIB // len(piece) + 1)
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(members):
            with archive.open("QQP.txt" if members == 1 else f"qqp/{number}.txt", "w") as member:
                left = size // members - member.write(start)
                while left:
                    left -= member.write(block[:left])
    return packed.getvalue()


def bomb():
    return repeated(b"0\t1\n", 256 * MIB + 1)


def bomb_that_claims_to_be_small():
    packed = bytearray(bomb())
    struct.pack_into("<I", packed, 22, 100)
    struct.pack_into("<I", packed, packed.rindex(b"PK\x01\x02") + 24, 100)
    return packed


def a_million_entries():
    packed = zipped({"a": ""})
    start, end = packed.index(b"PK\x01\x02"), packed.index(b"PK\x05\x06")
    entries, closing = packed[start:end] * 10**6, bytearray(packed[end:])
    struct.pack_into("<I", closing, 12, len(entries))
    return packed[:start] + entries + closing


def nested(depth):
    return b'{"idx": 0, "pred": 1, "x": ' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"


FULL = 256 * MIB
HOSTILE = {
    "upload": (lambda: bytes(64 * MIB + 1), "MAX_UPLOAD_BYTES"),
    "inflated": (bomb, "MAX_INFLATED_BYTES"),
    "lying header": (bomb_that_claims_to_be_small, "MAX_INFLATED_BYTES"),
    "nested bomb": (lambda: zipped({"inner.zip": bomb()}), "archive inside an archive"),
    "members": (lambda: zipped({f"{n}.txt": "" for n in range(1001)}), "MAX_MEMBERS"),
    "a million members": (a_million_entries, "MAX_MEMBERS"),
    "row": (lambda: zipped({"QQP.tsv": b"0\t" + b"1" * (MIB - 1) + b"\n"}), "MAX_ROW_BYTES"),
    "endless item": (lambda: repeated(b"a", FULL, b'["'), "MAX_ROW_BYTES"),
    "endless quote": (lambda: repeated(b"a\n", FULL, b'id,pred\n0,"'), "far more rows"),
    "depth": (lambda: zipped({"QQP.jsonl": nested(33)}), "MAX_JSON_DEPTH"),
    "great depth": (lambda: zipped({"QQP.json": b"[" * 10**6}), "MAX_JSON_DEPTH"),
    "tiny rows": (lambda: repeated(b"1\n", FULL), "far more rows"),
    "tiny items": (lambda: repeated(b"1,", FULL, b"["), "far more rows"),
    "blank lines": (lambda: repeated(b"\n", FULL), "far more rows"),
    "many rivals": (lambda: repeated(b"1\n", FULL, members=1000), "ambiguous_file"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
@pytest.mark.parametrize("case", HOSTILE)
@pytest.mark.slow
def test_a_hostile_upload_is_refused_within_a_cap_on_memory_and_time(tmp_path, case):
    make, says = HOSTILE[case]
    path = tmp_path / "upload.zip"
    path.write_bytes(make())
    command = [sys.executable, "-m", "tests.reading.capped", path]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=120, cwd=Path(__file__).parents[2]
    )
    path.unlink()
    assert (done.returncode, done.stderr) == (0, "")
    assert says in done.stdout


DEEP = [{"idx": n, "pred": "neutral", "x": [[1]]} for n in range(4)]


@pytest.mark.parametrize(
    ("setting", "value", "name", "content"),
    [
        ("max_upload_bytes", len(NLI), "NLI.tsv", NLI),
        ("max_inflated_bytes", len(NLI), "a.zip", zipped({"NLI.tsv": NLI})),
        ("max_members", 2, "a.zip", zipped({"NLI.tsv": NLI, "b": ""})),
        ("max_row_bytes", len("index\tprediction"), "NLI.tsv", NLI),
        ("max_row_bytes", len(json.dumps(DEEP[0])), "NLI.json", json.dumps(DEEP)),
        ("max_columns", 2, "NLI.tsv", NLI),
        ("max_json_depth", 4, "NLI.json", json.dumps(DEEP)),
        ("max_json_depth", 3, "NLI.jsonl", "\n".join(map(json.dumps, DEEP))),
    ],
    ids=lambda each: each if isinstance(each, str) and each.startswith("max") else "",
)
def test_a_limit_admits_its_own_value_and_names_its_setting(setting, value, name, content):
    assert values(name, content, limits=Limits(**{setting: value})) in (NLI_VALUES, [1] * 4)
    refused = refusal({name: content}, limits=Limits(**{setting: value - 1}))
    assert refused.status == 413
    assert f"GOLDBOARD_{setting.upper()}" in refused.problems[0].message
