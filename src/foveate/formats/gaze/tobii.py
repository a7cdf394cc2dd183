"""What the exports of Tobii's programs share."""

from dataclasses import replace

import numpy as np

from foveate.formats.gaze.columns import SECONDS
from foveate.formats.gaze.raw import Raw
from foveate.formats.table import Table

# Codes run from 0 (certain) to 4 (lost). From 2 up, the tracker is unsure which eye it saw.
VALID_CODES = (0, 1)


def on_tracker_clock(raw: Raw, samples: Table, column: str | None) -> Raw:
    """Move to the tracker's own microseconds, since the recording's clock is rounded."""
    fine_s = samples.numbers(column or "") * SECONDS["us"]
    if not len(fine_s) or np.isnan(fine_s).any() or not (np.diff(fine_s) > 0).all():
        return raw
    times_s = np.array([marker.t_s for marker in raw.markers])
    times_s += np.interp(times_s, raw.t_s, fine_s - raw.t_s)
    markers = (replace(m, t_s=t_s) for m, t_s in zip(raw.markers, times_s.tolist(), strict=True))
    return replace(raw, t_s=fine_s, markers=tuple(markers))
