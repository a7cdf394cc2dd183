"""The sample lines of an ASC file, parsed a slice at a time so that memory stays small."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from foveate.core.arrays import Floats, Ints

_SLICE_BYTES = 4 * 1024**2
_CELLS_PER_EYE = 3  # x, y and pupil
# In remote mode, the eyes' flags are followed by the target's x, y and distance.
_REMOTE_SAMPLE = re.compile(rb"\n(\d[^\n]*?\t) *[.A-Za-z]{3,5} *\t[^\t\n]+\t[^\t\n]+\t *[\d.]")
_TO_TABS_AND_POINTS = {",": bytes.maketrans(b",", b"\t"), "": bytes.maketrans(b";,", b"\t.")}


@dataclass(frozen=True)
class Layout:
    eyes: tuple[str, ...]
    remote: bool
    separator: str  # a tab, unless a spreadsheet or an editor saved the file


@dataclass(frozen=True)
class Run:
    layout: Layout
    start: int
    stop: int
    first_line: int


@dataclass(frozen=True, eq=False)
class Samples:
    t_s: Floats
    left: Floats | None
    right: Floats | None
    distance_mm: Floats | None
    lines: Ints


def read_runs(text: bytes, runs: Sequence[Run]) -> Samples | None:
    frames = [frame for run in runs for frame in _frames(text, run) if len(frame)]
    if not frames:
        return None
    cells = pl.concat(frames, how="diagonal")
    left, right = (
        np.column_stack([cells[f"{eye}_{axis}"].to_numpy() for axis in "xy"])
        if f"{eye}_x" in cells.columns
        else None
        for eye in ("left", "right")
    )
    distance_mm = cells["distance"].to_numpy() if "distance" in cells.columns else None
    return Samples(cells["t"].to_numpy() / 1000, left, right, distance_mm, cells["line"].to_numpy())


def _frames(text: bytes, run: Run) -> Iterator[pl.DataFrame]:
    start, line = run.start, run.first_line
    while start < run.stop:
        stop = text.find(b"\n", start + _SLICE_BYTES, run.stop) + 1 or run.stop
        lines = _tabbed(text[start:stop], run.layout.separator)
        yield _parse(lines, run.layout, line)
        start, line = stop, line + lines.count(b"\n")


def _tabbed(lines: bytes, separator: str) -> bytes:
    lines = lines.translate(_TO_TABS_AND_POINTS["," if separator == "," else ""], b'"')
    if separator not in "\t;,":
        return re.sub(rb"(?<=\S) +", b"\t", lines)
    return re.sub(rb" +(?=[\t\n])", b"", lines) if re.search(rb"\d \t[ \d]", lines) else lines


def _parse(lines: bytes, layout: Layout, first_line: int) -> pl.DataFrame:
    wanted = {0: "t"}
    for index, eye in enumerate(layout.eyes):
        wanted |= {_CELLS_PER_EYE * index + 1: f"{eye}_x", _CELLS_PER_EYE * index + 2: f"{eye}_y"}
    remote = _REMOTE_SAMPLE.search(lines) if layout.remote else None
    if remote and (position := remote[1].count(b"\t") + 3) not in wanted:
        wanted[position] = "distance"
    names = [wanted.get(position, f"unused_{position}") for position in range(max(wanted) + 1)]
    cells = pl.read_csv(
        "\t".join(names).encode() + b"\n" + lines,
        separator="\t",
        quote_char=None,
        schema={name: pl.String if name == "distance" else pl.Float64 for name in names},
        columns=sorted(wanted),
        truncate_ragged_lines=True,
        ignore_errors=True,  # keywords, and the dot of a lost eye, become null
    )
    cells = cells.with_columns(line=pl.int_range(pl.len()) + first_line)
    if "distance" in cells.columns:
        # The distance shares its cell with the target's flags.
        number = pl.col("distance").str.extract(r"^\s*(\d+\.?\d*)")
        cells = cells.with_columns(number.cast(pl.Float64, strict=False))
    return cells.filter(pl.col("t").is_finite())
