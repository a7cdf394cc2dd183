import json
import math
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from foveate.alignment.analysis import analyze_blocks
from foveate.optics.instrument import Instrument
from foveate.sim.scanner import Flaws
from foveate.sim.scanner_subjects import subject, with_optics
from tests.alignment.scans import BARE, ENCODED, INDEXED, analysed, codes, scan


@pytest.mark.parametrize("on", [ENCODED, INDEXED, BARE], ids=["encoder", "index", "carrier"])
@pytest.mark.parametrize(
    ("kind", "outcome", "code"),
    [
        ("restless", "pass", None),
        ("small_squint", "refer", "misaligned"),
        ("large_squint", "refer", "misaligned"),
        ("blurred", "refer", "poor_focus"),
        ("never_looks", "retest", "did_not_look"),
        ("nobody", "retest", "no_signal"),
    ],
)
def test_each_child_gets_its_outcome_however_the_scan_is_followed(on, kind, outcome, code):
    result = analysed(kind, 7, on=on, flaws=Flaws(motor_drift=0.008, hum=0.4))
    assert result.outcome == outcome
    assert codes(result) - {"no_direction"} == {code} - {None}


@pytest.mark.parametrize("on", [ENCODED, INDEXED], ids=["encoder", "index"])
@pytest.mark.parametrize("gaze_deg", [(0, 0), (0.8, -0.6), (0, 1.5), (-1.5, 0)])
def test_gaze_is_found_with_its_direction(on, gaze_deg):
    for eye in analysed(on=on, noise=0.15, gaze_deg=gaze_deg, jitter_deg=0).eyes.values():
        assert math.dist(eye.offset_deg, gaze_deg) < 0.2
        assert 0 < eye.offset_sd_deg < 0.25


def test_the_carrier_alone_gives_a_distance_and_no_direction():
    eye = analysed(on=BARE, noise=0.15, gaze_deg=(1.2, 0)).eyes["right"]
    assert eye.offset_deg is None
    assert eye.eccentricity_deg == pytest.approx(1.2, abs=0.25)


def test_an_angle_that_is_one_scan_out_is_mended():
    samples = scan(gaze_deg=(1, 0.5))
    shifted = samples.copy()
    shifted[:, 4] = (shifted[:, 4] + 360) % 720
    right, mended = (analyze_blocks([x], ENCODED).eyes["right"] for x in (samples, shifted))
    assert mended.offset_deg == pytest.approx(right.offset_deg, abs=1e-3)
    assert mended.cornea_nm == pytest.approx(right.cornea_nm, abs=0.1)


@pytest.mark.parametrize("x_deg", [3, 5, 10, 15])
def test_an_eye_out_of_range_is_off_and_has_no_angle(x_deg):
    for eye in analysed(gaze_deg=(x_deg, 1)).eyes.values():
        assert (eye.fixation, eye.offset_deg) == ("off", None)


@pytest.mark.parametrize(("cornea_nm", "axis_deg"), [(60, 130), (20, 100), (50, 60)])
def test_the_cornea_is_found(cornea_nm, axis_deg):
    eyes = with_optics(subject(seed=1), cornea_nm=cornea_nm, cornea_fast_axis_deg=axis_deg).eyes
    eye = analysed(eyes=eyes, noise=0.05, flaws=Flaws(plate_error_deg=0)).eyes["right"]
    found = eye.cornea_nm * np.exp(2j * np.radians(eye.cornea_fast_axis_deg))
    assert abs(found - cornea_nm * np.exp(2j * np.radians(axis_deg))) < 15


def test_a_cornea_that_opposes_the_plate_is_not_blamed_on_the_instrument():
    eyes = with_optics(subject(seed=1), cornea_nm=75, cornea_fast_axis_deg=10).eyes
    assert analysed(eyes=eyes, noise=0.05).outcome == "pass"


def test_the_angle_between_the_eyes_is_in_degrees_and_prism_dioptres():
    result = analysed("small_squint", 4, noise=0.15)
    assert result.deviation_deg == pytest.approx((1.6, 0), abs=0.25)
    assert result.deviation_pd == pytest.approx(2.8, abs=0.45)
    assert "convergent" in result.deviation_summary()
    assert analysed("large_squint", 4).deviation_deg is None


@pytest.mark.parametrize("seconds", [0, 0.01, 0.2, 0.201, 0.3, 0.9])
def test_too_little_data_is_never_a_pass(seconds):
    result = analysed(seconds=seconds)
    assert result.outcome == "retest"
    json.dumps(result.to_dict(), allow_nan=False)


def test_a_glance_of_a_third_of_a_second_shows_fixation():
    assert analysed(seconds=0.3).eyes["left"].fixation == "central"
    assert analysed(seconds=0.3, gaze_deg=(0, 1.5)).eyes["left"].fixation == "off"


def test_an_eye_with_no_signal_never_passes():
    result = analysed(seconds=4, eyes={"right": subject(seed=1).eyes["right"]})
    assert (result.outcome, codes(result)) == ("retest", {"one_eye_no_signal"})
    assert [eye.fixation for eye in result.eyes.values()] == ["central", "no_signal"]


def dimmed(seed, brightness):
    eyes = subject(seed=seed).eyes
    return {name: replace(eye, brightness=brightness) for name, eye in eyes.items()}


def test_two_dim_eyes_that_miss_different_glances_are_not_a_squint():
    scans = [
        analysed("restless", 8, seed=seed, eyes=dimmed(seed, 0.45), glance_s=0.6)
        for seed in range(8)
    ]
    outcomes = [result.outcome for result in scans]
    assert "refer" not in outcomes
    assert outcomes.count("pass") >= 6


def test_a_dim_squinting_eye_borrows_no_pass_from_its_bright_fellow():
    for seed in range(20):
        eyes = {"right": dimmed(seed, 1.3)["right"], "left": dimmed(seed, 0.3)["left"]}
        assert analysed(seconds=1.3, seed=seed, eyes=eyes, squint_deg=(0, 1.5)).outcome != "pass"


def test_eyes_that_straddle_the_target_do_not_pass():
    result = analysed(seconds=3, noise=0.1, gaze_deg=(-0.6, 0), squint_deg=(1.2, 0), jitter_deg=0)
    assert result.outcome != "pass"


@pytest.mark.parametrize("noise", [0, 0.02, 0.15, 1])
def test_the_leak_of_an_empty_scanner_is_not_an_eye(noise):
    assert {eye.fixation for eye in analysed("nobody", noise=noise).eyes.values()} == {"no_signal"}


def test_blinks_are_left_out():
    result = analysed(seconds=6, blinks_per_s=1.5)
    assert (result.outcome, result.binocularity) == ("pass", pytest.approx(1, abs=0.05))
    assert result.eyes["right"].signal_s < 5.5


@pytest.mark.parametrize(
    "disturb",
    [
        lambda light, t_s, scan_rad: 1e-3 * light,
        lambda light, t_s, scan_rad: 5000 - 900 * light,
        lambda light, t_s, scan_rad: light + np.sin(2 * np.pi * 0.7 * t_s),
        lambda light, t_s, scan_rad: light + np.sin(2 * np.pi * 100.06 * t_s),
        lambda light, t_s, scan_rad: light + np.sin(2 * np.pi * 60 * t_s),
        lambda light, t_s, scan_rad: light + 2 * np.cos(4 * scan_rad) + 2 * np.cos(2 * scan_rad),
    ],
    ids=["millivolts", "inverted", "baseline", "flicker", "mains", "stray"],
)
def test_gaze_is_unmoved_by_units_hum_and_stray_light(disturb):
    samples = scan(gaze_deg=(1, -0.5))
    clean = analyze_blocks([samples], ENCODED).eyes["left"]
    t_s = np.arange(len(samples))[:, None] / ENCODED.sample_hz
    samples[:, :4] = disturb(samples[:, :4], t_s, np.radians(samples[:, 4:]))
    disturbed = analyze_blocks([samples], ENCODED).eyes["left"]
    assert disturbed.offset_deg == pytest.approx(clean.offset_deg, abs=0.05)
    assert disturbed.focus_ratio == pytest.approx(clean.focus_ratio, rel=0.05)


@pytest.mark.parametrize(
    "on",
    [
        Instrument(hwp_ratio=11 / 16),
        Instrument(hwp_ratio=-9 / 16),
        Instrument(scan_hz=43.5, sample_hz=10_000),
        Instrument(plate_retardance_deg=90, plate_fast_axis_deg=20),
        Instrument(hwp_ratio=0, plate_retardance_deg=90, plate_fast_axis_deg=63),
        replace(ENCODED, channels=("angle_deg", "left_center", "unused", "right_center")),
    ],
    ids=["ratio", "reversed", "rates", "plate", "simple", "no annulus"],
)
def test_other_instruments_are_analysed(on):
    kinds = ("aligned", "small_squint", "never_looks", "nobody")
    outcomes = [analysed(kind, 3, on=on, noise=0.15).outcome for kind in kinds]
    assert outcomes == ["pass", "refer", "retest", "retest"]


def test_memory_does_not_grow_with_the_scan():
    block = scan(seconds=6)

    def peak(n_blocks):
        tracemalloc.start()
        analyze_blocks([block] * n_blocks, ENCODED)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(12) < 1.1 * peak(4)
