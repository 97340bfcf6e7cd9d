"""Two models of what each field's agreement is worth in this table.

Fellegi and Sunter's sets matches against random pairs. The pair model sets them against the other candidates, so it
does not take an address, its postcode and its phone for three proofs.
"""

import numpy as np

from graphres.core.arrays import Floats, Ints, Plain, kernel
from graphres.tables.comparison import EQUAL, LEVEL, LEVELS, MISSING, SURPRISAL
from graphres.tables.context import chance

#: The levels of a typical field among matches, and how many matches' worth of belief that gets.
USUAL, BELIEF = np.array([0, 0.06, 0.02, 0.03, 0.04, 0.05, 0.05, 0.05, 0.7]), 6.0
WEIGHTS = 6


def level_shares(levels: Ints, weight: Floats | None, prior: Floats) -> Floats:
    """(fields, LEVELS): how the pairs that have each field are spread over its levels."""
    counts = np.array([np.bincount(column, weight, LEVELS) for column in levels.T]) + prior
    counts[:, MISSING] = 0
    shares = counts / counts.sum(axis=1, keepdims=True)
    shares[:, MISSING] = 1
    return shares


def fit_weights(fields: Ints, belief: Floats, random: Ints, pool: float) -> Plain:
    """Fit both models to candidates' comparisons, given how likely each is to be a match.

    Each EM step is held to that belief by half. Left alone, EM settles on whatever pairs are most alike, such as the
    members of a household, and finds matches in a table that has none.
    """
    levels = fields[:, :, LEVEL]
    model: Plain = {"u": level_shares(random[:, :, LEVEL], None, np.full(LEVELS, 0.5))}
    model["pair"], model["bias"] = fit_levels(levels, belief)
    weight = belief
    for _ in range(3):
        model["m"] = level_shares(levels, weight, BELIEF * USUAL)
        weight = belief * (1 + chance(weigh_fields(fields, model, pool)[:, 0])) / 2
    return model


def fit_levels(levels: Ints, target: Floats, ridge: float = 2.0) -> tuple[Floats, float]:
    """Logistic regression on the fields' levels, by Newton steps on one field at a time. `target` may be soft."""
    bias = float(np.log((target.sum() + 1) / (len(target) - target.sum() + 1)))
    return _fit_levels(np.ascontiguousarray(levels.T), target.astype(np.float64), bias, ridge), bias


@kernel
def _fit_levels(levels: Ints, target: Floats, bias: float, ridge: float) -> Floats:
    weights, odds = np.zeros((len(levels), LEVELS)), np.full(len(target), np.exp(bias))
    for _ in range(12):
        for field in range(len(levels)):
            slope, curve, factor = np.zeros(LEVELS), np.zeros(LEVELS), np.ones(LEVELS)
            for pair in range(len(target)):
                p = odds[pair] / (1 + odds[pair])
                slope[levels[field, pair]] += target[pair] - p
                curve[levels[field, pair]] += p * (1 - p)
            for level in range(LEVELS):
                step = min(max((slope[level] - ridge * weights[field, level]) / (curve[level] + ridge), -1.0), 1.0)
                weights[field, level], factor[level] = weights[field, level] + step, np.exp(step)
            for pair in range(len(target)):
                odds[pair] *= factor[levels[field, pair]]
    return weights


def weigh_fields(fields: Ints, model: Plain, pool: float) -> Floats:
    """(pairs, WEIGHTS) in log odds.

    The columns: Fellegi-Sunter, for a table where a reference has about one match; the weights against, in sum and
    at worst; how much less likely the levels are than a typical match's; the pair model, and its worst weight.
    """
    m, u, pair = (np.array(model[name], np.float64) for name in ("m", "u", "pair"))
    typical = (m * np.log(m))[:, 1:].sum(axis=1)
    return _weigh(fields, np.log(m), np.log(u), typical, pair, float(model["bias"]), np.log(pool))


@kernel
def match_weight(level: int, surprisal: float, log_m: float, log_u: float) -> float:
    """An equal value counts by its own frequency. A partial agreement is worth no more than the words it shares."""
    if level == MISSING:
        return 0.0
    return log_m + surprisal if level == EQUAL else min(log_m - log_u, surprisal + 1)


@kernel
def _weigh(
    fields: Ints, log_m: Floats, log_u: Floats, typical: Floats, pair: Floats, bias: float, prior: float
) -> Floats:
    weights = np.empty((len(fields), WEIGHTS), np.float32)
    for at in range(len(fields)):
        total, against, worst, unusual, odds, lowest = -prior, 0.0, 0.0, 0.0, bias, 0.0
        for field in range(fields.shape[1]):
            level = fields[at, field, LEVEL]
            weight = match_weight(level, fields[at, field, SURPRISAL] / 10, log_m[field, level], log_u[field, level])
            total, against, worst = total + weight, against + min(weight, 0), min(worst, weight)
            unusual += (log_m[field, level] - typical[field]) * (level != MISSING)
            odds, lowest = odds + pair[field, level], min(lowest, pair[field, level])
        row = weights[at]
        row[0], row[1], row[2], row[3], row[4], row[5] = total, against, worst, unusual, odds, lowest
    return weights
