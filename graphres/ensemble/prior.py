"""What `auto` believes before it has seen a label: a built-in system, a vote, or the one moved by the other."""

from collections.abc import Collection

import numpy as np

from graphres.core.arrays import Bools, Floats, Ints, Plain
from graphres.core.constraints import Constraints
from graphres.core.odds import sigmoid
from graphres.ensemble import leader, reliability
from graphres.ensemble.graph import Predictor, build, in_chunks
from graphres.ensemble.groups import Groups
from graphres.learning import classifiers
from graphres.learning.estimators import linear

#: The share of the vote at which a pair is as likely a match as not. Systems miss more matches than they invent.
EVEN = 0.44
#: The log odds between a pair that no system joins and one that all do.
SPAN = 8.0
#: The log odds that one reliable system adds to a built-in system's or takes from it, and that all together do.
PUSH, MOST_PUSH = 1.0, 3.0


def fit(groups: Groups, voters: Collection[str]) -> Plain:
    systems, name = np.array(groups.evidence.systems, object), leader.leader_of(groups.evidence)
    if name is None:
        return vote_among(groups, np.ones(len(systems), bool))
    leads = systems == name
    votes = np.array([system in voters for system in systems]) & ~leads
    if not votes.any():
        return {"leader": name, "lead": 1.0, "vote": None}
    voice, sound = reliability.voices(groups, votes | leads)
    lead, weights = float(sound[leads][0]), voice * sound * votes
    if lead < 0.25:
        return vote_among(groups, votes)
    push = weights * min(PUSH, MOST_PUSH / max(weights.sum(), 1e-9))
    return {"leader": name, "lead": lead, "vote": linear(2 * push, -2 * EVEN * push.sum())}


def vote_among(groups: Groups, among: Bools) -> Plain:
    weights = np.multiply(*reliability.voices(groups, among)) if groups.fanouts[:, among].any() else 1.0 * among
    return {"leader": None, "lead": 0.0, "vote": linear(weights * SPAN / max(weights.sum(), 1e-9), -EVEN * SPAN)}


def predictor(groups: Groups, prior: Plain) -> Predictor:
    def predict(left: Ints, right: Ints) -> Floats:
        if prior["vote"] is None:
            return leader.probability(groups, prior["leader"], left, right)
        odds = classifiers.log_odds(prior["vote"], groups.joined(left, right))
        if prior["leader"] is not None:
            chance = leader.probability(groups, prior["leader"], left, right).clip(0.01, 0.99)
            odds += prior["lead"] * np.log(chance / (1 - chance))
        return sigmoid(odds)

    return in_chunks(predict)


def entities(groups: Groups, prior: Plain, rules: Constraints) -> Ints:
    """Each reference's cluster by this prior alone."""
    if prior["vote"] is None:
        return groups.evidence.clusters[:, groups.evidence.systems.index(prior["leader"])]
    graph = build(groups, predictor(groups, prior), rules, 0.5)
    return graph.entities(graph.correlated(0.5))
