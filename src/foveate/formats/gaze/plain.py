"""The plain gaze table: time_s or t_ms, x_px and y_px."""

from collections.abc import Iterator
from dataclasses import replace

from foveate.formats.cells import Header
from foveate.formats.gaze.columns import Sheet, read_samples
from foveate.formats.gaze.mapping import ColumnMapping
from foveate.formats.gaze.raw import Raw

_WHO = ("participant", "subject", "child", "recording")
WHO_COLUMNS = tuple(word + end for word in _WHO for end in ("", "_id", "_name"))


def recognises(header: Header) -> bool:
    times = ("time_s", "t_s", "t_ms", "time_ms")
    xs, ys = ((f"{axis}_px", f"left_{axis}_px", f"right_{axis}_px") for axis in "xy")
    return not header.lacks([times, xs, ys])


def read(sheet: Sheet) -> Iterator[Raw]:
    time = str(sheet.find("time_s", "t_s", "t_ms", "time_ms"))
    mapping = ColumnMapping(
        time=time,
        time_unit="ms" if time.endswith("_ms") else "s",
        unit="px",
        both=sheet.eye("{}_px", distance="distance_mm"),
        message=sheet.find("message"),
        recording=sheet.present(*WHO_COLUMNS),
    )
    left, right = (
        sheet.eye(f"{side}_{{}}_px", distance="distance_mm") for side in ("left", "right")
    )
    by_eye = replace(mapping, left=left, right=right)
    for name, table in sheet.recordings(by_eye):
        # A table may carry the eyes' columns with nothing in them.
        has_eyes = any(table.column(eye.x).count() for eye in (left, right) if eye)
        yield read_samples(
            table, by_eye if has_eyes or not mapping.both else mapping, "plain", name
        )
