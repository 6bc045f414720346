"""Clocks, memory and the report's lines."""

import re
import time
from pathlib import Path
from statistics import median

import psutil


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def upload(person, slug, content):
    return person.submit(slug, {"predictions.zip": content}, public=True)


def upload_seconds(person, slug, content, times=15):
    """The median, after one upload that loads the labels."""
    upload(person, slug, content)
    return median(seconds(lambda: upload(person, slug, content)) for _ in range(times))


def memory_mb(server, which="VmHWM"):
    """Return Linux's count for the server and its processes: VmHWM the peak, VmRSS the present."""
    own = psutil.Process(server.process.pid)
    statuses = (Path(f"/proc/{each.pid}/status").read_text() for each in (own, *own.children()))
    return sum(int(re.search(rf"{which}:\s+(\d+)", each)[1]) for each in statuses) * 1024 / 1e6


def ms(duration):
    return f"{1000 * duration:,.0f} ms"


def report(work, ratio, detail, *, at_least=None, at_most=None):
    is_met = ratio >= at_least if at_most is None else ratio <= at_most
    target = f"≥ {at_least}" if at_most is None else f"≤ {at_most}"
    print(
        f"| {work} | {ratio:.2f} | {target}{'' if is_met else ' MISSED'} | {detail} |", flush=True
    )
