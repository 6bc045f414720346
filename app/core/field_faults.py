"""Why a field was refused, in our words and not the validator's."""

from collections.abc import Mapping
from typing import Any

_WHOLE = "must be a whole number"
_FAULTS = {
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), _WHOLE),
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), "must be a number"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "must be true or false"),
    **dict.fromkeys(("literal_error", "enum"), "must be one of {expected}"),
    **dict.fromkeys(("dict_type", "model_type", "model_attributes_type"), "must be an object"),
    "int_parsing_size": "is too large",
    "string_type": "must be text",
    "list_type": "must be a list",
    "missing": "is required",
    "extra_forbidden": "is not a known field",
    "string_too_short": "cannot be empty",
    "string_too_long": "takes at most {max_length:,} characters",
    "too_long": "takes at most {max_length:,} items",
    "greater_than_equal": "must be at least {ge:,}",
    "less_than_equal": "must be at most {le:,}",
}


def fault_of(error: Mapping[str, Any]) -> str:
    """Return what follows the field's name, for one of pydantic's errors."""
    if fault := _FAULTS.get(error["type"]):
        return fault.format_map(error.get("ctx", {}))
    return str(error["msg"]).removeprefix("Value error, ")
