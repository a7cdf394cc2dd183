"""Recordings that people labelled (Hooge 2018, Lund 2013), and agreement with their labels."""

import json
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from foveate.core.display import Display
from foveate.core.samples import Gaze


@dataclass(frozen=True)
class Labelled:
    gaze: Gaze
    display: Display
    labels: np.ndarray  # (samples, coders); True for a fixation


def read_labelled(folder, pattern):
    geometry = json.loads((folder / "geometry.json").read_text())
    display = Display(*geometry["screen_px"], geometry["screen_mm"][0], geometry["distance_mm"])
    tables = (
        np.genfromtxt(path, delimiter=",", skip_header=1) for path in sorted(folder.glob(pattern))
    )
    return [
        Labelled(Gaze(table[:, 0] / 1000, table[:, 1], table[:, 2]), display, table[:, 3:] == 1)
        for table in tables
    ]


def in_spans(t_s, spans_s):
    """Which samples lie in a (start, end) span, both ends included."""
    inside = np.zeros(len(t_s), dtype=bool)
    for start_s, end_s in spans_s:
        inside[t_s.searchsorted(start_s) : t_s.searchsorted(end_s, side="right")] = True
    return inside


def kappa(first, second):
    chance = first.mean() * second.mean() + (1 - first.mean()) * (1 - second.mean())
    return ((first == second).mean() - chance) / (1 - chance)


def kappa_with_coders(recordings, found):
    """Cohen's kappa over the pooled samples, as the mean over the coders."""
    pooled = np.concatenate(found)
    return np.mean([kappa(pooled, coder) for coder in _coders(recordings)])


def kappa_between_coders(recordings):
    return np.mean([kappa(*pair) for pair in combinations(_coders(recordings), 2)])


def _coders(recordings):
    return np.vstack([recording.labels for recording in recordings]).T
