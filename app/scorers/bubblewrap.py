"""The command line that shuts a process in, and whether that works on this machine."""

import importlib.util
import os
import secrets
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from ..core.settings import MIB, Settings
from ..core.text import shortened
from .environments import LENT

_ENVIRONMENT = "/opt/python"
_SYSTEM = (
    *(f"{top}/{name}" for top in ("", "/usr", "/usr/local") for name in ("bin", "lib", "lib64")),
    *("/usr/libexec", "/usr/share", "/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache"),
)
_VARIABLES = {
    "PATH": f"{_ENVIRONMENT}/bin:/usr/local/bin:/usr/bin:/bin",
    "HOME": "/tmp",
    "LANG": "C.UTF-8",
    "PYTHONUNBUFFERED": "1",
    "PYTHONHASHSEED": "0",  # so that a rescoring gives the same score
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
_SPARE_USERS = range(60578, 61184)  # which neither distributions nor systemd give out

ADVICE = (
    "Whoever runs the site must install bubblewrap 0.8 or later on a Linux machine that takes its "
    "jobs, and allow it user namespaces, which Docker and Ubuntu's AppArmor deny by default. See "
    '"The sandbox" in docs/scorers.md.'
)


def spare_user() -> int | None:
    """Return a user for the scorer if we are root, whom no limit on processes would hold."""
    return None if os.geteuid() else secrets.choice(_SPARE_USERS)


def sandboxed_python(environment: Path, settings: Settings) -> list[str]:
    """Return the command that starts the environment's Python in a new sandbox."""
    python = environment / "bin" / "python"
    prefixes = {Path(sys.base_prefix), python.resolve().parents[1]}
    own = [str(prefix / name) for prefix in sorted(prefixes) for name in ("bin", "lib", "lib64")]
    command = _shut_in([*_SYSTEM, *own], settings.max_scorer_disk_bytes)
    data = settings.data_dir.resolve()
    if data.is_dir() and any(map(data.is_relative_to, (*_SYSTEM, *own))):
        command += ["--tmpfs", str(data), "--remount-ro", str(data)]
    numpy = importlib.util.find_spec("numpy")
    assert numpy and numpy.origin
    for folder in Path(numpy.origin).parents[1].glob("numpy*"):
        command += _read_only(str(folder), f"{LENT}/{folder.name}")
    command += _read_only(str(environment), _ENVIRONMENT)
    return [*command, "--remount-ro", "/", f"{_ENVIRONMENT}/bin/python"]


@cache
def sandbox_fault() -> str | None:
    """Say why this machine cannot run a sandbox, if it cannot."""
    if sys.platform != "linux" or not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    try:
        command = [*_shut_in(list(_SYSTEM), MIB), "true"]
        done = subprocess.run(command, env={}, capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"bubblewrap does not start ({type(error).__name__})"
    said = shortened(done.stderr.decode(errors="replace").strip(), 200)
    return f'bubblewrap says "{said}"' if done.returncode else None


def _shut_in(visible: list[str], disk_bytes: int) -> list[str]:
    command = [str(shutil.which("bwrap")), "--die-with-parent", "--new-session", "--clearenv"]
    command += [f"--unshare-{each}" for each in ("ipc", "pid", "net", "uts", "cgroup-try")]
    command += ["--hostname", "sandbox", "--cap-drop", "ALL"]
    if spare_user():
        command += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    else:
        command += ["--unshare-user", "--disable-userns"]
    for name, value in _VARIABLES.items():
        command += ["--setenv", name, value]
    for path in filter(os.path.exists, visible):
        command += _read_only(path, path)
    # All that can be written lies on one file system, which has the limit as its size.
    command += ["--proc", "/proc", "--size", str(disk_bytes), "--perms", "777", "--tmpfs", "/app"]
    command += ["--perms", "1777", "--dir", "/app/tmp", "--symlink", "/app/tmp", "/tmp"]
    command += ["--perms", "755", "--dir", "/dev", "--symlink", "/app/tmp", "/dev/shm"]
    for device in ("null", "zero", "random", "urandom"):
        command += ["--dev-bind", f"/dev/{device}", f"/dev/{device}"]
    for name, target in {"fd": "", "stdin": "/0", "stdout": "/1", "stderr": "/2"}.items():
        command += ["--symlink", f"/proc/self/fd{target}", f"/dev/{name}"]
    return [*command, "--chdir", "/app"]


def _read_only(source: str, target: str) -> list[str]:
    """Mount a path, below folders that the scorer's user may enter."""
    parents = [str(each) for each in Path(target).parents][-2::-1]
    return [*(word for each in parents for word in ("--dir", each)), "--ro-bind", source, target]
