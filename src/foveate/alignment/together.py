"""Whether the eyes were on the target together, from the evidence of both.

Judged apart, two dim eyes miss different glances, and a straight child seems to squint. So each
kind of child is a hidden Markov model of the pair, and the data choose between them.
"""

import numpy as np

from foveate.core.arrays import Floats

# The states: whether the right eye, and the left, is on the target.
_ON_TARGET = np.array([[0, 0], [1, 1], [1, 0], [0, 1]])
# How each kind of child looks at the target: with both eyes, the right alone, or the left alone.
_LOOKS = np.array(
    [
        [0.99, 0.005, 0.005],  # straight eyes
        [0.005, 0.99, 0.005],  # a constant squint of one eye
        [0.005, 0.005, 0.99],  # or of the other
        [0.4, 0.3, 0.3],  # a squint that comes and goes, or alternates
    ]
)
_AWAY = 0.6  # the share of the time
_CHANGE_CHANCE = 0.2  # in one epoch
_SUREST = 25.0  # log odds


def chances_together(right_log_odds: Floats, left_log_odds: Floats) -> tuple[Floats, Floats]:
    """For each epoch, the chance that both eyes were on the target, and that only one was.

    Log odds are each epoch's own evidence for central fixation; 0 where there is none.
    """
    log_odds = np.column_stack([right_log_odds, left_log_odds]).clip(-_SUREST, _SUREST)
    likelihood = np.exp(log_odds @ _ON_TARGET.T)
    usual = np.column_stack([np.full(len(_LOOKS), _AWAY), (1 - _AWAY) * _LOOKS])
    posterior = np.empty((len(likelihood), *usual.shape))
    expected, evidence = usual, np.zeros(len(_LOOKS))
    for belief, seen in zip(posterior, likelihood, strict=True):
        scale = expected @ seen
        belief[:] = expected * seen / scale[:, None]
        expected = (1 - _CHANGE_CHANCE) * belief + _CHANGE_CHANCE * usual
        evidence += np.log(scale)
    for belief, later in zip(posterior[-2::-1], posterior[::-1], strict=False):
        gain = later / ((1 - _CHANGE_CHANCE) * belief + _CHANGE_CHANCE * usual)
        belief *= (1 - _CHANGE_CHANCE) * gain + _CHANGE_CHANCE * (gain * usual).sum(
            1, keepdims=True
        )
    kinds = np.exp(evidence - evidence.max())
    states = kinds / kinds.sum() @ posterior
    return states[:, 1], states[:, 2:].sum(axis=1)
