import sys

import numpy as np
import pytest

from foveate.live.probe import check_source
from foveate.live.registry import SourceChoice
from foveate.optics.instrument import Instrument
from tests.live.devices import fake_titta


@pytest.fixture
def check(clock):
    return lambda device, name, **options: check_source(
        SourceChoice(name, options), device, 3, clock=clock, sleep=clock.sleep
    )


def replay(tmp_path, points_px):
    rows = np.column_stack([np.arange(len(points_px)) / 100, points_px])
    np.savetxt(tmp_path / "gaze.csv", rows, delimiter=",", header="time_s,x_px,y_px", comments="")
    return str(tmp_path / "gaze.csv")


def codes(result):
    return [finding.code for finding in result.findings]


def test_known_loss_and_noise_are_measured(check, display, tmp_path):
    points_px = np.random.default_rng(1).normal(1000, 0.25 * display.px_per_deg, (300, 2))
    points_px[100:190] = np.nan
    result = check(display, "replay", file=replay(tmp_path, points_px))
    assert (result.rate_hz, result.loss_fraction) == pytest.approx((100, 0.3), rel=0.02)
    assert result.noise == pytest.approx(2 * 0.25, rel=0.15)  # two samples, on two axes
    assert codes(result) == ["high_loss"]


def test_gaze_in_the_wrong_units_is_noticed(check, display, tmp_path):
    points_px = np.random.default_rng(1).normal(30, 0.1, (100, 2))
    assert codes(check(display, "replay", file=replay(tmp_path, points_px))) == ["off_screen"]


def test_a_known_delay_is_measured(check, display, clock, monkeypatch):
    monkeypatch.setitem(sys.modules, "TittaPy_v2", fake_titta(clock, rate_hz=20, delay_s=0.15))
    result = check(display, "tobii")
    assert (result.delay_ms, result.distance_mm) == pytest.approx((150, 620), abs=3)
    assert codes(result) == ["low_rate", "long_delay"]


@pytest.mark.parametrize(("kind", "found"), [("aligned", []), ("nobody", ["no_signal"])])
def test_a_scanners_noise_is_found_under_its_signal(check, kind, found):
    result = check(Instrument(), "simulated", kind=kind)
    assert (result.rate_hz, result.loss_fraction) == pytest.approx((3840, 0), abs=1e-3)
    assert result.noise == pytest.approx(0.35, rel=0.1)
    assert codes(result) == found
