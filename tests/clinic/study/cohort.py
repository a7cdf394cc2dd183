"""A made-up study table, with every kind of outcome."""

import numpy as np

from foveate.formats.spreadsheet import write_csv

FINEST_LOGMAR = 0.25


def write_cohort(path, n_children, seed=0):
    """Two exams and a card score for each eye. One child in five has a worse left eye."""
    rng, rows = np.random.default_rng(seed), []
    for child in range(n_children):
        age_months, diseased = int(rng.integers(3, 40)), child % 5 == 0
        usual_logmar = 1.5 - 0.7 * np.log10(age_months) + rng.normal(0, 0.12)
        for eye in ("right", "left"):
            logmar = usual_logmar + 0.3 * (diseased and eye == "left")
            card_logmar = round((logmar + rng.normal(0.1, 0.1)) / 0.15) * 0.15
            rows += [
                {"child": child, "eye": eye, "age_months": age_months, "diagnosis": diseased}
                | {"card_logmar": round(card_logmar, 2), "simulated": True}
                | _exam(rng, logmar)
                for _ in range(2)
            ]
    write_csv(path, list(rows[0]), rows)
    return path


def _exam(rng, true_logmar):
    logmar = round(true_logmar + rng.normal(0, 0.07), 2)
    if rng.random() < 0.1:
        return {"outcome": "untestable", "logmar": None}
    outcome = "measured" if logmar > FINEST_LOGMAR else "at_least"
    return {"outcome": outcome, "logmar": max(logmar, FINEST_LOGMAR)}
