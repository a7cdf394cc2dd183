"""The likelihood of a look, or of an observer's answer, had the grating been seen or not."""

import math
from collections.abc import Sequence

import numpy as np

from foveate.acuity.posterior import (
    LOGMAR_GRID,
    SIDES,
    Belief,
    Evidence,
    Posterior,
    Side,
    logistic,
)
from foveate.acuity.presets import prior_for
from foveate.acuity.record import Setup
from foveate.acuity.scoring import Scored
from foveate.core.arrays import Floats

# A looker's style: their median latency to an easy grating, and how much a faint one slows them.
_LOG_LATENCIES, _SLOWINGS = (
    axis.ravel() for axis in np.meshgrid(np.linspace(math.log(0.17), math.log(6), 15), [0.05, 0.55])
)
_LATENCY_SCALE = 0.16  # of the log-logistic latency
_LATENCY_PRIOR_SD = 0.4
_ANY_LATENCY_SHARE = 0.08  # of the prior, so that a very slow child is not taken for a blind one
_STRAGGLER_SHARE, _STRAGGLER_SCALE = 0.06, 0.5
_TIMING_SLACK_S = 0.02
_FAINT_MARGIN_LOGMAR, _FAINT_SCALE_LOGMAR = 0.05, 0.08
_BLIND_SIDE = 0.015

# Before any are measured: 0.6 stray looks in 10 s. ACTIVE found 7% of 2.25 s blanks hit.
_PRIOR_STRAYS, _PRIOR_STRAY_S = 0.6, 10.0
_DIRECT_IF_SEEN, _DIRECT_IF_STRAY = 0.8, 0.65
# A child may turn away because there is nothing to see. If such trials counted for nothing at
# all, only hits would be left, and they would flatter.
_TURNED_AWAY_WEIGHT = 0.2

# An observer's style: how often they say "can't tell" when the child shows no preference.
_UNSURE_RATES = np.array([0.01, 0.25, 0.55, 0.85])
_UNSURE_PMF = np.array([0.4, 0.25, 0.2, 0.15])


def stray_rates_hz(history: Sequence[Scored]) -> dict[Side, float]:
    """How often this child looks at a patch's place by chance, erring on the high side.

    It is measured at the decoys: places that were as likely as the true one to get the patch.
    """

    def rate_hz(sides: Sequence[Side]) -> float:
        counts = [scored.strays[side] for scored in history if scored.strays for side in sides]
        looks = _PRIOR_STRAYS + sum(count for count, _ in counts)
        return (looks + 0.5 * math.sqrt(looks)) / (_PRIOR_STRAY_S + sum(s for _, s in counts))

    pooled_hz = rate_hz(SIDES)
    return {side: max(pooled_hz, rate_hz([side])) for side in SIDES}


def build_posterior(history: Sequence[Scored], setup: Setup) -> Posterior:
    if setup.observer:
        prior = prior_for(setup.preset, setup.age_months, _UNSURE_PMF)
    else:
        styles = _latency_pmf(setup.preset.latency_s)
        prior = prior_for(setup.preset, setup.age_months, styles, blind_side=_BLIND_SIDE)
    posterior, rates_hz = Posterior(prior), stray_rates_hz(history)
    for scored in history:
        add_trial(posterior, scored, setup, rates_hz)
    return posterior


def add_trial(
    posterior: Posterior, scored: Scored, setup: Setup, rates_hz: dict[Side, float]
) -> None:
    trial = scored.trial
    if trial.cpd is None or trial.response in ("void", "peeked"):
        return
    evidence = (
        answer_evidence(trial.response)
        if setup.observer
        else _look_evidence(scored, rates_hz[scored.side])
    )
    posterior.add(trial.logmar, evidence, scored.side)


def answer_evidence(response: str, *, n_choices: int = 2) -> Evidence:
    """A seen grating is answered rightly, lapses aside. Otherwise it is a guess, or "unsure"."""
    answered = 1 - _UNSURE_RATES
    if_unseen = {"hit": answered / n_choices, "miss": answered * (1 - 1 / n_choices)}
    if_seen = np.full((len(_UNSURE_RATES), 1), float(response == "hit"))
    return Evidence(if_seen, if_unseen.get(response, _UNSURE_RATES))


def typical_latency_s(belief: Belief, *, faint: bool = False) -> float:
    """The child's median latency, to an easy grating or to one at threshold."""
    log_latencies = _LOG_LATENCIES + faint * _SLOWINGS * _faintness(np.zeros(1))
    order = np.argsort(log_latencies)
    pmf = belief.style_pmf[order]
    return math.exp(np.interp(0.5, pmf.cumsum() - pmf / 2, log_latencies[order]))


def _look_evidence(scored: Scored, stray_hz: float) -> Evidence:
    faintness = _faintness(scored.trial.logmar - LOGMAR_GRID)
    log_medians = _LOG_LATENCIES[:, None] + _SLOWINGS[:, None] * faintness

    def still_waiting(t_s: float) -> Floats:
        lead = log_medians - math.log(max(t_s, 1e-3))
        usual, straggler = logistic(lead / _LATENCY_SCALE), logistic(lead / _STRAGGLER_SCALE)
        return (1 - _STRAGGLER_SHARE) * usual + _STRAGGLER_SHARE * straggler

    # Stray looks happen whether or not the grating is seen, so only the ratio is needed.
    if scored.arrival_s is None:
        ratio = (1 - _TURNED_AWAY_WEIGHT) * still_waiting(scored.watched_s)
        ratio += _TURNED_AWAY_WEIGHT * still_waiting(scored.waited_s)
    else:
        early_s, late_s = (
            scored.arrival_s[0] - _TIMING_SLACK_S,
            scored.arrival_s[1] + _TIMING_SLACK_S,
        )
        waiting = still_waiting(late_s)
        density_hz = (still_waiting(early_s) - waiting) / (late_s - early_s)
        route = (
            _DIRECT_IF_SEEN / _DIRECT_IF_STRAY
            if scored.direct
            else (1 - _DIRECT_IF_SEEN) / (1 - _DIRECT_IF_STRAY)
        )
        ratio = waiting + route * density_hz / stray_hz
    return Evidence(ratio, np.ones(len(ratio)))


def _faintness(margin_logmar: Floats) -> Floats:
    return logistic((_FAINT_MARGIN_LOGMAR - margin_logmar) / _FAINT_SCALE_LOGMAR)


def _latency_pmf(latency_s: float) -> Floats:
    bump = np.exp(-0.5 * ((_LOG_LATENCIES - math.log(latency_s)) / _LATENCY_PRIOR_SD) ** 2)
    pmf: Floats = (1 - _ANY_LATENCY_SHARE) * bump / bump.sum() + _ANY_LATENCY_SHARE / len(bump)
    return pmf
