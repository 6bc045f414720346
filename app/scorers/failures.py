"""What an entrant is told of a failed run. Its log may hold labels, so only its kind is named."""

import re

from ..core.findings import past_limit
from ..core.settings import MIB, Settings
from ..core.text import quoted
from .process import MAX_PRINTED_BYTES, MAX_PROCESSES, ScorerProcess

PYTHON_2 = "seems to be written for Python 2, and runs on Python 3. An organiser must port it"

_TRACEBACK = re.compile(r'(?m)^  File ".*\n(?:[ \t].*\n)*([\w.]{0,80}(?:Error|Exception))\b(.*)')
_SIGNS_OF_PYTHON_2 = re.compile(
    r"Missing parentheses in call to|multiple exception types must be parenthesized"
    r"|name '(xrange|unicode|basestring|raw_input|reload|file|long)' is not defined"
    r"|No module named '(cPickle|urllib2|ConfigParser|StringIO|cStringIO)'"
    r"|has no attribute '(iteritems|iterkeys|itervalues|has_key)'|: 'python2"
    r"|a bytes-like object is required, not 'str'|'(dict_keys|dict_values|map|zip)' object "
)


def cause_of(process: ScorerProcess, settings: Settings) -> str:
    """Say why a process has ended without scores, in words that follow "The scorer"."""
    name, message = ("", "") if not (found := _TRACEBACK.findall(process.log)) else found[-1]
    name, overrun = name.rpartition(".")[2], process.overrun
    if overrun == "time":
        return f"reached its time limit of {process.most_seconds:,} seconds"
    if overrun == "output":
        return f"printed more than its limit of {MAX_PRINTED_BYTES // MIB} MiB of output"
    if overrun == "memory" or name.endswith("MemoryError"):
        what, most = "needed more than {} of memory", settings.max_scorer_memory_bytes
        return past_limit(what, "max_scorer_memory_bytes", most).removesuffix(".")
    if overrun == "processes" or name == "BlockingIOError" or "start new thread" in message:
        return f"started more than its limit of {MAX_PROCESSES} processes"
    if name == "OSError" and re.match(r": \[Errno 2[78]\]", message):
        what, most = "filled its {} of disk space", settings.max_scorer_disk_bytes
        return past_limit(what, "max_scorer_disk_bytes", most).removesuffix(".")
    if _SIGNS_OF_PYTHON_2.search(message):
        return PYTHON_2
    if name == "ModuleNotFoundError" and (module := re.match(r": No module named '(\w+)", message)):
        return f"needs the module {module[1]}. An organiser must add it to the task's `packages`"
    missing = re.search(r"input/+res/+([^'\"\s]+)", message)
    if missing and name in ("FileNotFoundError", "OSError"):
        return f"looked for {quoted(missing[1])}, which is missing from the upload"
    return f"stopped with {name}" if name else "stopped with an error"
