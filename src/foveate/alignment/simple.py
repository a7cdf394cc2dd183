"""The scanner with no spinning plate: twice the scan rate when central, and once when not.

Its lines are whole multiples of the scan rate, as stray light is. Centre minus annulus keeps the
eye's focused light and loses the diffuse, which leaves nothing to measure focus with.
"""

import math

import numpy as np

from foveate.alignment.demodulation import Cycles, line
from foveate.alignment.detector import Light, noise_variance
from foveate.core.arrays import Bools, Complexes, Floats
from foveate.optics.instrument import Instrument

_POOLED_EPOCHS = 5
_PRESENT_TO_NOISE = 10.0  # in power, in one cycle
_CENTRAL_TO_NOISE = 12.0  # in power, over the pooled epochs
_CENTRAL_RATIO = 2.0  # the power at twice the scan rate, over that at once and three times
_MIN_MODULATION = 0.08  # of the mean light: far from the fovea, only a trace is left


def read_simple_light(cycles: Cycles, instrument: Instrument, eye: str, sound: Bools) -> Light:
    parts = cycles.spectra[instrument.detector_columns(eye)]
    lines = parts[0] - parts[1:].sum(axis=0)
    variance = noise_variance(lines[sound][:, cycles.noise_lines] * cycles.noise_gain)
    # The mean is real, and has a quarter of a line's variance.
    present = sound & (lines[:, 0].real > math.sqrt(_PRESENT_TO_NOISE * variance / 4))
    present &= present.mean() > 0.1
    return Light(lines, np.full(len(lines), variance), present, lines, np.zeros((len(lines), 3)))


def chance_central(lines: Complexes, weight: Floats) -> Floats:
    """1 where twice the scan rate rules, 0 where once does, and a half where noise hides both."""

    def pooled(values: np.ndarray) -> np.ndarray:
        padded = np.pad(values, _POOLED_EPOCHS // 2)
        return np.convolve(padded, np.ones(_POOLED_EPOCHS), "valid")

    total = pooled(weight) + 1e-30
    mean, once, twice, thrice = (
        abs(pooled(weight * lines[:, line(multiple)])) ** 2 / total for multiple in range(4)
    )
    least = _MIN_MODULATION**2 * mean
    central = twice > np.maximum(_CENTRAL_RATIO * (once + thrice), least.clip(_CENTRAL_TO_NOISE))
    off = (once > np.maximum(twice, _CENTRAL_TO_NOISE)) | (np.sqrt(twice) + 1.5 < np.sqrt(least))
    return np.where(weight > 0, np.select([central, off], [1.0, 0.0], 0.5), math.nan)
