"""Named areas of the screen, and the trials that put a target in one of them."""

from dataclasses import dataclass
from itertools import product

from foveate.core.display import Display

FOUR_FIELD_NAMES = ("top_left", "top_right", "bottom_left", "bottom_right")
_FIELD_SIZE_DEG = (8.2, 6.15)
_FIELD_GAP_DEG = 3.2


@dataclass(frozen=True)
class Field:
    name: str
    left_px: float
    top_px: float
    right_px: float
    bottom_px: float


@dataclass(frozen=True)
class TrialWindow:
    """When a target was in a field, on the clock of the gaze samples."""

    start_s: float
    end_s: float
    target: str
    cpd: float | None = None


def four_fields(display: Display) -> tuple[Field, ...]:
    """The layout of Sturm 2011, centred on the screen."""
    width_px, height_px = (size_deg * display.px_per_deg for size_deg in _FIELD_SIZE_DEG)
    half_gap_px = _FIELD_GAP_DEG * display.px_per_deg / 2
    x_px, y_px = display.centre_px
    lefts_px = (x_px - half_gap_px - width_px, x_px + half_gap_px)
    tops_px = (y_px - half_gap_px - height_px, y_px + half_gap_px)
    return tuple(
        Field(name, left_px, top_px, left_px + width_px, top_px + height_px)
        for name, (top_px, left_px) in zip(
            FOUR_FIELD_NAMES, product(tops_px, lefts_px), strict=True
        )
    )
