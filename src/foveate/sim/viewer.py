"""What every simulated viewer has: eyes that jump between places, and a tracker's view of them."""

import math
import random
from abc import ABC, abstractmethod

from foveate.core.display import Display
from foveate.core.frames import Frame, Patch
from foveate.core.units import logmar_from_cpd
from foveate.sim.traits import Traits

Place = tuple[float, float]
AWAY: Place = (math.nan, math.nan)

_SACCADE_S = 0.04
_SHORT_GAP_S, _LONG_GAP_S, _LONG_GAP_SHARE = 0.04, 0.3, 0.23
_NYSTAGMUS_HZ = 3.2
_DRIFT_DEG_PER_MIN = 0.5


class Viewer(ABC):
    """Subclasses decide where to look, in `_notice` and `_act`."""

    def __init__(
        self, traits: Traits, display: Display, rng: random.Random, rate_hz: float
    ) -> None:
        self.traits, self.display, self.rate_hz = traits, display, rate_hz
        self._rng = rng
        self._px_per_deg = display.px_per_deg
        self._n_samples = 0
        self._frame: Frame | None = None
        self._t_s = 0.0
        self._wake_s = 0.0  # when `_act` is next due
        self._from_px = self._eyes_px = display.centre_px
        self._jumped_s = -1.0
        self._offset_px = self._in_any_direction(traits.offset_deg)
        self._drift_px_per_s = self._in_any_direction(_DRIFT_DEG_PER_MIN / 60)
        self._lost, self._toggle_s = True, 0.0

    def sample(self, frame: Frame) -> tuple[float, float, float]:
        """The tracker's next (t_s, x_px, y_px), with this frame on the screen."""
        t_s = self._t_s = self._n_samples / self.rate_hz
        self._n_samples += 1
        if not self.traits.stares:
            if frame is not self._frame:
                self._frame = frame
                self._notice(frame)
            if t_s >= self._wake_s:
                self._act(frame)
        if t_s >= self._toggle_s:
            self._toggle_loss()
        return (t_s, *(AWAY if self._lost else self._tracked_px()))

    @abstractmethod
    def _notice(self, frame: Frame) -> None:
        """The picture has changed."""

    @abstractmethod
    def _act(self, frame: Frame) -> None:
        """Do what was due, and set `_wake_s`."""

    @property
    def _lapse(self) -> float:
        return min(self.traits.lapse + self.traits.fatigue_per_min * self._t_s / 60, 0.8)

    def _margin_logmar(self, patch: Patch) -> float:
        """How much coarser than the threshold a patch is; minus infinity if it is unseeable."""
        gaze_x_px = self._eyes_px[0] if self._eyes_px is not AWAY else self.display.centre_px[0]
        side = "left" if patch.x_px < gaze_x_px else "right"
        if patch.cpd is None or side == self.traits.blind_side:
            return -math.inf
        return logmar_from_cpd(patch.cpd) - self.traits.logmar

    def _look_at(self, place_px: Place, scatter_deg: float = 0.3) -> None:
        self._from_px, self._jumped_s = self._eyes_px, self._t_s
        if place_px is AWAY:
            self._eyes_px = AWAY
        else:
            dx_px, dy_px = self._in_any_direction(abs(self._rng.gauss(0, scatter_deg)))
            self._eyes_px = (place_px[0] + dx_px, place_px[1] + dy_px)

    def _lognormal(self, median: float, sigma: float) -> float:
        return median * math.exp(self._rng.gauss(0, sigma))

    def _in_any_direction(self, size_deg: float) -> Place:
        angle, size_px = self._rng.uniform(0, math.tau), size_deg * self._px_per_deg
        return size_px * math.cos(angle), size_px * math.sin(angle)

    def _tracked_px(self) -> Place:
        (x_px, y_px), t_s, traits = self._eyes_px, self._t_s, self.traits
        if (to_go := 1 - (t_s - self._jumped_s) / _SACCADE_S) > 0:
            x_px += to_go * (self._from_px[0] - x_px)
            y_px += to_go * (self._from_px[1] - y_px)
        if traits.nystagmus_deg:
            x_px += (
                traits.nystagmus_deg * self._px_per_deg * math.sin(math.tau * _NYSTAGMUS_HZ * t_s)
            )
        noise_px, gauss = traits.noise_deg * self._px_per_deg, self._rng.gauss
        return (
            x_px + self._offset_px[0] + self._drift_px_per_s[0] * t_s + gauss(0, noise_px),
            y_px + self._offset_px[1] + self._drift_px_per_s[1] * t_s + gauss(0, noise_px),
        )

    def _toggle_loss(self) -> None:
        """Tracked and lost stretches alternate. Most gaps are under 100 ms, as in real infants."""
        loss, rng = self.traits.loss, self._rng
        if not 0 < loss < 1:
            self._lost, self._toggle_s = loss >= 1, math.inf
            return
        mean_gap_s = (1 - _LONG_GAP_SHARE) * _SHORT_GAP_S + _LONG_GAP_SHARE * _LONG_GAP_S
        while self._toggle_s <= self._t_s:
            self._lost = not self._lost
            gap_s = _LONG_GAP_S if rng.random() < _LONG_GAP_SHARE else _SHORT_GAP_S
            self._toggle_s += rng.expovariate(
                1 / (gap_s if self._lost else mean_gap_s * (1 - loss) / loss)
            )
