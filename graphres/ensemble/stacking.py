"""Learners on the context, averaged with the prior as far as cross-validation on the labels bears them out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from graphres.core.arrays import Bools, Floats, Ints, Plain
from graphres.core.constraints import Constraints
from graphres.ensemble.examples import balanced
from graphres.ensemble.features import Features
from graphres.ensemble.graph import Scorer, build
from graphres.learning import classifiers
from graphres.learning.folds import deal, of_pairs
from graphres.learning.partial_labels import LabelledPairs
from graphres.learning.significance import standard_errors, sureness

VOTE, LINEAR, TREES = "a learned vote", "logistic regression on context", "boosted trees on context"
LEARNERS = {
    VOTE: partial(classifiers.fit_logistic, C=1.0),
    LINEAR: partial(classifiers.fit_logistic, C=0.1),
    TREES: partial(classifiers.fit_trees, max_iter=60, learning_rate=0.15, max_features=0.3),
}
#: Models of format 1 may have this member, which is linear in the decisions like the vote.
SYSTEM = "the best single system"
FOLDS = 3
#: The examples that a learner sees in a fold, and in the end.
TRIAL, MOST = 6_000, 30_000
#: With fewer examples than this, a learned vote takes the trees' place.
FEWEST_FOR_TREES = 200
#: The prior keeps this weight until the lead is beyond doubt: two that are about as good are best averaged.
HEDGE, BEYOND_DOUBT = 0.2, 5.0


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
        self.known = balanced(self.groups, pairs, known, features.degree)
        self.unit = of_pairs(unit, self.left, self.right)
        self.fold = fold = deal(unit, FOLDS)
        self.names = [LINEAR, TREES if len(known) >= FEWEST_FOR_TREES else VOTE]
        outside = (self.known.where((fold[self.left] != k) & (fold[self.right] != k)) for k in range(FOLDS))
        self.models = [self._fit(rest.thinned(TRIAL)) for rest in outside]

    def entities(self, rules: Constraints) -> Ints:
        """Each reference's cluster, by learners that have not seen its label."""
        graph = build(self.groups, self._held_out, rules, 0.5)
        return graph.entities(graph.correlated(0.5))

    def gain(self, before: Ints, after: Ints) -> float:
        """By how many standard errors the second clustering is better on the labels."""
        saved = 1.0 * self._wrong(before) - self._wrong(after)
        return standard_errors(np.bincount(self.unit, saved * self.known.weight))

    def members(self, share: float) -> tuple[Member, ...]:
        models = self._fit(self.known.thinned(MOST))
        return tuple(Member(name, share / len(models), model) for name, model in models.items())

    def _wrong(self, entities: Ints) -> Bools:
        """The examples that a clustering gets wrong. A group's ends are its first and last reference."""
        return (entities[self.groups.firsts[self.left]] == entities[self.groups.lasts[self.right]]) != self.known.same

    def _fit(self, known: LabelledPairs) -> Plain:
        pairs, known = self.groups.pairs, known.where(np.argsort(known.at, kind="stable"))
        ends = pairs.left[known.at], pairs.right[known.at]
        x, y = self.features(*ends, self.groups.joined(*ends)), known.same.astype(np.int8)
        return {name: LEARNERS[name](_seen(self.features, name, x), y, known.weight) for name in self.names}

    def _held_out(self, left: Ints, right: Ints, joined: Bools) -> Floats:
        x, fold = self.features(left, right, joined), of_pairs(self.fold, left, right).clip(0)
        mean = np.zeros(len(left))
        for number, models in enumerate(self.models):
            held = x[fold == number]
            for name, model in models.items():
                mean[fold == number] += classifiers.probability(model, _seen(self.features, name, held)) / len(models)
        return mean


def earned_share(lead: float, doubt: float) -> float:
    """The learners' weight beside the prior, at a lead in standard errors. It is half of its most at `doubt`."""
    return sureness(2 * (lead - doubt)) * (1 - HEDGE * sureness(BEYOND_DOUBT - lead))


def _seen(features: Features, name: str, x: Floats) -> Floats:
    return x[:, : features.groups.clusters.shape[1]] if name in (VOTE, SYSTEM) else x
