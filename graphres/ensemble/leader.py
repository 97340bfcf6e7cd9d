"""Follow a built-in system, whose clustering was made from its calibrated score with more than the graph holds."""

import numpy as np

from graphres.core.arrays import Bools, Floats, Ints, first_of
from graphres.core.candidate_graph import CandidateGraph
from graphres.core.constraints import Constraints
from graphres.ensemble.graph import ScoredGraph
from graphres.ensemble.groups import Groups
from graphres.ensemble.pairs import Pairs
from graphres.ensemble.trusting import overlaps

#: The score of a pair that has none, outside a cluster and inside one.
UNSCORED = (0.02, 0.9)
#: A cluster is another entity's if it has this many times fewer of an entity's labels than expected.
STRAY = 4


def leader_of(evidence: CandidateGraph) -> str | None:
    return next((name for name in evidence.calibrated if name in evidence.systems), None)


def sided(joined: Bools, score: Floats) -> Floats:
    """A score, brought to the side of one half on which the clustering puts its pair."""
    score = np.where(np.isnan(score), np.where(joined, UNSCORED[1], UNSCORED[0]), score.clip(0, 1))
    return np.where(joined, np.maximum(score, 0.55 + 0.4 * score), np.minimum(score, 0.25 + 0.24 * score))


def probability(groups: Groups, name: str, left: Ints, right: Ints) -> Floats:
    """Of any pairs, stored or not."""
    cluster, scorer = groups.clusters[:, groups.evidence.systems.index(name)], groups.evidence.scorers.index(name)
    return sided(cluster[left] == cluster[right], groups.scores(left, right)[:, scorer])


def coverage(clusters: Ints, entities: Ints) -> float:
    """The share of a labelled reference's cluster mates that have its label too: near 1 if entities are whole."""
    labelled, size, _ = (counts[entities >= 0] for counts in overlaps(first_of(clusters), entities + 1))
    return float(((labelled - 1) / (size - 1).clip(1)).sum() / ((size > 1).sum() + 5))


def follow(
    evidence: CandidateGraph, name: str, covered: float, constraints: Constraints, threshold: float
) -> tuple[ScoredGraph, Ints]:
    """The graph of the stored candidates alone, and its clusters: at one half, the system's own.

    A pair that is not stored says nothing, because a large entity has few of its pairs stored.
    """
    system, left, right = evidence.systems.index(name), evidence.left, evidence.right
    joined = evidence.clusters[left, system] == evidence.clusters[right, system]
    each, ones = np.arange(len(evidence), dtype=np.int32), np.ones(len(left), np.float32)
    chance = sided(joined, evidence.scores[:, evidence.scorers.index(name)])
    graph = ScoredGraph(
        each, each, np.ones_like(each), Pairs(left, right, ones, ones), chance, constraints, complete=False
    )
    strays = _strays(evidence.clusters[:, system], graph.known, covered)
    loose = strays[left] | strays[right]
    if threshold == 0.5:
        return graph, graph.closed(joined & ~loose)
    # One near miss between two large clusters is less of a reason to merge them than it is for a lone reference.
    smaller = np.minimum(evidence.fanouts[left, system], evidence.fanouts[right, system]) + 1
    return graph, graph.maximised(np.where(joined, chance, chance / np.sqrt(smaller)) * ~loose - threshold, 0.0)


def _strays(clusters: Ints, known: Ints, covered: float) -> Bools:
    """The labelled references in another entity's cluster. They go to their own alone, and do not bring it along."""
    labelled, size, whole = overlaps(first_of(clusters), known)
    return (whole > labelled) & (covered * size > STRAY * labelled)
