from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foveate.core.errors import InputError
from foveate.core.samples import Gaze
from foveate.gaze.fixations import METHODS, find_fixations
from tests.gaze.scanpaths import lose, rows, scanpath

STOPS = [(1000, 600, 0.5), (2600, 700, 0.4), (2500, 1500, 0.7), (1200, 1400, 0.5)]


def assert_finds_the_stops(fixations, display, *, within_deg):
    assert len(fixations) == len(STOPS)
    start_s = 0
    for fixation, (x_px, y_px, duration_s) in zip(fixations, STOPS, strict=True):
        miss_px = np.hypot(fixation.x_px - x_px, fixation.y_px - y_px)
        assert miss_px < within_deg * display.px_per_deg
        assert fixation.start_s == pytest.approx(start_s, abs=0.04)
        start_s += duration_s
        assert fixation.end_s == pytest.approx(start_s - 0.04, abs=0.04)


@pytest.mark.parametrize("rate_hz", [30, 60, 120, 300, 1000, 2000])
@pytest.mark.parametrize("noise_deg", [0, 0.05, 0.35, 0.8])
def test_the_default_needs_no_tuning_for_rate_or_noise(display, rate_hz, noise_deg):
    gaze = scanpath(STOPS, display, rate_hz=rate_hz, noise_deg=noise_deg)
    assert_finds_the_stops(find_fixations(gaze, display), display, within_deg=0.05 + noise_deg)


@pytest.mark.parametrize("method", ["ivt", "I-DT"])
@pytest.mark.parametrize("rate_hz", [60, 300, 2000])
def test_the_classic_methods_find_clean_fixations(display, method, rate_hz):
    gaze = scanpath(STOPS, display, rate_hz=rate_hz, noise_deg=0.02)
    assert_finds_the_stops(find_fixations(gaze, display, method), display, within_deg=0.1)


@pytest.mark.parametrize(("speed_deg_s", "n_fixations"), [(25, 1), (35, 0)])
def test_ivt_draws_the_line_at_30_degrees_a_second(display, speed_deg_s, n_fixations):
    t_s = np.arange(150) / 300
    gaze = Gaze(t_s, t_s * speed_deg_s * display.px_per_deg, 0 * t_s)
    assert len(find_fixations(gaze, display, "ivt")) == n_fixations


@pytest.mark.parametrize(("step_deg", "n_fixations"), [(0.45, 1), (0.55, 2)])
def test_idt_draws_the_line_at_one_degree_of_width_plus_height(display, step_deg, n_fixations):
    step_px = step_deg * display.px_per_deg
    gaze = scanpath([(0, 0, 0.5), (step_px, step_px, 0.5)], display, rate_hz=300)
    assert len(find_fixations(gaze, display, "idt")) == n_fixations


def test_a_small_step_is_found_under_heavy_noise(display):
    stops = [(1000, 600, 1), (1000 + 2 * display.px_per_deg, 600, 1)]
    first, second = find_fixations(scanpath(stops, display, rate_hz=60, noise_deg=0.8), display)
    assert first.end_s < second.start_s == pytest.approx(1, abs=0.07)


def test_a_spike_does_not_break_a_fixation(display):
    gaze = scanpath([(1000, 600, 1)], display, rate_hz=120, noise_deg=0.1)
    gaze.x_px[60] += 800
    assert len(find_fixations(gaze, display)) == 1


def test_repeated_samples_are_not_taken_for_a_quiet_tracker(display):
    slow = scanpath(STOPS, display, rate_hz=30, noise_deg=0.5)
    held = Gaze(np.arange(3 * len(slow.t_s)) / 90, slow.x_px.repeat(3), slow.y_px.repeat(3))
    assert len(find_fixations(held, display)) == len(STOPS)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("gap_s", "n_fixations"), [(0.05, 1), (0.3, 2)])
def test_only_a_short_gap_is_spanned_whether_its_rows_are_lost_or_absent(
    display, method, gap_s, n_fixations
):
    gaze = scanpath([(1000, 600, 1.5)], display, rate_hz=120, noise_deg=0.02)
    gap = (gaze.t_s > 0.5) & (gaze.t_s < 0.5 + gap_s)
    assert len(find_fixations(lose(gaze, gap), display, method)) == n_fixations
    assert len(find_fixations(rows(gaze, ~gap), display, method)) == n_fixations


def test_times_are_on_the_clock_of_the_samples(display):
    gaze = scanpath(STOPS, display, rate_hz=60)
    late = Gaze(gaze.t_s + 1.7e9, gaze.x_px, gaze.y_px)
    assert find_fixations(late, display)[1].start_s - 1.7e9 == pytest.approx(0.5, abs=0.04)


def test_an_unknown_method_is_named_with_the_known_ones(display):
    with pytest.raises(InputError, match="default, ivt, idt"):
        find_fixations(scanpath(STOPS, display, rate_hz=60), display, "i2mc")


STEPS_S = st.sampled_from([0, 0.0005, 0.02, 0.02, 0.03, 5])
PLACES_PX = st.sampled_from([np.nan, np.inf, 1e300, 0, 0, 0, 5, 900, 900])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", METHODS)
@given(stretches=st.lists(st.tuples(STEPS_S, PLACES_PX, st.integers(1, 9)), max_size=25))
def test_any_samples_give_ordered_fixations_that_end_on_valid_ones(display, method, stretches):
    steps_s, x_px, counts = np.array(stretches, dtype=float).reshape(-1, 3).T
    x_px = x_px.repeat(counts.astype(int))
    gaze = Gaze(steps_s.repeat(counts.astype(int)).cumsum(), x_px, x_px)
    fixations = find_fixations(gaze, display, method)
    times_s = [t_s for each in fixations for t_s in (each.start_s, each.end_s)]
    assert all(earlier <= later for earlier, later in pairwise(times_s))
    assert set(times_s) <= set(gaze.t_s[gaze.valid])
    assert np.isfinite([(each.x_px, each.y_px) for each in fixations]).all()
