"""Settings files: TOML, read into a frozen dataclass that checks its own values."""

import tomllib
from collections.abc import Mapping
from dataclasses import fields
from difflib import get_close_matches
from os import PathLike
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from foveate.core.display import Display
from foveate.core.errors import InputError
from foveate.formats.names import key
from foveate.formats.text import MIB, read_text

Model = TypeVar("Model")

MAX_BYTES = MIB
_MISSPELLING_LIKENESS = 0.8


def read_display(path: str | PathLike[str]) -> Display:
    return read_settings(path, Display)


def read_settings(path: str | PathLike[str], model: type[Model]) -> Model:
    """Fill a dataclass from a TOML file. Other keys are notes, unless they look misspelled."""
    values = _read_toml(path)
    unset = [field.name for field in fields(model) if field.name not in values]  # type: ignore[arg-type]
    for name in values.keys() - {field.name for field in fields(model)}:  # type: ignore[arg-type]
        if meant := get_close_matches(name, unset, 1, _MISSPELLING_LIKENESS):
            raise InputError.at(
                path, f"{name} is not a setting. Write {meant[0]}, and check its unit."
            )
    try:
        return TypeAdapter(model).validate_python(values)
    except ValidationError as error:
        raise InputError.at(path, " ".join(map(_describe, error.errors()))) from error


def _read_toml(path: str | PathLike[str]) -> dict[str, Any]:
    try:
        values = tomllib.loads(read_text(path, max_bytes=MAX_BYTES).decode())
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError.at(
            path,
            f"this is not valid TOML: {error}. Write one `name = value` a line, with "
            "decimal points, no units, and straight quotation marks around text.",
        ) from error
    named = {key(name): value for name, value in values.items()}
    if len(named) < len(values):
        raise InputError.at(path, "a setting is given twice, in two spellings. Delete one.")
    return named


def _describe(fault: Mapping[str, Any]) -> str:
    name = ".".join(map(str, fault["loc"]))
    if fault["type"] == "missing":
        return f"{name} is missing. Add a line `{name} = ...`."
    if fault["type"] == "value_error":
        return str(fault["ctx"]["error"])
    return f"{name} is {fault['input']!r}. {fault['msg']}."
