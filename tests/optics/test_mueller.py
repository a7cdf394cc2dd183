import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from foveate.optics.mueller import HORIZONTAL, double_pass, retard, retarder

angles = st.floats(-7, 7)


def test_the_double_pass_agrees_with_py_pol_there_and_back():
    from py_pol.mueller import Mueller
    from py_pol.stokes import Stokes

    rng = np.random.default_rng(0)
    elements = [(rng.uniform(0, np.pi, 50), rng.uniform(0, np.pi, 50)) for _ in range(4)]
    light = Stokes().linear_light(azimuth=0)
    for retardance, axis in elements:
        light = Mueller().retarder_linear(R=retardance, azimuth=axis) * light
    light = Mueller().from_matrix(np.diag([1, 0.7, -0.7, -0.7])) * light
    for retardance, axis in reversed(elements):
        light = Mueller().retarder_linear(R=retardance, azimuth=np.pi - axis) * light
    crossed = Mueller().diattenuator_perfect(azimuth=np.pi / 2) * light

    ours = double_pass([retarder(*element) for element in elements], depolarisation=0.3)
    np.testing.assert_allclose(ours, crossed.parameters.intensity(), atol=1e-9)


def test_a_quarter_wave_plate_at_45_degrees_sends_all_the_light_to_the_crossed_port():
    np.testing.assert_allclose(double_pass([retarder(np.pi / 2, np.pi / 4)]), 1)


@given(angles, angles)
def test_a_retarder_loses_no_light_and_is_undone_by_its_crossed_twin(retardance, axis):
    light = retard(HORIZONTAL, retarder(retardance, axis))
    np.testing.assert_allclose(np.linalg.norm(light), 1)
    undone = retard(light, retarder(retardance, axis + np.pi / 2))
    np.testing.assert_allclose(undone, HORIZONTAL, atol=1e-12)
