"""Small versioned JSON files in the data folder."""

import json
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from foveate.core.errors import InputError
from foveate.formats.atomic import write_json

FORMAT_VERSION = 1
T = TypeVar("T")


def read_stored(path: Path, shape: TypeAdapter[T], default: T) -> T:
    """The file's value, or `default` where it was never saved."""
    if not path.exists():
        return default
    try:
        content = json.loads(path.read_bytes())
        if content["version"] <= FORMAT_VERSION:
            return shape.validate_python(content[path.stem])
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError.at(path, "the file is damaged. Delete it and set up again.") from error
    raise InputError.at(
        path,
        f"its format is version {content['version']}, and this foveate reads up to "
        f"{FORMAT_VERSION}. Upgrade foveate.",
    )


def write_stored(path: Path, shape: TypeAdapter[T], value: T) -> None:
    content = {"version": FORMAT_VERSION, path.stem: shape.dump_python(value, mode="json")}
    path.parent.mkdir(parents=True, exist_ok=True)
    write_json(path, content)
