import pytest

from foveate import Display, InputError
from foveate.core.fields import four_fields
from foveate.core.units import cpd_from_logmar, logmar_from_cpd


def test_pixels_per_degree_of_a_27_inch_4k_screen():
    assert Display(3840, 2160, 597, 600).px_per_deg / 4 == pytest.approx(16.9, abs=0.07)


@pytest.mark.parametrize("distance_mm", [0, -650, 65, float("nan"), "650", None])
def test_an_impossible_distance_is_named(distance_mm):
    with pytest.raises(InputError, match="distance_mm"):
        Display(1920, 1080, 531, distance_mm)


def test_logmar_scale():
    assert logmar_from_cpd(30) == 0
    assert cpd_from_logmar(1) == pytest.approx(3)


def test_the_four_fields_are_centred_as_in_the_paper(display):
    field = {field.name: field for field in four_fields(display)}["bottom_right"]
    x_deg = ((field.left_px + field.right_px) / 2 - 1920) / display.px_per_deg
    y_deg = ((field.top_px + field.bottom_px) / 2 - 1080) / display.px_per_deg
    assert (x_deg, y_deg) == pytest.approx((5.7, 4.675))
