from dataclasses import replace

import numpy as np
import pytest

from foveate.core.errors import InputError
from foveate.optics.instrument import Instrument
from foveate.sim.scanner import Flaws, SimulatedScanner
from foveate.sim.scanner_subjects import subject, with_optics

FLAWLESS = Flaws(motor_drift=0, stray_light=(), leak=0, plate_error_deg=0)


def test_the_samples_do_not_depend_on_how_they_are_read():
    whole, pieces = (SimulatedScanner(Instrument(), subject("restless"), seed=3) for _ in range(2))
    read = np.concatenate([pieces.read(n) for n in (1, 0, 999, 3000)])
    np.testing.assert_array_equal(read, whole.read(4000))


def test_with_no_henle_fibres_there_is_a_carrier_and_nothing_else():
    child = replace(with_optics(subject(), henle_deg=0), blinks_per_s=0)
    samples = SimulatedScanner(Instrument(), child, noise=0, flaws=FLAWLESS).read(256)
    assert np.flatnonzero(abs(np.fft.rfft(samples[:, 0])) > 1e-9).tolist() == [0, 9]


def test_noise_is_that_of_centre_plus_annulus():
    scanner = SimulatedScanner(Instrument(), subject("nobody"), noise=0.35, flaws=FLAWLESS)
    assert scanner.read(20_000)[:, :2].sum(axis=1).std() == pytest.approx(0.35, rel=0.02)


def test_an_unknown_child_is_named():
    with pytest.raises(InputError, match="small_squint"):
        subject("cross")
