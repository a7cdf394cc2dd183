"""Faults in a detector's channels. A cycle that shows one is never analysed."""

import numpy as np

from foveate.alignment.demodulation import Cycles
from foveate.core.arrays import Bools, Floats
from foveate.core.findings import Finding

# Any of these stops a verdict.
FAULT_CODES = ("clipping", "dead_channel", "missing_samples", "instrument_mismatch")
_TOLERATED_SHARE = 0.2  # of the cycles: a lid's glare may saturate a detector for a blink
_CLIPPED_SAMPLES = 3  # in one cycle, exactly at the channel's highest or lowest value
_MESSAGES = {
    "missing_samples": "Samples of {} are missing. Check the cable and the recording computer.",
    "dead_channel": "The {} channel is dead. Check its detector and its cable.",
    "clipping": "The {} channel is clipped. Lower its gain, or dim the room.",
}
_SOME_DROPPED = Finding(
    "samples_left_out", "A few clipped, flat or missing stretches were left out of the analysis."
)


def mismatch(cause: str) -> Finding:
    return Finding(
        "instrument_mismatch", f"The instrument file does not fit the recording. {cause}"
    )


def dead_channel(name: str) -> Finding:
    return Finding("dead_channel", _MESSAGES["dead_channel"].format(name))


def check_channel(values: Floats, name: str, cycles: Cycles) -> tuple[Bools, list[Finding]]:
    """Which cycles are sound. After a fault, none is."""
    starts, values = cycles.edges[:-1], np.ascontiguousarray(values[: cycles.edges[-1]])
    highest, lowest = np.maximum.reduceat(values, starts), np.minimum.reduceat(values, starts)
    railed = (values == np.fmax.reduce(highest)) | (values == np.fmin.reduce(lowest))
    spoiled = {
        "missing_samples": ~(np.isfinite(highest) & np.isfinite(lowest) & cycles.steady),
        "dead_channel": highest == lowest,
        "clipping": np.add.reduceat(railed, starts, dtype=int) >= _CLIPPED_SAMPLES,
    }
    for code, flags in spoiled.items():
        if flags.mean() > _TOLERATED_SHARE:
            return np.zeros_like(flags), [Finding(code, _MESSAGES[code].format(name))]
    sound = ~np.any(list(spoiled.values()), axis=0)
    return sound, [] if sound.all() else [_SOME_DROPPED]
