"""Synthetic gaze whose fixations are known."""

import numpy as np

from foveate.core.samples import Gaze


def scanpath(stops, display, *, rate_hz, noise_deg=0.0, loss=0.0, saccade_s=0.04, seed=0):
    """Gaze that rests at each (x_px, y_px, seconds) in turn. Saccades end each rest."""
    rng = np.random.default_rng(seed)
    stops = np.array(stops, dtype=float)
    ends_s = np.cumsum(stops[:, 2])
    knots_s = np.column_stack([ends_s - stops[:, 2], ends_s - saccade_s]).ravel()
    t_s = np.arange(round(ends_s[-1] * rate_hz)) / rate_hz
    x_px, y_px = (
        np.interp(t_s, knots_s, np.repeat(stops[:, axis], 2))
        + rng.normal(0, noise_deg * display.px_per_deg, len(t_s))
        for axis in (0, 1)
    )
    return lose(Gaze(t_s, x_px, y_px), rng.random(len(t_s)) < loss)


def lose(gaze, lost):
    return Gaze(gaze.t_s, np.where(lost, np.nan, gaze.x_px), np.where(lost, np.nan, gaze.y_px))


def rows(gaze, keep):
    return Gaze(gaze.t_s[keep], gaze.x_px[keep], gaze.y_px[keep])


def centre(field):
    return (field.left_px + field.right_px) / 2, (field.top_px + field.bottom_px) / 2
