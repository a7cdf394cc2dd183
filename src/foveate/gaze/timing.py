"""How much time each sample stands for."""

import numpy as np

from foveate.core.arrays import Floats
from foveate.core.samples import Gaze

ROUNDING_S = 1e-6  # a shorter time is an artefact of floating point
_NEIGHBOURS = 7  # steps on each side that set the local sampling period
_JITTER = 1.75  # a step of more periods than this has lost a row
_LONGEST_PERIOD_S = 0.2  # slower than any tracker or webcam


def sampling_period_s(t_s: Floats) -> float | None:
    """The median of the positive time steps, or None if there is none."""
    steps_s = np.diff(t_s)
    steps_s = steps_s[steps_s > 0]
    return float(np.median(steps_s)) if len(steps_s) else None


def row_durations_s(t_s: Floats) -> Floats:
    """The time from each row to the next, or one sampling period where rows are absent.

    The period is local, because trackers change their rate within a recording.
    """
    steps_s = np.diff(t_s, append=np.inf)
    moving = np.flatnonzero(steps_s > 0)
    if len(moving) < 2:
        return np.zeros(len(t_s))
    moves_s = steps_s[moving]
    long = np.flatnonzero(moves_s > min(_JITTER * moves_s.min(), _LONGEST_PERIOD_S))
    padded_s = np.pad(moves_s, _NEIGHBOURS, mode="reflect")
    nearby_s = np.lib.stride_tricks.sliding_window_view(padded_s, 2 * _NEIGHBOURS + 1)[long]
    # Below the median, so that the period holds when half of the rows are absent.
    period_s = np.sort(nearby_s, axis=1)[:, _NEIGHBOURS - 2]
    period_s = np.minimum(period_s, _LONGEST_PERIOD_S)
    steps_s[moving[long]] = np.where(moves_s[long] > _JITTER * period_s, period_s, moves_s[long])
    return steps_s


def tracked_durations_s(gaze: Gaze) -> Floats:
    """The time that each sample shows where the eyes were: zero for a lost one."""
    return np.where(gaze.valid, row_durations_s(gaze.t_s), 0.0)
