import numpy as np
import pytest
from scipy.special import betainc

import foveate as fv
from foveate.acuity.densities import beta_mixture, fit_densities


@pytest.mark.parametrize(("alpha", "beta"), [(0.458, 0.076), (0.05, 0.15), (1.92, 1.148), (2, 3)])
def test_beta_bins_agree_with_scipy(alpha, beta):
    exact = np.maximum(np.diff(betainc(alpha, beta, np.linspace(0, 1, 21))), 1e-3)
    assert beta_mixture((1, alpha, beta)) == pytest.approx(exact / exact.sum(), abs=2e-4)


def test_fitted_densities_recover_their_source():
    rng = np.random.default_rng(0)
    fitted = fit_densities(rng.beta(2, 0.7, 4000), rng.beta(0.6, 2, 4000))
    assert fitted.seen == pytest.approx(beta_mixture((1, 2, 0.7)), abs=0.015)
    assert fitted.unseen == pytest.approx(beta_mixture((1, 0.6, 2)), abs=0.015)


def test_a_handful_of_trials_is_refused():
    with pytest.raises(fv.InputError, match="add more viewers"):
        fit_densities([0.9] * 50, [0.2] * 5)
