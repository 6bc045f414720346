"""What a team says about an entry."""

import re
from decimal import Decimal
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from ..db.text import is_invisible, one_line, paragraphs
from ..spec.fields import Value

MAX_PARAMETER_COUNT = 10**15

_MAGNITUDES = {"": 0, "k": 3, "m": 6, "b": 9, "t": 12}


def _entry_name(name: str) -> str:
    if not (name := one_line(name)):
        raise ValueError("cannot be empty")
    if is_invisible(name):
        raise ValueError("holds only invisible characters. Use a letter, a digit or a symbol")
    return name


def _web_address(address: str) -> str | None:
    if not (address := one_line(address)):
        return None
    parts = urlsplit(address)
    if parts.scheme not in ("http", "https") or not parts.hostname or " " in address:
        raise ValueError("must be a web address that starts with http:// or https://")
    return address


def _spelled_count(count: object) -> object:
    if not isinstance(count, str):
        return count
    plain = re.sub(r"[,_ ](?=\d{3}(\D|$))", "", count.strip()[:100].lower())
    if not (found := re.fullmatch(r"(\d{1,20}(?:\.\d{1,20})?) ?([kmbt]?)", plain)):
        raise ValueError("must be a number, such as 340000000, 340M or 1.5B")
    if (number := Decimal(found[1]).scaleb(_MAGNITUDES[found[2]])) != int(number):
        raise ValueError("must be a whole number. For millions or billions, write 340M or 1.5B")
    return number


def _one_character_a_break(text: object) -> object:
    """Make each line break one character, as a browser counts it, though it sends two."""
    return text.replace("\r\n", "\n") if isinstance(text, str) else text


EntryName = Annotated[str, Field(min_length=1, max_length=100), AfterValidator(_entry_name)]
Description = Annotated[
    str, Field(max_length=5000), BeforeValidator(_one_character_a_break), AfterValidator(paragraphs)
]
ModelUrl = Annotated[str, Field(max_length=500), AfterValidator(_web_address)]
ParameterCount = Annotated[
    int, Field(ge=0, le=MAX_PARAMETER_COUNT), BeforeValidator(_spelled_count)
]


class UploadOptions(BaseModel):
    """The fields beside the files. A check needs none of them."""

    name: EntryName | None = None
    description: Description = ""
    model_url: ModelUrl | None = None
    parameter_count: ParameterCount | None = None
    public: bool | None = Field(default=None, description="By default, as the rules say: private.")
    anonymous: bool = Field(default=False, description="Leave the team's name off a public entry.")
    phase: str | None = Field(default=None, description="By default, the phase that opened last.")
    team: str | None = Field(
        default=None,
        max_length=500,
        description="By default, the team that you entered with, or else your default team.",
    )
    label_order: str | None = Field(
        default=None,
        max_length=10_000,
        description="What integers mean: huggingface, jiant, fairseq, or all the classes or tags.",
    )


class EntryEdit(BaseModel):
    """Only the fields that are sent change. Null clears the link or the parameter count."""

    model_config = ConfigDict(extra="forbid")

    name: EntryName | None = None
    description: Description | None = None
    model_url: ModelUrl | None = None
    parameter_count: ParameterCount | None = None
    fields: dict[str, Value | None] = Field(
        default_factory=dict,
        description="Values of the benchmark's fields, by name. Null clears one; the others stay.",
    )
    public: bool | None = None
    anonymous: bool | None = None
    final: bool | None = Field(default=None, description="Choose it for the final standings.")
    withdrawn: bool | None = Field(
        default=None, description="Gives no quota back. False restores it as it was."
    )
