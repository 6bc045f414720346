"""Metric plug-ins, laid out as an installed package is."""

from tests.support.files import write

USUAL = """
import pathlib

calls = pathlib.Path(__file__).with_name("calls.txt")


def same(sums):
    return sums[0] / sums[1]


def _statistics(gold, predicted):
    with calls.open("a") as file:
        print(len(gold), file=file)
    return [(label == answer, 1) for label, answer in zip(gold, predicted)]


def _check(prediction):
    if prediction == "nonsense":
        raise ValueError("Give a span.")


same.row_statistics = _statistics
same.check_prediction = _check
"""


def write_package(folder, source, *names):
    entry_points = "".join(f"{name} = extra_metrics:{name}\n" for name in names)
    files = {
        "extra_metrics.py": source,
        "extra-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: extra\nVersion: 1\n",
        "extra-1.dist-info/entry_points.txt": f"[goldboard.metrics]\n{entry_points}",
    }
    return str(write(folder, files))


def install_metrics(site, source, *names):
    """Only the site's real processes see them."""
    site.env["PYTHONPATH"] = write_package(site.folder / "site-packages", source, *names)


# It stalls for as long as a file exists, and says so in another.
STALLING = """
import pathlib, time

def stalling(gold, predicted):
    while pathlib.Path({folder!r}, "stall").exists():
        pathlib.Path({folder!r}, "stalled").touch()
        time.sleep(0.02)
    return float((gold == predicted).mean())
"""
