from dataclasses import replace

import numpy as np
import pytest

from foveate.optics.design import assess, best_plate, signal_strength, with_plate
from foveate.optics.instrument import Instrument


@pytest.mark.parametrize("hwp_ratio", [9 / 16, 0])
def test_the_best_plate_is_as_good_as_any_in_a_brute_force_search(hwp_ratio):
    instrument = Instrument(hwp_ratio=hwp_ratio)
    searched = max(
        assess(with_plate(instrument, retardance_deg, axis_deg)).weakest_tenth
        for retardance_deg in range(2, 180, 7)
        for axis_deg in range(3, 180, 7)
    )
    assert searched - 1e-4 <= best_plate(instrument).weakest_tenth < 1.05 * searched


def test_strength_is_the_size_of_the_two_central_lines():
    strength = signal_strength(Instrument(), np.array([40.0]), np.array([112.0]))
    assert strength[0] == pytest.approx(np.hypot(0.0962, 0.0881), abs=1e-4)


def test_a_plate_evens_out_the_corneas_and_whole_multiples_are_subtracted_away():
    assumed = Instrument()
    assert assess(assumed).weakest_tenth > 3 * assess(with_plate(assumed, 0, 0)).weakest_tenth
    assert assess(replace(assumed, hwp_ratio=0.5)).mean_strength < 1e-9
    assert assess(replace(assumed, hwp_ratio=11 / 16)).lines == (3.5, 7.5)
