"""Learners on the context, averaged with the prior as far as cross-validation on the labels bears them out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from graphres.core.arrays import Bools, Floats, Ints, Plain
from graphres.core.constraints import Constraints
from graphres.ensemble.features import Features
from graphres.ensemble.graph import Scorer, build
from graphres.ensemble.groups import Groups
from graphres.learning import classifiers
from graphres.learning.estimators import linear
from graphres.learning.folds import deal, of_pairs
from graphres.learning.partial_labels import LabelledPairs
from graphres.learning.significance import standard_errors, sureness

VOTE, LINEAR, TREES = "a learned vote", "logistic regression on context", "boosted trees on context"
LEARNERS = {
    VOTE: partial(classifiers.fit_logistic, C=1.0),
    LINEAR: partial(classifiers.fit_logistic, C=0.1),
    TREES: partial(classifiers.fit_trees, max_iter=60, learning_rate=0.15, max_features=0.3),
}
#: A member that is not learned, and the log odds of its decisions.
SYSTEM, SURE = "the best single system", 2.5
FOLDS = 3
#: The examples that a learner sees in a fold, and in the end.
TRIAL, MOST = 10_000, 30_000
#: Trees need this many examples to be tried at all.
FEWEST_FOR_TREES = 200


@dataclass(frozen=True)
class Member:
    name: str
    weight: float
    model: Plain


def scorer(features: Features, members: Sequence[Member]) -> Scorer:
    """The members' weighted mean. The prior has the weight that is left."""

    def score(left: Ints, right: Ints, joined: Bools) -> Floats:
        x, prior = features(left, right, joined), features.prior(left, right, joined)
        mean = (1 - sum(member.weight for member in members)) * prior
        for member in members:
            mean += member.weight * classifiers.probability(member.model, _seen(features, member.name, x))
        proposed = joined.any(axis=1) | ~np.isnan(features.groups.scores(left, right)).all(axis=1)
        return np.where(proposed, mean.clip(0, 1), prior)  # the learners have seen no other kind of pair

    return score


class Trial:
    """The learners, cross-validated. `unit` is each group's block or entity, or -1."""

    def __init__(self, features: Features, known: LabelledPairs, unit: Ints) -> None:
        self.features, self.groups, pairs = features, features.groups, features.groups.pairs
        self.left, self.right = pairs.left[known.at], pairs.right[known.at]
        # Between counting pairs, where the largest entity is all that matters, and counting references.
        self.known = known.weighted(known.weight / np.sqrt(features.degree[self.left] + features.degree[self.right]))
        self.unit = of_pairs(unit, self.left, self.right)
        self.fold = fold = deal(unit, FOLDS)
        self.names = [name for name in LEARNERS if name != TREES or len(known) >= FEWEST_FOR_TREES]
        outside = (self.known.where((fold[self.left] != k) & (fold[self.right] != k)) for k in range(FOLDS))
        self.models = [self._fit(rest.thinned(TRIAL), self.names) for rest in outside]

    def mixture(self) -> dict[str, float]:
        """Logistic regression has half the weight. Trees take the rest from the vote as surely as they beat it."""
        if TREES not in self.names:
            return {VOTE: 0.5, LINEAR: 0.5}
        rows = slice(None, None, len(self.known) // (10 * TRIAL) + 1)
        held_out = self._held_out(self.left[rows], self.right[rows], self.names)
        simple, rich = (
            ((held_out[LINEAR] + held_out[name]) / 2 - self.known.same[rows]) ** 2 for name in (VOTE, TREES)
        )
        sure = sureness(self._lead(simple - rich, rows) - 0.5)
        return {name: w for name, w in {VOTE: (1 - sure) / 2, LINEAR: 0.5, TREES: sure / 2}.items() if w}

    def entities(self, mixture: dict[str, float], rules: Constraints) -> Ints:
        """Each reference's cluster, by learners that have not seen its label."""

        def score(left: Ints, right: Ints, joined: Bools) -> Floats:
            held_out = self._held_out(left, right, list(mixture))
            return np.sum([weight * held_out[name] for name, weight in mixture.items()], axis=0)

        graph = build(self.groups, score, rules, 0.5)
        return graph.entities(graph.correlated(0.5))

    def gain(self, before: Ints, after: Ints) -> float:
        """By how many standard errors the second clustering is better on the labels."""
        errors = [wrong(self.groups, self.known, entities) for entities in (before, after)]
        return self._lead(1.0 * errors[0] - errors[1], slice(None))

    def members(self, mixture: dict[str, float], share: float) -> list[Member]:
        models = self._fit(self.known.thinned(MOST), list(mixture))
        return [Member(name, share * mixture[name], model) for name, model in models.items()]

    def _lead(self, saved: Floats, rows: slice) -> float:
        return standard_errors(np.bincount(self.unit[rows], saved * self.known.weight[rows]))

    def _fit(self, known: LabelledPairs, names: list[str]) -> Plain:
        pairs, order = self.groups.pairs, np.argsort(known.at, kind="stable")
        known = known.where(order)
        ends = pairs.left[known.at], pairs.right[known.at]
        x, y = self.features(*ends, self.groups.joined(*ends)), known.same.astype(np.int8)
        return {name: LEARNERS[name](_seen(self.features, name, x), y, known.weight) for name in names}

    def _held_out(self, left: Ints, right: Ints, names: list[str]) -> dict[str, Floats]:
        x, fold = self.features(left, right, self.groups.joined(left, right)), of_pairs(self.fold, left, right).clip(0)
        found = {name: np.empty(len(left)) for name in names}
        for number, models in enumerate(self.models):
            held = x[fold == number]
            for name in names:
                found[name][fold == number] = classifiers.probability(models[name], _seen(self.features, name, held))
        return found


def wrong(groups: Groups, known: LabelledPairs, entities: Ints) -> Ints:
    """The examples that a clustering of the references gets wrong. A group's ends are its first and last reference."""
    left, right = groups.pairs.left[known.at], groups.pairs.right[known.at]
    return (entities[groups.firsts[left]] == entities[groups.lasts[right]]) != known.same


def lone_system(groups: Groups, system: int, weight: float) -> Member:
    """A member that repeats one system's decisions."""
    weights = 2 * SURE * (np.arange(groups.clusters.shape[1]) == system)
    return Member(SYSTEM, weight, linear(weights, -SURE))


def _seen(features: Features, name: str, x: Floats) -> Floats:
    return x[:, : features.groups.clusters.shape[1]] if name in (VOTE, SYSTEM) else x
