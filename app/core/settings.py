"""Everything an operator can set, read from GOLDBOARD_* variables."""

import re
from email.utils import parseaddr
from ipaddress import ip_network
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from .errors import Refusal
from .network import ascii_domain, tls_context

MIB = 1024 * 1024
SMTP_PORTS = {"smtp": 25, "smtp+starttls": 587, "smtps": 465}


class Limits(BaseSettings):
    """What one upload may cost to read."""

    model_config = SettingsConfigDict(env_prefix="GOLDBOARD_", env_ignore_empty=True, frozen=True)

    max_upload_bytes: PositiveInt = 64 * MIB
    max_inflated_bytes: PositiveInt = 256 * MIB
    max_members: PositiveInt = 1000
    max_row_bytes: PositiveInt = MIB
    max_columns: PositiveInt = 16_384  # a spreadsheet may save all of its own
    max_json_depth: PositiveInt = 32


class Settings(Limits):
    database_url: str | None = Field(default=None, repr=False)
    data_dir: Path = Path("goldboard-data")
    signup: Literal["open", "invite"] = "open"
    signup_domains: str = ""
    team_signup: Literal["on", "off"] = "off"
    passwords: Literal["on", "off"] = "on"
    second_factor: Literal["optional", "required"] = "optional"
    smtp_url: str | None = Field(default=None, repr=False)
    mail_from: str | None = None
    ca_file: Path | None = None
    oidc_issuer: str | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: str | None = Field(default=None, repr=False)
    oidc_name: str = "single sign-on"
    oidc_signup: Literal["on", "off"] = "off"
    url: str = "http://127.0.0.1:8000"
    token: str | None = Field(default=None, repr=False)
    label_uploads: Literal["on", "off"] = "on"
    max_data_file_bytes: PositiveInt = 1024 * MIB
    max_data_bytes: PositiveInt = 8 * 1024 * MIB
    site_name: str = "Goldboard"
    notice: str | None = None
    trusted_proxies: str = ""
    metrics_token: str | None = Field(default=None, repr=False)
    parallel_uploads: PositiveInt = 2
    max_upload_seconds: PositiveInt = 120
    max_upload_memory_bytes: PositiveInt = 2048 * MIB
    jobs: NonNegativeInt = 3
    max_scorer_memory_bytes: PositiveInt = 4096 * MIB
    max_scorer_disk_bytes: PositiveInt = 1024 * MIB
    scorer_cache_dir: Path = Path("~/.cache/goldboard")
    stall_seconds: PositiveInt = 30
    sign_in_failures_per_hour: PositiveInt = 20
    sign_ups_per_hour: PositiveInt = 60
    checks_per_hour: PositiveInt = 300
    costly_refusals_per_hour: PositiveInt = 10

    @field_validator("url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        if not url.startswith(("http://", "https://")):
            raise ValueError("must start with http:// or https://")
        return url.rstrip("/")

    @field_validator("trusted_proxies")
    @classmethod
    def _networks(cls, proxies: str) -> str:
        """Return the proxies as networks that uvicorn reads, and refuse any other text.

        uvicorn would take such a text for a name that no caller has.
        """
        entries = proxies.replace(",", " ").split()
        return "*" if entries == ["*"] else ",".join(map(_network, entries))

    @field_validator("signup_domains")
    @classmethod
    def _domains(cls, domains: str) -> str:
        entries = [each.lstrip("@") for each in domains.replace(",", " ").split()]
        if wrong := [each for each in entries if not _is_domain(each)]:
            raise ValueError(f'"{wrong[0]}" is not a domain such as example.org or *.example.org')
        return ", ".join(each.lower() if each.isascii() else each for each in entries)

    @field_validator("smtp_url")
    @classmethod
    def _mail_server(cls, url: str | None) -> str | None:
        parts = urlsplit(url or "")
        is_whole = (
            parts.hostname and parts.path in ("", "/") and "@" not in parts.query + parts.fragment
        )
        if url and not (parts.scheme in SMTP_PORTS and is_whole and parts.port != 0):
            raise ValueError(
                "must be smtp://, smtp+starttls:// or smtps://, and then [user:password@]host"
                "[:port]. Percent-encode the password"
            )
        return url

    @field_validator("mail_from")
    @classmethod
    def _sender(cls, sender: str | None) -> str | None:
        mailbox, _, domain = parseaddr(sender or "")[1].rpartition("@")
        is_address = mailbox and mailbox.isascii() and _is_domain(domain)
        if sender and not (is_address and sender.isprintable()):
            raise ValueError("must be an address, as in board@example.org or Board <b@example.org>")
        return sender

    @field_validator("ca_file")
    @classmethod
    def _authorities(cls, path: Path | None) -> Path | None:
        try:
            if path:
                tls_context(path)
        except OSError:
            raise ValueError(f"{path} is not a readable file of PEM certificates") from None
        return path

    @field_validator("oidc_issuer")
    @classmethod
    def _issuer(cls, url: str | None) -> str | None:
        parts = urlsplit(url or "")
        is_local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
        if url and not (parts.scheme == "https" or is_local):
            raise ValueError("must start with https://")
        if url and "{" in url:
            raise ValueError("must have your tenant's id, or organizations, in place of the braces")
        return url and url.removesuffix("/.well-known/openid-configuration")

    @model_validator(mode="after")
    def _nothing_lacks(self) -> Self:
        can_verify = self.smtp_url or self.oidc_issuer
        for name, is_set, needed, is_there in (
            ("SMTP_URL", self.smtp_url, "MAIL_FROM", self.mail_from),
            ("OIDC_ISSUER", self.oidc_issuer, "OIDC_CLIENT_ID", self.oidc_client_id),
            ("PASSWORDS=off", self.passwords == "off", "OIDC_ISSUER", self.oidc_issuer),
            ("JOBS=0", not self.jobs, "DATABASE_URL for Postgres", self.is_on_postgres),
            ("SIGNUP_DOMAINS", self.signup_domains, "SMTP_URL or single sign-on", can_verify),
        ):
            if is_set and not is_there:
                raise ValueError(f"GOLDBOARD_{name} needs GOLDBOARD_{needed} too")
        return self

    @property
    def is_on_postgres(self) -> bool:
        return (self.database_url or "").startswith("postgres")

    @property
    def is_https(self) -> bool:
        return self.url.startswith("https://")


def _is_domain(pattern: str) -> bool:
    try:
        return bool(re.fullmatch(r"[\w*?-]+(\.[\w*?-]+)*", ascii_domain(pattern)))
    except UnicodeError:
        return False


def _network(entry: str) -> str:
    if entry.lower() == "localhost":
        return "127.0.0.1,::1"
    try:
        return str(ip_network(entry, strict=False))
    except ValueError:
        raise ValueError(
            f'"{entry}" is not an IP address or a network such as 172.18.0.0/16. '
            "For a host name, give its address"
        ) from None


def load_settings(**overrides: Any) -> Settings:
    try:
        return Settings(**overrides)
    except ValidationError as error:
        lines = (
            "".join(f"GOLDBOARD_{str(name).upper()}: " for name in each["loc"][:1])
            + f"{each['msg'].removeprefix('Value error, ')}."
            for each in error.errors()
        )
        raise Refusal("\n".join(lines)) from None


def bundled(folder: Literal["migrations", "static", "templates"]) -> Path:
    """Return a folder that a wheel holds inside the package and a checkout beside it."""
    package = Path(__file__).parents[1]
    inside = package / "_data" / folder
    return inside if inside.is_dir() else package.parent / folder
