"""The calibration file: one of the paper's classifiers and its instrument, in JSON."""

from dataclasses import dataclass, field
from os import PathLike
from typing import Any

from pydantic import TypeAdapter, ValidationError

from foveate.core.errors import InputError
from foveate.core.plain import plain
from foveate.formats.atomic import write_json
from foveate.formats.text import MIB, read_text
from foveate.optics.instrument import Instrument

FORMAT = "foveate-calibration"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class StoredCalibration:
    method: str
    coefficients: tuple[float, ...]  # a0, a1... of the paper's equation 6
    central_above: bool
    instrument: Instrument
    simulated: bool
    about: dict[str, Any] = field(default_factory=dict)  # for people: the rule, and its scores


@dataclass(frozen=True)
class _Mark:
    format: str
    version: int


def write_calibration(path: str | PathLike[str], calibration: StoredCalibration) -> None:
    values = {**plain(_Mark(FORMAT, FORMAT_VERSION)), **plain(calibration)}
    write_json(path, values)


def read_calibration(path: str | PathLike[str]) -> StoredCalibration:
    text = read_text(path, max_bytes=MIB)
    try:
        mark = TypeAdapter(_Mark).validate_json(text)
        if mark.format != FORMAT or mark.version > FORMAT_VERSION:
            raise InputError.at(
                path,
                f"its format is {mark.format} version {mark.version}, and this foveate reads "
                f"{FORMAT} up to version {FORMAT_VERSION}. Upgrade foveate, or calibrate again.",
            )
        return TypeAdapter(StoredCalibration).validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = " ".join([*map(str, fault["loc"]), fault["msg"].lower()])
        raise InputError.at(
            path,
            f"this is not a calibration, or it is damaged ({cause}). "
            "Make one with `foveate alignment calibrate`.",
        ) from error
