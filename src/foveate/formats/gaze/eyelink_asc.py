"""EyeLink's ASC text, monocular, binocular and remote.

Python reads only the few lines that start with a keyword. They tell how the samples between
them are laid out, and polars parses those in bulk.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, groupby, pairwise
from pathlib import Path

from foveate.core.errors import InputError
from foveate.core.findings import Finding
from foveate.formats.gaze.eyelink import marker, on_screen
from foveate.formats.gaze.eyelink_asc_samples import Layout, Run, read_runs
from foveate.formats.gaze.raw import Marker, Raw
from foveate.formats.table import cut_line

_HEAD_BYTES = 65_536
_MARK = re.compile(
    rb'^[ "]*(\*\* CONVERTED FROM|\*\* TYPE:|MSG\W+\d+ |START\W+\d+\W+(LEFT|RIGHT)\W)',
    re.IGNORECASE | re.MULTILINE,
)
# The look-ahead turns a sample's line away at its first character.
_KEYWORD = rb'[ "]*(MSG|START|END|SAMPLES|\*\* DATE)\b([^\n]*)'
_FIRST_LINE = re.compile(_KEYWORD, re.IGNORECASE)
_LATER_LINE = re.compile(rb"\n(?!\d)" + _KEYWORD, re.IGNORECASE)
_MESSAGE = re.compile(r'[\s;,"]*(\d+(?:[.,]\d+(?= ))?)[\s;,]*(.*)')


@dataclass(frozen=True)
class _Line:
    keyword: str
    rest: str
    offset: int
    number: int


def recognises(text: bytes) -> bool:
    return _MARK.search(text, 0, _HEAD_BYTES) is not None


def read(path: Path, text: bytes) -> Iterator[Raw]:
    """One recording for each converted file that the text holds."""
    end = _end_of_whole_lines(text)
    cut = (cut_line(text),) if end < len(text) else ()
    lines = list(_keyword_lines(text, end))
    dates = [index for index, line in enumerate(lines) if line.keyword == "** DATE"]
    spans = list(pairwise([0, *dates[1:], len(lines)]))
    for number, (first, last) in enumerate(spans, 1):
        own, stop = lines[first:last], lines[last].offset if last < len(lines) else end
        samples = read_runs(text, _runs(path, own, stop))
        if samples is None:
            raise InputError.at(
                path, "this EyeLink file has no samples. Convert it again, with samples and events."
            )
        yield on_screen(
            Raw(
                path,
                "eyelink_asc",
                samples.t_s,
                samples.left,
                samples.right,
                distance_mm=samples.distance_mm,
                markers=tuple(_markers(own)),
                lines=samples.lines,
                name=str(number) if len(spans) > 1 else "",
                findings=(cut if stop == end else ()) + _missing_end(own),
            )
        )


def _end_of_whole_lines(text: bytes) -> int:
    """A last sample with no line end is whole only if it is as long as the one above it."""
    start = text.rfind(b"\n") + 1
    last, above = text[start:].strip(), text[text.rfind(b"\n", 0, start - 1) + 1 : start].strip()
    is_cut = last[:1].isdigit() and (len(last) < len(above) or not above[:1].isdigit())
    return start if is_cut else len(text)


def _keyword_lines(text: bytes, end: int) -> Iterator[_Line]:
    number, offset = 1, 0
    for match in chain([_FIRST_LINE.match(text, 0, end)], _LATER_LINE.finditer(text, 0, end)):
        if match:
            number += text.count(b"\n", offset, match.start(1))
            offset = match.start(1)
            yield _Line(match[1].decode().upper(), match[2].decode(), offset, number)


def _runs(path: Path, lines: list[_Line], end: int) -> list[Run]:
    """The stretches of text over which the samples keep one layout."""
    starts = [line for line in lines if line.keyword in ("START", "SAMPLES")]
    # SAMPLES follows START, and says more. Only a file with none is read by its START lines.
    starts = [line for line in starts if line.keyword == "SAMPLES"] or starts
    firsts = [next(run) for _, run in groupby(starts, lambda line: _layout(path, line))]
    offsets = [*(line.offset for line in firsts), end]
    return [
        Run(_layout(path, line), line.offset, stop, line.number)
        for line, stop in zip(firsts, offsets[1:], strict=True)
    ]


def _layout(path: Path, line: _Line) -> Layout:
    words = re.findall("[A-Z]+", line.rest.upper())
    eyes = tuple(eye for eye in ("left", "right") if eye.upper() in words)
    if not eyes or {"HREF", "PUPIL"} & set(words[:1]):
        raise InputError.at(
            path,
            "these samples are not an eye's gaze on the screen. Convert the EDF file again, "
            "with GAZE as the type of sample.",
            line=line.number,
        )
    return Layout(eyes, "HTARGET" in words, line.rest.lstrip(' "')[:1] or " ")


def _markers(lines: list[_Line]) -> Iterator[Marker]:
    for line in lines:
        if line.keyword == "MSG" and (message := _MESSAGE.match(line.rest)):
            t_ms = float(message[1].replace(",", "."))
            yield marker(t_ms, message[2].rstrip(' \t;,"'), line.number)


def _missing_end(lines: list[_Line]) -> tuple[Finding, ...]:
    edges = [line for line in lines if line.keyword in ("START", "END")]
    if not edges or edges[-1].keyword == "END":
        return ()
    message = (
        f"The block that starts in line {edges[-1].number} has no END line, so the recording "
        "was cut short. All its whole samples are kept."
    )
    return (Finding("no_end_line", message),)
