"""The sample lines of an ASC file, parsed a slice at a time so that memory stays small."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from foveate.core.arrays import Floats, Ints
from foveate.formats.cells import slices

_CELLS_PER_EYE = 3  # x, y and pupil
# In remote mode, the eyes' flags are followed by the target's x, y and distance.
_REMOTE_SAMPLE = re.compile(rb"\n(\d[^\n]*?\t)[.A-Za-z]{3,5}\t[^\t\n]+\t[^\t\n]+\t[\d.]")
_TEXT_CELLS = ("pupil", "distance")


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
    # Room for every line, filled in place: joining the slices afterwards would double the peak.
    room = sum(text.count(b"\n", run.start, run.stop) + 1 for run in runs)
    t_s, lines = np.empty(room), np.empty(room, dtype=np.int64)
    eyes = {eye for run in runs for eye in run.layout.eyes}
    points = {eye: np.full((room, 2), np.nan) for eye in eyes}
    distance_mm = np.full(room, np.nan) if any(run.layout.remote for run in runs) else None
    end = 0
    for run in runs:
        for cells in _frames(text, run):
            rows, end = slice(end, end + len(cells)), end + len(cells)
            t_s[rows], lines[rows] = cells["t"].to_numpy() / 1000, cells["line"].to_numpy()
            for eye in run.layout.eyes:
                points[eye][rows] = cells.select(f"{eye}_x", f"{eye}_y").to_numpy()
            if distance_mm is not None and "distance" in cells.columns:
                distance_mm[rows] = cells["distance"].to_numpy()
    left, right = (points[eye][:end] if eye in eyes else None for eye in ("left", "right"))
    distance_mm = None if distance_mm is None else distance_mm[:end]
    return Samples(t_s[:end], left, right, distance_mm, lines[:end]) if end else None


def _frames(text: bytes, run: Run) -> Iterator[pl.DataFrame]:
    line = run.first_line
    for lines in slices(text, run.start, run.stop):
        yield _parse(_tabbed(lines, run.layout.separator), run.layout, line)
        line += lines.count(b"\n")


def _tabbed(lines: bytes, separator: str) -> bytes:
    """With tabs between the cells, decimal points, and no padding."""
    if separator not in "\t;,":
        lines = re.sub(rb"(?<=\S) +", b"\t", lines)
    marks = bytes.maketrans(b";,", b"\t\t" if separator == "," else b"\t.")
    return lines.translate(marks, b' "')


def _parse(lines: bytes, layout: Layout, first_line: int) -> pl.DataFrame:
    wanted = {0: "t", _CELLS_PER_EYE: "pupil"}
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
        schema={name: pl.String if name in _TEXT_CELLS else pl.Float64 for name in names},
        columns=sorted(wanted),
        truncate_ragged_lines=True,
        ignore_errors=True,  # keywords, and the dot of a lost eye, become null
    )
    cells = cells.with_columns(line=pl.int_range(pl.len()) + first_line)
    if "distance" in cells.columns:
        # The distance shares its cell with the target's flags.
        number = pl.col("distance").str.extract(r"^(\d+\.?\d*)")
        cells = cells.with_columns(number.cast(pl.Float64, strict=False))
    # Lines of a calibration's report can start with a number too, but they have no pupil.
    return cells.filter(pl.col("t").is_finite() & pl.col("pupil").is_not_null()).drop("pupil")
