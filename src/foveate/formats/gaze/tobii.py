"""What the exports of Tobii's programs share."""

from dataclasses import replace

import numpy as np

from foveate.formats.gaze.columns import SECONDS
from foveate.formats.gaze.raw import Raw
from foveate.formats.table import Table

# Codes run from 0 (certain) to 4 (lost). From 2 up, the tracker is unsure which eye it saw.
VALID_CODES = (0, 1)
_MAX_DRIFT_S = 1.0
_MAX_REPEATING_SHARE = 0.01


def on_tracker_clock(raw: Raw, samples: Table, column: str | None) -> Raw:
    """Move to the tracker's own microseconds, since the recording's clock is rounded."""
    fine_s = samples.numbers(column or "") * SECONDS["us"]
    if len(fine_s) < 2 or not np.ptp(fine_s - raw.t_s) < _MAX_DRIFT_S:
        return raw
    if np.mean(np.diff(fine_s) == 0) > _MAX_REPEATING_SHARE:  # a spreadsheet has rounded them
        return raw
    times_s = np.array([marker.t_s for marker in raw.markers])
    times_s += np.interp(times_s, raw.t_s, fine_s - raw.t_s)
    markers = (replace(m, t_s=t_s) for m, t_s in zip(raw.markers, times_s.tolist(), strict=True))
    return replace(raw, t_s=fine_s, markers=tuple(markers))
