"""Files that appear whole or not at all."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from foveate.core.errors import InputError


@contextmanager
def replacing(path: str | PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path to write, and move it to `path` only if the block finishes."""
    target = Path(path)
    if target.is_dir():
        raise InputError.at(target, "this is a folder. Give the name of a file to write.")
    if not target.parent.is_dir():
        raise InputError.at(target, f"the folder {target.parent} does not exist. Create it first.")
    scratch = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_json(path: str | PathLike[str], values: object) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(values, indent=2) + "\n", encoding="utf-8")
