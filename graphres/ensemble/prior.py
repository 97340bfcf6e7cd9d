"""What `auto` believes without learners: the meta-classifier, a vote of the user's systems, or both."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from graphres.core.arrays import Bools, Floats, Ints, Plain, pair_codes
from graphres.core.constraints import Constraints
from graphres.core.odds import logit, sigmoid
from graphres.core.system_outputs import SystemOutputs
from graphres.ensemble import meta_classifier, primary, reliability
from graphres.ensemble.edges import UNSCORED, primary_of
from graphres.ensemble.graph import Scorer, build
from graphres.ensemble.groups import Groups
from graphres.ensemble.meta_classifier import MetaClassifier
from graphres.learning import classifiers
from graphres.learning.estimators import linear
from graphres.learning.partial_labels import find_codes

#: The share of the vote at which a pair is as likely a match as not. Systems miss more matches than they invent.
EVEN = 0.44
#: The log odds between a pair that no system joins and one that all do.
SPAN = 8.0
#: The log odds that one reliable system adds to the meta-classifier's or takes from it, and that all together do.
PUSH, MOST_PUSH = 1.0, 3.0
#: Beside a vote, the meta-classifier's probability counts as no nearer to 0 or 1 than this.
MARGIN = 0.01
#: A primary system that is less reliable than this, by its agreement with the user's systems, is left out.
UNRELIABLE = 0.25


@dataclass(frozen=True)
class Prior:
    """One of `meta` and `vote` may be None."""

    meta: MetaClassifier | None
    #: A linear model of the systems' decisions, and what the meta-classifier's log odds count beside it.
    vote: Plain | None = None
    meta_weight: float = 1.0


def fit(groups: Groups, voters: Collection[str], whole: SystemOutputs | None = None) -> Prior:
    systems, name = np.array(groups.candidates.systems, object), primary_of(groups.candidates)
    if name is None:
        return vote_among(groups, np.ones(len(systems), bool))
    meta, is_primary = meta_classifier.for_outputs(whole or groups.candidates, name), systems == name
    votes = np.array([system in voters for system in systems]) & ~is_primary
    if not votes.any():
        return Prior(meta)
    shares, sound = reliability.vote_weights(groups, votes | is_primary)
    meta_weight, weights = float(sound[is_primary][0]), shares * sound * votes
    if meta_weight < UNRELIABLE:
        return vote_among(groups, votes)
    push = weights * min(PUSH, MOST_PUSH / max(weights.sum(), 1e-9))
    return Prior(meta, linear(2 * push, -2 * EVEN * push.sum()), meta_weight)


def vote_among(groups: Groups, among: Bools) -> Prior:
    weights = np.multiply(*reliability.vote_weights(groups, among)) if groups.fanouts[:, among].any() else 1.0 * among
    return Prior(None, linear(weights * SPAN / max(weights.sum(), 1e-9), -EVEN * SPAN))


def scorer(groups: Groups, prior: Prior) -> Scorer:
    own = None if prior.meta is None else _meta_scorer(groups, prior.meta)

    def score(left: Ints, right: Ints, joined: Bools) -> Floats:
        if prior.vote is None and own is not None:
            return own(left, right, joined)
        odds = 0.0 if own is None else prior.meta_weight * logit(own(left, right, joined), MARGIN)
        return sigmoid(odds + classifiers.log_odds(prior.vote or {}, joined))

    return score


def entities(groups: Groups, prior: Prior, rules: Constraints) -> Ints:
    """Each reference's cluster by this prior alone."""
    graph = build(groups, scorer(groups, prior), rules, 0.5)
    return graph.entities(graph.correlated(0.5))


def _meta_scorer(groups: Groups, meta: MetaClassifier) -> Scorer:
    """The meta-classifier on any pairs, stored or not. Beside a calibrated system, each group is one reference."""
    edges, system = meta.edges(groups.candidates), groups.candidates.systems.index(meta.primary)
    codes, stored = pair_codes(edges.left, edges.right), meta.log_odds(edges)

    def score(left: Ints, right: Ints, joined: Bools) -> Floats:
        inside, (at, found) = joined[:, system], find_codes(codes, pair_codes(left, right))
        odds = logit(np.take(UNSCORED, inside))
        odds[found] = stored[at[found]]
        return primary.attraction(meta, inside, odds, (edges.sizes[left], edges.sizes[right]))

    return score
