"""A virtual environment for each list of packages, made once on each machine."""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from collections.abc import Iterable
from pathlib import Path

from filelock import FileLock

from ..core.errors import ScoringFailed
from ..core.text import listed, shortened

LENT = "/opt/lent"
"""Where the sandbox has our own NumPy, for a scorer whose packages do not bring one."""

_INSTALL_SECONDS = 900


def environment_with(packages: Iterable[str], cache: Path) -> Path:
    wanted = sorted(set(packages))
    key = hashlib.sha256(repr([sys.version, sys.base_prefix, wanted]).encode()).hexdigest()[:16]
    folder = cache.expanduser().absolute() / "scorers" / key
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                _make(folder.with_suffix(".new"), wanted).rename(folder)
    except OSError as error:
        raise ScoringFailed(
            f"The scorer's environment cannot be made: {error.strerror}. Whoever runs the site "
            "can set GOLDBOARD_SCORER_CACHE_DIR to a folder that it may write to."
        ) from None
    return folder


def packages_in(environment: Path) -> Path:
    return Path(sysconfig.get_path("purelib", "venv", {"base": environment}))


def _make(folder: Path, packages: list[str]) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    venv.create(folder, symlinks=os.name == "posix")
    target = packages_in(folder)
    (target / "lent.pth").write_text(LENT)
    if packages:
        _install(packages, target)
        # With our own Python and without site: the environment's would run what a wheel brought.
        compile_all = [sys.executable, "-I", "-S", "-m", "compileall", "-qq", "-j0", "-x", "tests"]
        subprocess.run([*compile_all, target], capture_output=True, timeout=_INSTALL_SECONDS)
    for path in (folder, *folder.rglob("*")):  # the sandbox may run as another user
        if not path.is_symlink():
            path.chmod(0o755)
    return folder


def _install(packages: list[str], target: Path) -> None:
    from uv import find_uv_bin

    command = [find_uv_bin(), "pip", "install", "--quiet", "--only-binary", ":all:"]
    command += ["--python", sys.executable, "--link-mode", "copy", "--target", str(target)]
    # What compiling would run must wait for the sandbox, whatever uv's own settings say.
    command += ["--no-compile-bytecode", "--", *packages]
    try:
        done = subprocess.run(command, cwd=target, capture_output=True, timeout=_INSTALL_SECONDS)
        cause = " ".join(done.stderr.decode(errors="replace").split()) if done.returncode else None
    except subprocess.TimeoutExpired:
        cause = f"That took over {_INSTALL_SECONDS} seconds."
    if cause is not None:
        failure = ScoringFailed(
            f"The scorer's packages ({listed(packages)}) cannot be installed. Each needs a wheel "
            f"for Python {sysconfig.get_python_version()}. An organiser must mend `packages`."
        )
        failure.log = shortened(cause, 2000)
        raise failure
