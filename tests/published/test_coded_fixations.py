"""Fixations against the twelve coders of Hooge et al. (2018) and the two of Lund (2013)."""

import pytest

from foveate.gaze.fixations import find_fixations
from tests.gaze.coders import in_spans, kappa_between_coders, kappa_with_coders, read_labelled


def agreement(recordings):
    found = []
    for each in recordings:
        fixations = find_fixations(each.gaze, each.display)
        found.append(in_spans(each.gaze.t_s, [(one.start_s, one.end_s) for one in fixations]))
    return kappa_with_coders(recordings, found)


@pytest.mark.parametrize(("group", "coders_kappa"), [("infant", 0.895), ("adult", 0.742)])
def test_the_detector_agrees_with_coders_as_they_do_with_each_other(
    shared_data, group, coders_kappa
):
    recordings = read_labelled(shared_data / "gaze/labelled_hooge2018", f"{group}_*.csv")
    assert kappa_between_coders(recordings) == pytest.approx(coders_kappa, abs=0.0005)
    assert agreement(recordings) >= coders_kappa


def test_the_same_constants_serve_a_precise_tracker_at_500_hz(shared_data):
    assert agreement(read_labelled(shared_data / "gaze/labelled_lund2013", "*_img_*.csv")) > 0.78
