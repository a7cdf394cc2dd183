"""The default detector: a saccade is a step in position that the noise cannot explain."""

import numpy as np

from foveate.gaze.track import Runs, Track, lasting, means_deg, runs_of


def detect(track: Track) -> Runs:
    t_s, after = track.t_s, np.arange(1, len(track.t_s))
    first = np.searchsorted(t_s, t_s[:-1] - 0.02)
    stop = np.searchsorted(t_s, t_s[1:] + 0.02, side="right")
    step_deg = np.abs(means_deg(track, after, stop) - means_deg(track, first, after))
    cut = (step_deg > max(0.7, 2.5 * float(np.median(step_deg)))) | (track.gaps_s > 0.1)
    return lasting(track, runs_of(np.ones(len(t_s), dtype=np.bool_), cut), 0.05)
