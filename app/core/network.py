"""Domains as they go over the network, and the authorities that vouch for them."""

import ssl
from pathlib import Path

import idna


def ascii_domain(domain: str) -> str:
    """Return the domain as DNS spells it, or raise UnicodeError.

    Python's own codec follows IDNA 2003, which turns straße.de into another's domain, strasse.de.
    """
    return ".".join(
        label.lower() if label.isascii() else idna.encode(label, uts46=True).decode()
        for label in domain.split(".")
    )


def tls_context(ca_file: Path | None) -> ssl.SSLContext:
    """Return a context that trusts the system's authorities, and those in the file too."""
    import httpx2  # slow to import

    context = httpx2.create_ssl_context()
    if ca_file:
        context.load_verify_locations(ca_file)
    return context
