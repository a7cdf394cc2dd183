"""RFT against the share of samples on the target in two recordings of lookr (Tristan Mahr)."""

import csv
import json

import numpy as np
import pytest

from foveate.core.display import Display
from foveate.core.fields import Field, TrialWindow
from foveate.formats.gaze import read_gaze
from foveate.gaze.looks import measure_looks


@pytest.mark.parametrize("name", ["four_field_block1", "two_field_coartic"])
def test_rft_is_within_0_04_of_the_shares_on_average(shared_data, name):
    folder = shared_data / "gaze/looking_eprime"
    layout = json.loads((folder / f"{name}.fields.json").read_text())
    width_px, height_px = layout["screen_px"]
    display = Display(width_px, height_px, width_px / layout["px_per_mm"], distance_mm=600)
    fields = [Field(key, *box) for key, box in layout["fields_left_top_right_bottom"].items()]
    rows = list(csv.DictReader((folder / f"{name}.trials.csv").read_text().splitlines()))
    times_s = np.array([(row["first_ms"], row["last_ms"]) for row in rows], dtype=float) / 1000
    trials = [
        TrialWindow(*window_s, row["target"])
        for window_s, row in zip(times_s - times_s[0, 0], rows, strict=True)
    ]

    looks = measure_looks(read_gaze(folder / f"{name}.gazedata", display), display, trials, fields)

    found = np.array([look.rft for look in looks], dtype=float)
    shares = np.array([row["target_share_of_field_samples"] or "nan" for row in rows], dtype=float)
    assert np.array_equal(np.isnan(found), np.isnan(shares))
    assert np.nanmean(np.abs(found - shares)) <= 0.04
