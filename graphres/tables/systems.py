"""The simple base systems for tables. Each weighs the same comparisons in its own way, and fails in other places."""

import numpy as np

from graphres.core.arrays import Floats, Ints
from graphres.core.odds import logit, sigmoid
from graphres.tables.candidates import COSINE, IDENTITY, NAME_SPELLING, Candidates
from graphres.tables.features import LEVELS
from graphres.tables.pair_classifier import BELIEF, USUAL, LevelCounts, level_shares
from graphres.tables.survey import level_counts

#: Fellegi-Sunter's EM takes this many steps, on at most this many candidates.
EM_STEPS, EM_SAMPLE = 8, 20_000


def tfidf(candidates: Candidates) -> Floats:
    """The cosine of the whole rows, where a misspelt or shortened word counts in part."""
    return candidates.digest[:, COSINE] * np.float32(0.01)


def identity(candidates: Candidates) -> Floats:
    """The likeness of the identifying columns alone, a third of it by the trigrams of the names."""
    return (2 * candidates.digest[:, IDENTITY].astype(np.float32) + candidates.digest[:, NAME_SPELLING]) / 300


def differences(candidates: Candidates, odds: Floats) -> Floats:
    """How alike the rows are. Only a decisive agreement is 1, and a decisive difference that no labels overrule 0."""
    alike = np.sqrt(tfidf(candidates) * identity(candidates)).clip(np.float32(0.01), np.float32(0.99))
    return np.maximum(alike, candidates.floor > 0) * ((candidates.ceiling >= 0) | (odds > 0))


def match_weights(matches: Floats, counts: LevelCounts) -> Floats:
    """(fields, LEVELS): Fellegi and Sunter's log of m over u, from the matches at each level."""
    return np.log(level_shares(matches, BELIEF * USUAL) / level_shares(counts.random, np.full(LEVELS, 0.1)))


def fit_fellegi_sunter(levels: Ints, counts: LevelCounts, rows: int, pool: float) -> tuple[Floats, float]:
    """The match weights and the prior log odds, by EM over the candidates. u comes from random pairs."""
    step = len(levels) // EM_SAMPLE + 1
    sample, matches, prior = levels[::step], np.zeros_like(counts.random), float(-np.log(pool + 1))
    for _ in range(EM_STEPS):
        belief = fellegi_sunter(sample, match_weights(matches, counts), prior)
        matches = level_counts(sample, belief[:, None])
        prior = float(logit((2 * step * belief.sum() + 1) / (rows * pool + 2)))
    return match_weights(matches, counts), prior


def fellegi_sunter(levels: Ints, weights: Floats, prior: float) -> Floats:
    odds = np.full(len(levels), prior, np.float32)
    for column, of_level in zip(levels.T, weights.astype(np.float32), strict=True):
        odds += of_level[column]
    return sigmoid(odds)
