import gzip
import pickle
import zipfile

import pytest

from tests.reading.cast import NLI, codes, read, refusal
from tests.support.files import zipped

SOUND = zipped({"NLI.tsv": NLI}, zipfile.ZIP_STORED)
WORKBOOK = zipped({"[Content_Types].xml": "<x/>"})


def encrypted(name):
    packed = bytearray(zipped({name: NLI}))
    packed[packed.index(b"PK\x01\x02") + 8] |= 1
    return bytes(packed)


UNREADABLE = {
    "empty file": ("NLI.tsv", b"", "no rows"),
    "header alone": ("NLI.tsv", b"index\tprediction\n", "no rows"),
    "no bytes": ("a.zip", b"", "damaged"),
    "empty zip": ("a.zip", zipped({}), "empty"),
    "truncated": ("a.zip", SOUND[:-30], "cut short"),
    "wrong checksum": ("a.zip", SOUND.replace(b"neutral", b"NEUTRAL"), "damaged"),
    "encrypted": ("a.zip", encrypted("NLI.tsv"), "password"),
    "encrypted folder": ("a.zip", encrypted("NLI/p.tsv"), "password"),
    "bzip2": ("a.zip", zipped({"NLI.tsv": NLI}, zipfile.ZIP_BZIP2), "Deflate"),
    "nested": ("a.zip", zipped({"b.zip": SOUND}), "archive inside an archive"),
    "xlsx": ("NLI.xlsx", WORKBOOK, "damaged"),
    "xls": ("NLI.xls", b"\xd0\xcf\x11\xe0", "Send text files"),
    "renamed xlsx": ("NLI.csv", WORKBOOK, "spreadsheet"),
    "rar": ("all.rar", b"Rar!\x1a\x07\x00", "Send text files"),
    "gzip": ("NLI.tsv.gz", gzip.compress(NLI.encode(), mtime=0)[:-9], "cut short"),
    "tar": ("all.tar.gz", gzip.compress(b"x" * 999, mtime=0), "damaged"),
    "pickle": ("NLI.pkl", pickle.dumps([1]), "pickle"),
    "renamed pickle": ("NLI.txt", pickle.dumps([1]), "pickle"),
    "unmarked UTF-16": ("NLI.tsv", NLI.encode("utf-16-le"), "byte-order mark"),
}


@pytest.mark.parametrize("case", UNREADABLE)
def test_an_unreadable_file_is_refused_with_advice(case):
    name, content, advice = UNREADABLE[case]
    (problem,) = refusal({name: content}).problems
    assert problem.code == "unreadable_file"
    assert advice in problem.message


def test_a_spreadsheet_for_one_task_refuses_the_upload():
    found = refusal({"NLI.tsv": NLI, "Spam.xlsx": WORKBOOK}).problems
    assert codes(found) == ["unreadable_file"]


def test_zips_and_loose_files_mix_and_come_out_in_the_benchmarks_order():
    reading = read({"Spam.txt": "0\n1\n1\n0\n", "blob": SOUND})
    assert list(reading.predictions) == ["NLI", "Spam"]
