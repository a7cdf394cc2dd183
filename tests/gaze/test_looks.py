import numpy as np
import pytest

from foveate.core.errors import InputError
from foveate.core.fields import TrialWindow, four_fields
from foveate.core.samples import Gaze
from foveate.gaze.looks import measure_looks
from tests.gaze.scanpaths import centre, lose, rows, scanpath

TRIAL = TrialWindow(0, 4, "top_left")
HALF_LOST_RFT = 0.96 / 2.96  # the saccade takes 0.04 s from the target


@pytest.fixture
def fields(display):
    return four_fields(display)


@pytest.fixture
def half_and_half(display, fields):
    """Two seconds on the target, then two on another field."""
    stops = [(*centre(fields[0]), 2), (*centre(fields[3]), 2)]
    return scanpath(stops, display, rate_hz=120, noise_deg=0.1)


@pytest.fixture
def look(display, fields):
    return lambda gaze, trial=TRIAL: measure_looks(gaze, display, [trial], fields)[0]


def test_time_off_the_fields_is_not_in_the_share(display, fields, look):
    stops = [(*display.centre_px, 2), (*centre(fields[0]), 1.5), (*centre(fields[1]), 0.5)]
    result = look(scanpath(stops, display, rate_hz=60))
    assert result.rft == pytest.approx(0.75, abs=0.01)
    assert list(result.field_s.values()) == pytest.approx([1.5, 0.5, 0, 0], abs=0.06)
    assert result.tracked_fraction == pytest.approx(1)


def test_a_fixation_is_shared_between_the_trials_that_it_spans(display, fields, half_and_half):
    trials = [TrialWindow(0.5, 1.5, "top_left"), TrialWindow(0.203, 0.5, "bottom_right")]
    first, second = measure_looks(half_and_half, display, trials, fields)
    assert (first.rft, second.rft) == (1, 0)
    assert (first.field_s["top_left"], second.field_s["top_left"]) == pytest.approx((1, 0.297))


def test_samples_are_weighed_by_time_when_the_rate_drops(half_and_half, look):
    keep = (half_and_half.t_s < 2) | (np.arange(480) % 4 == 0)
    assert look(rows(half_and_half, keep)).rft == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("absent", [False, True])
@pytest.mark.parametrize("pattern", ["one long gap", "many short gaps"])
def test_lost_gaze_and_absent_rows_are_never_looking_time(half_and_half, look, absent, pattern):
    t_s = half_and_half.t_s
    gaps = np.abs(t_s - 1) < 0.5 if pattern == "one long gap" else np.arange(480) % 12 >= 6
    gaps &= t_s < 2
    result = look(rows(half_and_half, ~gaps) if absent else lose(half_and_half, gaps))
    assert result.rft == pytest.approx(HALF_LOST_RFT, abs=0.01)
    assert result.tracked_fraction == pytest.approx(0.75, abs=0.01)


def test_a_slow_rate_during_loss_adds_nothing(half_and_half, look):
    gap = np.abs(half_and_half.t_s - 1) < 0.5
    gaze = rows(lose(half_and_half, gap), ~gap | (np.arange(480) % 12 == 0))
    assert look(gaze).rft == pytest.approx(HALF_LOST_RFT, abs=0.01)


def test_repeated_time_stamps_count_once(half_and_half, look):
    twice = rows(half_and_half, np.arange(480).repeat(2))
    assert look(twice).field_s["top_left"] == pytest.approx(1.95, abs=0.03)


def test_a_trial_with_no_gaze_has_no_share(half_and_half, look):
    early = half_and_half.t_s < 2
    for gaze in (
        lose(half_and_half, early),
        rows(half_and_half, ~early),
        lose(half_and_half, True),
        Gaze(*np.empty((3, 0))),
    ):
        result = look(gaze, TrialWindow(0, 2, "top_left"))
        assert (result.rft, result.tracked_fraction) == (None, 0)


def test_an_unknown_target_is_named(half_and_half, look):
    with pytest.raises(InputError, match=r'"middle" is not a field.*top_left'):
        look(half_and_half, TrialWindow(0, 1, "middle"))


@pytest.mark.parametrize("rate_hz", [30, 60])
@pytest.mark.parametrize("loss", [0, 0.5])
def test_the_share_survives_an_infants_noise_and_loss(display, fields, rate_hz, loss):
    rng = np.random.default_rng(1)
    on_target = rng.random((60, 10)) < np.linspace(0.1, 0.9, 60)[:, None]
    places = np.where(on_target, 0, rng.integers(1, 4, on_target.shape))
    stops = [(*centre(fields[place]), 0.5) for place in places.ravel()]
    gaze = scanpath(stops, display, rate_hz=rate_hz, noise_deg=0.8, loss=loss)
    trials = [TrialWindow(5 * index, 5 * index + 5, "top_left") for index in range(60)]
    looks = measure_looks(gaze, display, trials, fields)
    rfts = np.array([each.rft for each in looks])
    tracked = gaze.valid.reshape(60, 10, -1).sum(axis=2)
    errors = rfts - (tracked * on_target).sum(axis=1) / tracked.sum(axis=1)
    assert np.abs(errors).mean() < 0.02
    assert abs(errors.mean()) < 0.01
