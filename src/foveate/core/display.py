"""The geometry of the child's screen."""

import math
from dataclasses import dataclass

from foveate.core.limits import number_within

# Wide enough for a phone or a projector; narrow enough to catch centimetres, inches and metres.
_LIMITS = {
    "width_px": (100, 16_384),
    "height_px": (100, 16_384),
    "width_mm": (100, 10_000),
    "distance_mm": (150, 20_000),
    "gamma": (0.8, 4),
}


@dataclass(frozen=True)
class Display:
    """A screen with square pixels, and the viewer's distance from it."""

    width_px: int
    height_px: int
    width_mm: float
    distance_mm: float
    gamma: float = 2.2

    def __post_init__(self) -> None:
        for name, (low, high) in _LIMITS.items():
            value = number_within(getattr(self, name), low, high, f"The display's {name}")
            object.__setattr__(self, name, round(value) if name.endswith("_px") else value)

    @property
    def px_per_deg(self) -> float:
        """Pixels in one degree of visual angle, at the screen's centre."""
        return math.radians(1) * self.distance_mm * self.width_px / self.width_mm

    @property
    def centre_px(self) -> tuple[float, float]:
        return self.width_px / 2, self.height_px / 2
