"""Teach the pair model from labels.

The judge's log odds are the starting point. A ridge regression corrects them, which a few dozen labels can do safely;
boosted trees join in when there are enough labels, as far as held-out entities show that they help.
"""

from dataclasses import dataclass

import numpy as np

from graphres.core.arrays import Bools, Floats, Ints, Plain, mixed, pair_codes
from graphres.core.references import Labels
from graphres.core.workers import threaded
from graphres.ensemble.stacking import standard_errors, sureness
from graphres.learning import classifiers
from graphres.tables.comparison import EQUAL, LEVEL, LIKENESS, MISSING, SURPRISAL
from graphres.tables.context import Graph, chance
from graphres.tables.judge import Hearing

FOLDS, MOST_EXAMPLES = 4, 50_000
#: Trees need this many matches and as many other pairs.
ENOUGH_FOR_TREES = 100
TREES = {"max_iter": 80, "learning_rate": 0.1, "max_leaf_nodes": 12, "max_features": 0.3, "max_bins": 63}
#: The precision of the prior that holds each correction at zero, and each share of the blend at its start.
RIDGE, BLEND_RIDGE = 8.0, 10.0
#: A lesson counts half if held-out entities gain by this many standard errors, and by one more if they are so few.
DOUBT, FEW = 1.0, 40
#: Beyond this many pairs, an entity's pairs count for less: they are far from independent.
CROWD = 30


@dataclass(frozen=True)
class Examples:
    edges: Ints
    same: Bools
    weight: Floats
    #: The entity that each belongs to, numbered from 0, and that entity's fold.
    unit: Ints
    fold: Ints


def examples_of(graph: Graph, labels: Labels, odds: Floats) -> Examples:
    """The candidates that the labels decide, weighted to stand for all candidates.

    Where entities are labelled whole, the labelled pairs hold a share s of the matches but s squared of the others.
    How often a sure match of a labelled reference is labelled too tells how far that is the case.
    """
    a, b = labels.entities[graph.left], labels.entities[graph.right]
    known, same, half = (a >= 0) & (b >= 0), a == b, (a >= 0) != (b >= 0)
    share, sure = max(float((labels.entities >= 0).mean()), 1e-9), odds > 3
    both = 2 * (known & sure).sum()
    coverage = max((both + share) / (both + (half & sure).sum() + 1), share)
    weight = np.where(same, 1.0, min(coverage / share, 10))
    unit = np.maximum(a, b).astype(np.int64)
    if coverage > 0.9:  # so an unlabelled neighbour is another entity, unless the judge is sure of it
        known, same = known | (half & ~sure), same & known
        weight = np.where(same, 1.0, np.where(sure, weight, 1 / (2 - share)))
    told = np.searchsorted(pair_codes(graph.left, graph.right), pair_codes(labels.left, labels.right))
    known[told], same[told], weight[told] = True, labels.same, 1.0
    unit = np.where(unit >= 0, unit, -1 - graph.left)
    edges = np.flatnonzero(known)
    fold = (mixed(unit[edges].astype(np.uint64)) % np.uint64(FOLDS)).astype(int)
    _, unit, crowds = np.unique(unit[edges], return_inverse=True, return_counts=True)
    weight = weight[edges] / np.sqrt(np.maximum(crowds[unit] / CROWD, 1))
    return Examples(edges, same[edges], weight, unit, fold)


def features(hearing: Hearing, part: slice | Ints) -> Floats:
    """The log odds so far, each field's comparison, and the judge's own inputs."""
    fields = hearing.comparisons.fields[part]
    level = fields[:, :, LEVEL]
    likeness = np.where(level == MISSING, 0, fields[:, :, LIKENESS] / 125 - 1)
    own = np.clip(hearing.odds[part], -12, 12)[:, None]
    blocks = [own / 4, likeness, fields[:, :, SURPRISAL] / 80, level == EQUAL, level == MISSING]
    return np.hstack([*blocks, hearing.pair_features(part)], dtype=np.float32)


def teach(hearing: Hearing, labels: Labels) -> Plain:
    """Fit a lesson and apply it. A labelled pair gets its log odds from a lesson that never saw its entity."""
    examples = examples_of(hearing.graph, labels, hearing.odds)
    if not len(examples.edges):
        return {}
    hearing.look_around()
    lesson, held_out = _fit(hearing, examples, min(examples.same.sum(), (~examples.same).sum()) >= ENOUGH_FOR_TREES)
    apply_lesson(hearing, lesson)
    hearing.odds[examples.edges] = held_out
    return lesson


def apply_lesson(hearing: Hearing, lesson: Plain) -> None:
    blend = np.asarray(lesson["blend"])
    hearing.rescore(lambda part: _blended(_opinions(lesson, features(hearing, part)), blend))


def _fit(hearing: Hearing, examples: Examples, trees: bool) -> tuple[Plain, Floats]:
    edges, same, _, unit, fold = vars(examples).values()
    surprise = np.abs(same - chance(hearing.odds[edges])) + 0.05
    share = (
        np.minimum(surprise * MOST_EXAMPLES / surprise.sum(), 1) if len(edges) > MOST_EXAMPLES else np.ones(len(edges))
    )
    taken = np.flatnonzero(np.random.default_rng(0).random(len(edges)) < share)
    x, y, weight = features(hearing, edges[taken]), same[taken], (examples.weight / share)[taken]

    def fit(rows: Bools | slice) -> Plain:
        lesson: Plain = {"correction": _ridge(x[rows], y[rows], weight[rows], 4 * x[rows, 0], RIDGE)}
        return lesson | ({"trees": classifiers.fit_trees(x[rows], y[rows], weight[rows], **TREES)} if trees else {})

    whole, *folds = threaded(fit, [slice(None), *(fold[taken] != held for held in range(FOLDS))])
    outputs = np.empty((len(edges), 2 + trees))
    for held, lesson in enumerate(folds):
        rows = np.flatnonzero(fold == held)
        for chunk in np.array_split(rows, len(rows) // MOST_EXAMPLES + 1):
            outputs[chunk] = _opinions(lesson, features(hearing, edges[chunk]))
    moves = outputs[taken, 1:] - outputs[taken, :1]
    start = np.full(moves.shape[1], 0.4)
    blend = np.clip(start + _ridge(moves, y, weight, outputs[taken, 0] + moves @ start, BLEND_RIDGE)[:-1], 0, 1)
    gains = (same - chance(outputs[:, 0])) ** 2 - (same - chance(_blended(outputs, blend))) ** 2
    lead = standard_errors(np.bincount(unit, gains * examples.weight))
    blend *= sureness(2 * (lead - DOUBT - FEW / (unit.max() + 1)))
    return whole | {"blend": blend}, _blended(outputs, blend)


def _opinions(lesson: Plain, x: Floats) -> Floats:
    """Columns of log odds: as they were, as corrected, and by the trees."""
    own, correction = 4 * x[:, 0], np.asarray(lesson["correction"])
    linear = {"kind": "linear", "weights": correction[:-1], "bias": correction[-1]}
    outputs = [own, own + classifiers.log_odds(linear, x)]
    return np.column_stack(outputs + ([classifiers.log_odds(lesson["trees"], x)] if "trees" in lesson else []))


def _blended(outputs: Floats, blend: Floats) -> Floats:
    return (outputs[:, 0] + (outputs[:, 1:] - outputs[:, :1]) @ blend).astype(np.float32)


def _ridge(x: Floats, y: Bools, weight: Floats, offset: Floats, ridge: float) -> Floats:
    """Logistic regression on top of given log odds, which scikit-learn lacks. The last coefficient is the intercept."""
    x = np.column_stack([x, np.ones(len(x))])
    coefficients = np.zeros(x.shape[1])

    def loss(trial: Floats) -> float:
        return weight @ np.logaddexp(0, np.where(y, -1, 1) * (offset + x @ trial)) + ridge * trial @ trial / 2

    for _ in range(8):
        p = chance(offset + x @ coefficients)
        scaled = x * np.sqrt(weight * p * (1 - p))[:, None]
        slope = x.T @ (weight * (y - p)) - ridge * coefficients
        step, before = np.linalg.solve(scaled.T @ scaled + ridge * np.eye(x.shape[1]), slope), loss(coefficients)
        while loss(coefficients + step) > before + 1e-9:
            step /= 2
        coefficients += step
        if step @ slope < 0.01:
            break
    return coefficients
