"""The files around a population's RFT densities: reference answers in, densities out."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from foveate.core.errors import InputError
from foveate.core.fields import FOUR_FIELD_NAMES
from foveate.core.plain import plain
from foveate.formats.atomic import write_json
from foveate.formats.table import read_table
from foveate.formats.text import MIB, read_text

FORMAT = "foveate-densities"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class StoredDensities:
    seen: tuple[float, ...]
    unseen: tuple[float, ...]
    n_fields: int
    format: str = FORMAT
    version: int = FORMAT_VERSION


@dataclass(frozen=True)
class Viewer:
    """One row of a densities manifest."""

    file: Path
    answers: Path
    trials: Path | None


def write_densities(path: str | PathLike[str], densities: StoredDensities) -> None:
    write_json(path, plain(densities))


def read_densities(path: str | PathLike[str]) -> StoredDensities:
    try:
        stored = TypeAdapter(StoredDensities).validate_json(read_text(path, max_bytes=MIB))
    except ValidationError as error:
        raise InputError.at(
            path, "this is not a densities file. Make one with `foveate acuity densities`."
        ) from error
    if stored.format != FORMAT or stored.version > FORMAT_VERSION:
        raise InputError.at(path, "a newer foveate wrote these densities. Upgrade foveate.")
    return stored


def read_answers(path: str | PathLike[str]) -> list[tuple[float, bool]]:
    """The reference test's trials, as (cpd, whether the answer was right)."""
    table = read_table(path, ["cpd", "target", "answer"])
    levels_cpd = table.numbers("cpd", required=True)
    if (levels_cpd <= 0).any():
        raise table.error(int(levels_cpd.argmin()), "cpd must be above 0. Correct it.")
    targets, answers = (table.choices(name, FOUR_FIELD_NAMES) for name in ("target", "answer"))
    return list(zip(levels_cpd.tolist(), map(str.__eq__, targets, answers), strict=True))


def read_viewers(path: str | PathLike[str]) -> list[Viewer]:
    """A manifest of file, answers and (for a tracker's file) trials, relative to itself."""
    table, folder = read_table(path, ["file", "answers"]), Path(path).parent
    files, answers = (table.texts(name, required=True) for name in ("file", "answers"))
    return [
        Viewer(folder / file, folder / answer, folder / trials if trials else None)
        for file, answer, trials in zip(files, answers, table.texts("trials"), strict=True)
    ]
