"""The two methods of Stein and Meyer zu Eissen, on the scores that the base systems for namesakes left in the graph."""

import numpy as np

from graphres.clustering.correlation import correlate
from graphres.clustering.majorclust import densest_clustering
from graphres.core.arrays import Floats, Ints
from graphres.core.candidate_graph import CandidateGraph, Outcome
from graphres.core.constraints import Constraints
from graphres.core.errors import InputError
from graphres.core.odds import logit
from graphres.ensemble.edges import CONTEXT

#: The score of the logistic pair classifier, and what the name of a single retrieval model's system begins with.
CLASSIFIER, ALONE = "weighted-experts", "by-"


def decide(candidates: CandidateGraph, method: str, constraints: Constraints, threshold: float = 0.5) -> Outcome:
    left, right = candidates.left, candidates.right
    probability = _classified(candidates) if method == "weighted-experts" else _agreement(candidates)
    clusters = densest_clustering(candidates.blocks, left, right, probability, threshold)
    inside = clusters[left] == clusters[right]
    entities = correlate(len(candidates), left[inside], right[inside], probability[inside], constraints=constraints)
    return Outcome(entities, _confidence(entities, left, right, probability), probability)


def terms(candidates: CandidateGraph, method: str) -> dict[str, Floats]:
    """Each candidate's log odds: all from the pair classifier, or from the retrieval models in equal parts."""
    if method == "weighted-experts":
        return {CLASSIFIER: logit(_classified(candidates)), CONTEXT: np.zeros(len(candidates.left))}
    odds, votes = logit(_agreement(candidates)), {}
    for name, clusters in zip(candidates.systems, candidates.clusters.T, strict=True):
        if name.startswith(ALONE):
            votes[name] = 2.0 * (clusters[candidates.left] == clusters[candidates.right]) - 1
    # Near an even vote, the log odds of a share are twice the mean of the votes.
    parts = {name: 2 * vote / len(votes) for name, vote in votes.items()}
    return parts | {CONTEXT: odds - sum(parts.values())}


def _classified(candidates: CandidateGraph) -> Floats:
    if CLASSIFIER not in candidates.scorers:
        raise InputError(
            "weighted-experts needs the retrieval models' pair classifier. Resolve pages, or papers by an ambiguous "
            f"name, and keep {CLASSIFIER} or a retrieval model among the base systems."
        )
    return np.nan_to_num(candidates.scores[:, candidates.scorers.index(CLASSIFIER)])


def _agreement(candidates: CandidateGraph) -> Floats:
    """Ensemble cluster analysis: the share of the retrieval models whose own clusterings join a candidate."""
    alone = [place for place, name in enumerate(candidates.systems) if name.startswith(ALONE)]
    if not alone:
        raise InputError(
            "expert-clusters needs the retrieval models' own clusterings. Resolve pages, or papers by an ambiguous "
            "name, with this method or with retrieval models among the base systems."
        )
    clusters = candidates.clusters[:, alone]
    return (clusters[candidates.left] == clusters[candidates.right]).mean(axis=1)


def _confidence(entities: Ints, left: Ints, right: Ints, probability: Floats) -> Floats:
    """A member's mean probability with its neighbours in the entity; a lone reference's of having no match."""
    size, inside = len(entities), np.tile(entities[left] == entities[right], 2)
    ends, weights = np.r_[left, right], np.tile(probability, 2)
    rival = np.zeros(size)
    np.maximum.at(rival, ends[~inside], weights[~inside])
    degree = np.bincount(ends[inside], minlength=size)
    mean = np.where(degree > 0, np.bincount(ends[inside], weights[inside], size) / degree.clip(1), 1.0)
    return np.where(np.bincount(entities)[entities] > 1, mean, 1 - rival)
