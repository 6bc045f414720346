"""Everything an operator can set, read from GOLDBOARD_* variables."""

from ipaddress import ip_network
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, PositiveInt, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from .errors import Refusal

MIB = 1024 * 1024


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
        """As uvicorn reads them. It takes any other text for a name that no caller has."""
        entries = proxies.replace(",", " ").split()
        return "*" if entries == ["*"] else ",".join(map(_network, entries))

    @property
    def is_https(self) -> bool:
        return self.url.startswith("https://")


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
            f"GOLDBOARD_{str(each['loc'][0]).upper()}: {each['msg'].removeprefix('Value error, ')}."
            for each in error.errors()
        )
        raise Refusal("\n".join(lines)) from None


def bundled(folder: Literal["migrations", "static", "templates"]) -> Path:
    """A folder that a wheel holds inside the package and a checkout beside it."""
    package = Path(__file__).parent
    inside = package / "_data" / folder
    return inside if inside.is_dir() else package.parent / folder
