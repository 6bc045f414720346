"""Requests that would cost a site much, for a test's own server on loopback."""

import io
import socket
import zipfile
from contextlib import contextmanager, suppress
from functools import cache
from urllib.parse import urlsplit

from goldboard.core.settings import MIB
from tests.support.server import PATIENCE_SECONDS
from tests.support.site import API

LONG_NAME = "a" + "\u0344" * 21_000 + "\u0316" * 21_000


@cache
def wide_zip(name="QQP.csv", mib=250):
    """Lines of 300,000 empty cells."""
    packed, line = io.BytesIO(), b"0,1" + b',""' * 300_000 + b"\n"
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, line * (mib * MIB // len(line)))
    return packed.getvalue()


def connect(url):
    return socket.create_connection(("127.0.0.1", urlsplit(url).port), PATIENCE_SECONDS)


def status_from(connection):
    """None where the server closed the connection first."""
    with suppress(ConnectionError, IndexError):
        return int(connection.recv(12).split()[1])


def huge_header(url):
    """Returns how many MiB of its 100 the server took."""
    sent = 0
    with connect(url) as connection, suppress(ConnectionError):
        connection.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\nX-Padding: ")
        for sent in range(1, 101):  # noqa: B007
            connection.sendall(b"x" * MIB)
    return sent


@contextmanager
def unfinished_upload(url, slug, token, files=1, file_bytes=1_000_000):
    """Gives the connection, with these files sent and the end of the form still to come."""
    part = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.tsv"\r\n\r\n'
    part += b"0" * file_bytes + b"\r\n"
    with connect(url) as connection:
        with suppress(ConnectionError):
            connection.sendall(
                f"POST {API}/benchmarks/{slug}/submissions HTTP/1.1\r\nHost: localhost\r\n"
                f"Authorization: Bearer {token}\r\nContent-Length: {files * len(part) + 100}\r\n"
                "Content-Type: multipart/form-data; boundary=x\r\n\r\n".encode()
            )
            for _ in range(files):
                connection.sendall(part)
        yield connection
