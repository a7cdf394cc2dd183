"""A viewer who settles each showing as it appears: attended or not, then seen or not.

Latency is lognormal and the same for every visible grating, lapses come in runs of showings, and
idle eyes visit any part of the screen.
"""

import math

from foveate.core.frames import Frame
from foveate.sim.viewer import AWAY, Place, Viewer

_LOGISTIC_PER_SD = math.sqrt(3) / math.pi
_LATENCY_SIGMA, _FIXATION_SIGMA = 0.28, 0.5
_LAPSE_MEMORY = 0.3  # the chance that a showing inherits the last one's attention
_TURNS_AWAY = 0.5  # of lapses; in the rest the child gazes through the screen
# Among visible patches, these give the paper's single trials: RFT of 0.725 and 0.25, SD 0.27.
_SEEN_SHARE, _SEEN_CONCENTRATION, _UNSEEN_CONCENTRATION = 0.76, 1.7, 1.9


class Chooser(Viewer):
    _attending = True
    _goal_px: Place | None = None
    _weights: tuple[float, ...] = ()

    def _notice(self, frame: Frame) -> None:
        rng, traits = self._rng, self.traits
        self._goal_px = None
        reaction_s = self._lognormal(traits.latency_s, _LATENCY_SIGMA)
        if frame.attractor:
            self._goal_px = (frame.attractor.x_px, frame.attractor.y_px)
            coming_back_s = rng.expovariate(1.0) if self._eyes_px is AWAY else 0
            self._wake_s = self._t_s + reaction_s + coming_back_s
        elif frame.patches:
            if rng.random() > _LAPSE_MEMORY:
                self._attending = rng.random() > self._lapse
            grating = max(frame.patches, key=self._margin_logmar)
            z = self._margin_logmar(grating) / (_LOGISTIC_PER_SD * traits.spread_logmar)
            seen = self._attending and rng.random() < 0.5 + 0.5 * math.tanh(z / 2)
            self._weights = self._preferences(frame, frame.patches.index(grating) if seen else None)
            if seen:
                self._goal_px = (grating.x_px, grating.y_px)
            elif not self._attending and rng.random() < _TURNS_AWAY:
                self._goal_px = AWAY
            else:
                reaction_s += self._lognormal(traits.fixation_s, _FIXATION_SIGMA) * rng.random()
            self._wake_s = self._t_s + reaction_s
        else:
            self._wake_s = self._t_s + reaction_s

    def _act(self, frame: Frame) -> None:
        rng, display = self._rng, self.display
        hold_s = self._lognormal(self.traits.fixation_s, _FIXATION_SIGMA)
        if self._goal_px is not None:
            self._look_at(self._goal_px, 0.3 if frame.attractor else 0.7)
            hold_s += 1.5 if self._goal_px is AWAY else 0.3 * (len(frame.patches) == 1)
            if not frame.attractor:
                self._goal_px = None
        elif len(frame.patches) > 1:
            (patch,) = rng.choices(frame.patches, self._weights)
            self._look_at((patch.x_px, patch.y_px), 1.0)
        else:
            across = rng.triangular(0, 1, 0.5 + self.traits.side_bias / 2)
            self._look_at((across * display.width_px, rng.triangular() * display.height_px))
        self._wake_s = self._t_s + hold_s

    def _preferences(self, frame: Frame, seen_index: int | None) -> tuple[float, ...]:
        """This showing's share of the looks for each patch, drawn from a Dirichlet distribution."""
        n_patches, centre_x_px = len(frame.patches), self.display.centre_px[0]
        shapes = [_UNSEEN_CONCENTRATION / n_patches] * n_patches
        if seen_index is not None and n_patches > 1:
            shapes = [_SEEN_CONCENTRATION * (1 - _SEEN_SHARE) / (n_patches - 1)] * n_patches
            shapes[seen_index] = _SEEN_CONCENTRATION * _SEEN_SHARE
        return tuple(
            (self._rng.gammavariate(shape, 1) + 1e-9)
            * (1 + math.copysign(0.9, patch.x_px - centre_x_px) * self.traits.side_bias)
            for shape, patch in zip(shapes, frame.patches, strict=True)
        )
