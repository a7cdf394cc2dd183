"""A viewer whose every saccade is won in a race between rising signals.

A grating's signal rises at a rate that grows with its visibility, so faint gratings are slow. It
races against restlessness, which can win first. Attention comes and goes in time, whatever is on
the screen. Saccades fall short and are corrected, and idle eyes take steps that return to centre.
"""

import math

from foveate.core.frames import Frame, Patch
from foveate.sim.viewer import AWAY, Place, Viewer

_RATE_SD = 0.2  # of the mean rate of rise; latency is its reciprocal
_FAINT_RATE, _FULL_RATE_LOGMAR = 0.6, 0.25
_UNDERSHOOT, _CORRECTION_S = 0.88, 0.16
_ABSENCE_S = 1.6
_ONSET_INHIBITION_S = 0.25  # a change on the screen holds the eyes for a moment
_STEP_DEG, _CENTRE_PULL = 6.0, 0.45
# Among visible patches, these give the paper's single trials: RFT of 0.725 and 0.25, SD 0.27.
_INTEREST_SIGMA, _GRATING_PULL, _GRATING_HOLD, _PATCH_HOLD = 1.0, 2.5, 4.3, 2.3


class Racer(Viewer):
    _absent = False
    _switch_s = 0.0  # when attention next comes or goes
    _idle_s = 0.0  # when restlessness wins
    _signal_s = math.inf  # when the target's signal wins
    _target_px: Place = AWAY
    _seen: Patch | None = None
    _correcting = False

    def _notice(self, frame: Frame) -> None:
        if self._idle_s == math.inf:  # what held the eyes has gone
            self._idle_s = self._t_s + self._lognormal(self.traits.fixation_s, 0.5)
        self._idle_s = max(self._idle_s, self._t_s + _ONSET_INHIBITION_S)
        self._seen, self._signal_s, self._correcting = None, math.inf, False
        if frame.patches and not self._absent:
            grating = max(frame.patches, key=self._margin_logmar)
            visibility = self._margin_logmar(grating) + self._rng.gauss(
                0, self.traits.spread_logmar
            )
            if visibility > 0:
                self._seen = grating
                strength = min(visibility / _FULL_RATE_LOGMAR, 1)
                self._excite(grating.x_px, grating.y_px, _FAINT_RATE + (1 - _FAINT_RATE) * strength)
            elif self._rng.random() < 0.5:
                self._idle_s += self._lognormal(self.traits.fixation_s, 0.5)
        elif frame.attractor and not self._absent:
            self._excite(frame.attractor.x_px, frame.attractor.y_px, 1)
        self._schedule()

    def _act(self, frame: Frame) -> None:
        if self._t_s >= self._switch_s:
            self._switch_attention(frame)
        elif self._t_s >= self._signal_s:
            self._go_to_target(frame)
        elif self._t_s >= self._idle_s:
            self._wander(frame)
        self._schedule()

    def _schedule(self) -> None:
        self._wake_s = min(self._switch_s, self._signal_s, self._idle_s)

    def _excite(self, x_px: float, y_px: float, rate: float) -> None:
        rate *= max(self._rng.gauss(1, _RATE_SD), 0.3)
        self._target_px, self._signal_s = (x_px, y_px), self._t_s + self.traits.latency_s / rate

    def _switch_attention(self, frame: Frame) -> None:
        self._absent = self._t_s > 0 and not self._absent
        lapse = max(self._lapse, 1e-3)
        mean_s = _ABSENCE_S if self._absent else _ABSENCE_S * (1 - lapse) / lapse
        self._switch_s = self._t_s + self._rng.expovariate(1 / mean_s)
        self._signal_s, self._idle_s = math.inf, self._t_s
        if self._absent and self._rng.random() < 0.6:
            self._look_at(AWAY)
            self._idle_s = self._switch_s
        elif not self._absent:
            self._notice(frame)

    def _go_to_target(self, frame: Frame) -> None:
        (x_px, y_px), (from_x_px, from_y_px) = self._target_px, self._eyes_px
        self._correcting = not self._correcting and self._eyes_px is not AWAY
        if self._correcting:
            short = 1 - _UNDERSHOOT
            self._look_at(
                (x_px + short * (from_x_px - x_px), y_px + short * (from_y_px - y_px)), 0.6
            )
            self._signal_s, self._idle_s = self._t_s + _CORRECTION_S, math.inf
            return
        self._look_at(self._target_px)
        self._signal_s = math.inf
        self._idle_s = math.inf if frame.attractor else self._t_s + self._hold_s(_GRATING_HOLD)

    def _wander(self, frame: Frame) -> None:
        rng, (centre_x_px, centre_y_px) = self._rng, self.display.centre_px
        if len(frame.patches) > 1:
            weights = [
                (_GRATING_PULL if patch is self._seen else 1)
                * (1 + math.copysign(0.9, patch.x_px - centre_x_px) * self.traits.side_bias)
                for patch in frame.patches
            ]
            (patch,) = rng.choices(frame.patches, weights)
            self._look_at((patch.x_px, patch.y_px), 1.0)
            hold = _GRATING_HOLD if patch is self._seen else _PATCH_HOLD
            self._idle_s = self._t_s + self._hold_s(hold)
            return
        x_px, y_px = self.display.centre_px if self._eyes_px is AWAY else self._eyes_px
        dx_px, dy_px = self._in_any_direction(rng.gammavariate(2, _STEP_DEG / 2))
        dx_px += self.traits.side_bias * _STEP_DEG * self._px_per_deg / 2
        x_px += dx_px + _CENTRE_PULL * (centre_x_px - x_px)
        y_px += 0.7 * dy_px + _CENTRE_PULL * (centre_y_px - y_px)
        self._look_at((x_px, y_px))
        self._idle_s = self._t_s + self._lognormal(self.traits.fixation_s, 0.5)

    def _hold_s(self, interest: float) -> float:
        return 0.1 + self._lognormal(interest * self.traits.fixation_s, _INTEREST_SIGMA)
