"""The samples of a scan saved as a table. A long one is parsed a piece at a time."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from foveate.core.arrays import Floats
from foveate.formats.cells import Need, is_cut
from foveate.formats.table import Table, find_header, parse_table, read_table
from foveate.formats.text import MIB, to_utf8
from foveate.optics.instrument import UNUSED, Instrument

PIECE_BYTES = 2 * MIB
_TAIL_BYTES = 16_384
_FILLER = b" \t\r\n,;"


def read_pieces(file: Path, instrument: Instrument) -> Iterator[Table]:
    names = [name for name in instrument.channels if not name.startswith(UNUSED)]
    needs: list[Need] = [tuple(dict.fromkeys([name, _british(name)])) for name in names]
    if not is_long(file):
        yield read_table(file, needs, samples=True)
        return
    header, n_lines = None, 0
    with file.open("rb") as stream:
        while piece := stream.read(PIECE_BYTES) + stream.readline():
            if header and not piece.strip(_FILLER):
                continue
            text = to_utf8(file, piece)
            below = header and replace(header, line=n_lines, end=0)
            header = below or find_header(file, text, needs)
            yield parse_table(file, text, header, samples=True)
            n_lines += text.count(b"\n")


def is_long(file: Path) -> bool:
    """Whether it is worth cutting at its line ends, and can be: gzip and UTF-16 hold zero bytes."""
    if not file.is_file() or file.stat().st_size <= 2 * PIECE_BYTES:
        return False
    with file.open("rb") as stream:
        return b"\0" not in stream.read(_TAIL_BYTES)


def breaks_off(file: Path, first: Table) -> bool:
    """Whether a long table's last line is cut."""
    with file.open("rb") as stream:
        stream.seek(max(0, file.stat().st_size - _TAIL_BYTES))
        return is_cut(stream.read(), first.header)


def samples_of(table: Table, instrument: Instrument) -> Floats:
    names = [name if name in table else _british(name) for name in instrument.channels]
    return np.column_stack([table.numbers(name) for name in names])


def _british(name: str) -> str:
    return name.replace("center", "centre")
