"""A real PgBouncer on loopback, in transaction mode."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from tests.operations.nginx import is_listening
from tests.support.postgres import free_port
from tests.support.server import wait_until

PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ.get('PATH', '')}:/usr/sbin")

needs_pgbouncer = pytest.mark.skipif(not PGBOUNCER, reason="PgBouncer is not installed")

# Round robin, so that each transaction meets another connection than the last.
_CONFIGURATION = """
[databases]
* = host=127.0.0.1 port={postgres_port} user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 4
server_round_robin = 1
"""


@contextmanager
def pgbouncer_before(postgres):
    """Gives its port."""
    port, path = free_port(), postgres.folder / "pgbouncer.ini"
    path.write_text(_CONFIGURATION.format(postgres_port=postgres.port, port=port))
    with subprocess.Popen([PGBOUNCER, "-q", path], user=postgres.user) as process:
        try:
            wait_until(lambda: process.poll() is not None or is_listening(port), "PgBouncer")
            assert process.poll() is None
            yield port
        finally:
            process.kill()
