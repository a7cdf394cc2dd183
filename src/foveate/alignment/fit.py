"""Fits the optical model to an eye's lines: its gaze in each epoch, and its cornea and fovea.

Dividing by the carrier takes out the eye's brightness and the unknown half of the scan's cycle.
The traits hold for a whole stretch, so gaze and traits are found in turn.
"""

import math
from dataclasses import dataclass

import numpy as np

from foveate.alignment.angle import knows_direction
from foveate.alignment.demodulation import line
from foveate.alignment.model import (
    N_TRAITS,
    SIDEBANDS,
    Prediction,
    Typical,
    as_reals,
    eye_with,
    predict,
    sideband_lines,
    typical,
)
from foveate.alignment.tracking import smooth
from foveate.core.arrays import Complexes, Floats
from foveate.optics.eye import Eye
from foveate.optics.instrument import ENCODER, Instrument

_ROUNDS = 2
_MAX_TRAIT = 3.5
_MODEL_ERROR = 0.012  # of each sideband over the carrier: what the model may miss in a real eye
_CARRIER_PHASE_SD_RAD = 0.1
_N_TURNS = 12  # starting angles tried, over half a turn, when only the carrier was followed
_N_VALUES = 2 * len(SIDEBANDS)
_OUTLIER = 2.0 * _N_VALUES  # an epoch with a larger chi-square, as in a saccade, counts less
_MISFIT_SHARE, _MISFIT_ERRORS = 0.3, 6.0


@dataclass(frozen=True, eq=False)
class Fit:
    posterior: Floats  # (epoch, point of the gaze grid)
    eye: Eye
    misfit: bool  # much of the signal is of a shape that no gaze can give


def fit_eye(lines: Complexes, weight: Floats, instrument: Instrument, eye: str) -> Fit:
    """Fit (epoch, line) amplitudes, each with `weight` as one over its variance, or 0 if lost."""
    carrier = np.where(weight > 0, lines[:, line(instrument.carrier)], 1)
    ratios = lines[:, sideband_lines(instrument)] / carrier[:, None]
    to_noise = 2 * weight * abs(carrier) ** 2
    precision = to_noise / (1 + to_noise * _MODEL_ERROR**2)
    n_turns = 1 if knows_direction(instrument) else _N_TURNS
    turns = np.exp(1j * np.outer(math.pi / n_turns * np.arange(n_turns), SIDEBANDS))
    seen = as_reals(ratios[:, None] * turns)

    usual = typical(instrument, eye)
    phasors = _mend_parity(precision * carrier / abs(carrier), usual, instrument)
    traits = _first_traits(phasors, usual)
    for remaining in range(_ROUNDS, -1, -1):
        prediction = predict(instrument, eye, traits)
        chi_square = _chi_square(seen, as_reals(prediction.sidebands), precision)
        trust = _OUTLIER / np.maximum(chi_square.min(axis=(1, 2)), _OUTLIER)
        posteriors, chances = smooth(-0.5 * trust[:, None, None] * chi_square)
        best = chances.argmax()
        if remaining:
            epochs = (seen[:, best], trust * precision, phasors, posteriors[:, best])
            traits = _better_traits(traits, prediction, usual, *epochs)
    left = (posteriors[:, best] * chi_square[:, best]).sum(axis=1)
    misfit = _is_misfit(left, precision * (seen[:, 0] ** 2).sum(axis=1), precision > 0)
    return Fit(np.tensordot(posteriors, chances, (1, 0)), eye_with(traits, eye), misfit)


def _mend_parity(phasors: Complexes, usual: Typical, instrument: Instrument) -> Complexes:
    """An angle that is one scan out negates the carrier, which few corneas could do."""
    if not knows_direction(instrument):
        return np.zeros_like(phasors)
    lead_rad = abs(np.angle(phasors.sum() / usual.prediction.carrier[-1]))
    believable_rad = math.radians(115 if ENCODER in instrument.channels else 90)
    return phasors if lead_rad < believable_rad else -phasors


def _first_traits(phasors: Complexes, usual: Typical) -> Floats:
    """The likeliest traits, from the carrier's phase alone."""
    lead_rad = np.angle(phasors.sum() / usual.prediction.carrier[-1]) if phasors.any() else 0.0
    slopes = usual.phase_slopes
    return np.asarray(lead_rad * slopes / (slopes @ slopes + _CARRIER_PHASE_SD_RAD**2))


def _chi_square(seen: Floats, predicted: Floats, precision: Floats) -> Floats:
    """For each (epoch, turn, point)."""
    cross = (seen.reshape(-1, _N_VALUES) @ (-2 * predicted.T)).reshape(*seen.shape[:2], -1)
    cross += (predicted**2).sum(axis=1)
    cross += (seen**2).sum(axis=2, keepdims=True)
    cross *= precision[:, None, None]
    return cross


def _better_traits(
    traits: Floats,
    prediction: Prediction,
    usual: Typical,
    seen: Floats,
    precision: Floats,
    phasors: Complexes,
    posterior: Floats,
) -> Floats:
    """One Gauss-Newton step on the expected log posterior."""
    slopes = usual.sideband_slopes
    weighted = posterior.T * precision
    weight = weighted.sum(axis=1)
    residual = weighted @ seen - weight[:, None] * as_reals(prediction.sidebands)
    gradient = np.einsum("ptv,pv->t", slopes, residual) - traits
    curvature = np.tensordot(slopes * weight[:, None, None], slopes, ((0, 2), (0, 2)))
    curvature += np.eye(N_TRAITS)
    if phasors.any():
        lead_rad = np.angle(phasors @ (posterior @ prediction.carrier).conj())
        gradient += usual.phase_slopes * lead_rad / _CARRIER_PHASE_SD_RAD**2
        curvature += np.outer(usual.phase_slopes, usual.phase_slopes) / _CARRIER_PHASE_SD_RAD**2
    return np.clip(traits + np.linalg.solve(curvature, gradient), -_MAX_TRAIT, _MAX_TRAIT)


def _is_misfit(left: Floats, before: Floats, used: np.ndarray) -> bool:
    """Compare the chi-square that is left with the one before fitting, both less the noise's."""
    noise = _N_VALUES * used.sum()
    unexplained, signal = left.sum() - noise, before.sum() - noise
    return bool(unexplained > max(_MISFIT_SHARE * signal, _MISFIT_ERRORS * math.sqrt(2 * noise)))
