"""The plots of a visit's report. Shape and fill carry the meaning, so they survive grey print."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from foveate.core.units import cpd_from_logmar, logmar_from_cpd
from foveate.report.page import BLUE, GREY, INK, new_figure
from foveate.report.visit_sheet import Chart, Point, Track

_WIDTH_IN = 7.2
_TEXT_PT = 8
_MARGIN_LOGMAR = 0.15
_ARROW_LOGMAR = 0.25
_TRACKS_A_ROW = 2
_POINTS: dict[str, tuple[str, dict[str, Any]]] = {
    "now": ("This visit, 95% interval", {"marker": "o", "ms": 6, "color": BLUE}),
    "earlier": ("Earlier visits", {"marker": "o", "ms": 5, "color": INK, "mfc": "w"}),
    "cards": ("Cards", {"marker": "D", "ms": 6, "color": INK, "mfc": "none"}),
}
_RESPONSES: dict[str, tuple[tuple[str, ...], dict[str, Any]]] = {
    "Looked at the grating": (("hit",), {"marker": "o", "color": BLUE}),
    "Did not": (("miss", "unsure"), {"marker": "x", "color": INK}),
    "Scored by looking time": (("watched",), {"marker": "s", "color": INK, "mfc": "w"}),
    "Not counted": (("unwatched", "peeked", "void"), {"marker": ".", "color": GREY}),
}


def norm_figure(chart: Chart) -> Figure:
    figure = new_figure(_WIDTH_IN, 2.5)
    panels = figure.subplots(1, len(chart.captions), sharey=True, squeeze=False)[0]
    levels = [*chart.mean_logmar, *chart.limit_logmar]
    for point in chart.points:
        levels += [point.logmar - _ARROW_LOGMAR * point.at_least, *(point.interval_logmar or ())]
    poorest, finest = max(levels) + _MARGIN_LOGMAR, min(levels) - _MARGIN_LOGMAR
    oldest = max([chart.ages_months[-1], *(point.age_months + 1 for point in chart.points)])
    for axes, (eye, caption) in zip(panels, chart.captions.items(), strict=True):
        norm_lines = _draw_norm(axes, chart, poorest)
        for point in chart.points:
            if point.eye == eye:
                _draw_point(axes, point)
        axes.set(xlim=(-1, oldest), ylim=(poorest, finest))
        axes.xaxis.set_major_locator(MaxNLocator(9, steps=[1, 1.2, 2.4, 6]))
        axes.set_title(caption, size=_TEXT_PT + 1, weight="bold", loc="left")
        axes.set_xlabel("Corrected age, months", size=_TEXT_PT)
    _label_levels(panels[0], poorest, finest)
    for axes in panels:
        axes.tick_params(labelsize=_TEXT_PT)
    marks = {str(line.get_label()): line for line in norm_lines}
    for kind, (label, style) in _POINTS.items():
        if any(point.kind == kind for point in chart.points):
            marks[label] = Line2D([], [], ls="", **style)
    _add_legend(figure, marks)
    return figure


def tracks_figure(tracks: Sequence[Track]) -> Figure:
    n_rows = math.ceil(len(tracks) / _TRACKS_A_ROW)
    figure = new_figure(_WIDTH_IN, 0.4 + 1.7 * n_rows)
    panels = figure.subplots(n_rows, _TRACKS_A_ROW, sharey=True, squeeze=False).ravel()
    marks: dict[str, Line2D] = {}
    for axes, track in zip(panels, tracks, strict=False):
        marks |= _draw_track(axes, track)
    for axes in panels[len(tracks) :]:
        axes.remove()
    levels = [logmar_from_cpd(cpd) for track in tracks for cpd in track.cpds]
    poorest, finest = max(levels) + _MARGIN_LOGMAR, min(levels) - _MARGIN_LOGMAR
    panels[0].set_ylim(poorest, finest)
    for axes in panels[::_TRACKS_A_ROW]:
        _label_levels(axes, poorest, finest)
    _add_legend(figure, marks)
    return figure


def _draw_norm(axes: Axes, chart: Chart, poorest_logmar: float) -> list[Line2D]:
    ages = chart.ages_months
    axes.fill_between(ages, chart.limit_logmar, poorest_logmar, color="#e6e8ec", lw=0)
    if chart.age_months is not None:
        axes.axvline(chart.age_months, color=GREY, lw=0.6, ls=":")
    return [
        *axes.plot(ages, chart.mean_logmar, color=INK, lw=0.8, label="Norm's mean"),
        *axes.plot(ages, chart.limit_logmar, color=INK, lw=1, ls="--", label="Lower limit"),
    ]


def _draw_point(axes: Axes, point: Point) -> None:
    style = _POINTS[point.kind][1]
    place = (point.age_months, point.logmar)
    axes.plot(*place, **style)
    if point.at_least:
        tip = (point.age_months, point.logmar - _ARROW_LOGMAR)
        axes.annotate("", tip, place, arrowprops={"arrowstyle": "->", "color": style["color"]})
    elif point.interval_logmar:
        ages = [point.age_months] * 2
        axes.plot(ages, point.interval_logmar, marker="_", lw=1.2, color=style["color"])


def _draw_track(axes: Axes, track: Track) -> dict[str, Line2D]:
    numbers = np.arange(1, len(track.cpds) + 1)
    levels = np.array([logmar_from_cpd(cpd) for cpd in track.cpds])
    marks = {}
    for label, (responses, style) in _RESPONSES.items():
        if (chosen := np.isin(track.responses, responses)).any():
            (marks[label],) = axes.plot(numbers[chosen], levels[chosen], ls="", ms=4, **style)
    if track.result_cpd:
        marks["Result"] = axes.axhline(logmar_from_cpd(track.result_cpd), color=INK, lw=0.8)
    axes.set_title(track.title, size=_TEXT_PT + 1, loc="left")
    axes.set_xlabel("Grating", size=_TEXT_PT)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.tick_params(labelsize=_TEXT_PT)
    return marks


def _label_levels(axes: Axes, poorest_logmar: float, finest_logmar: float) -> None:
    """A tick at each octave, in the cycles/degree that cards are marked in."""
    lowest, highest = (math.log2(cpd_from_logmar(one)) for one in (poorest_logmar, finest_logmar))
    cpds = [2.0**octave for octave in range(math.ceil(lowest), math.floor(highest) + 1)]
    axes.set_yticks([logmar_from_cpd(cpd) for cpd in cpds], [f"{cpd:.3g}" for cpd in cpds])
    axes.set_ylabel("Cycles/degree", size=_TEXT_PT)


def _add_legend(figure: Figure, marks: dict[str, Line2D]) -> None:
    handles, labels = list(marks.values()), list(marks)
    figure.legend(
        handles, labels, loc="outside lower center", ncols=5, frameon=False, fontsize=_TEXT_PT
    )
