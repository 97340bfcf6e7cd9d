"""Follow a built-in system, whose clustering was made with more knowledge than the graph holds."""

import numpy as np

from graphres.arrays import Floats
from graphres.clustering.constraints import Constraints
from graphres.ensemble.graph import Graph
from graphres.ensemble.pairs import Pairs
from graphres.evidence import Evidence


def leaders(evidence: Evidence) -> list[str]:
    return [name for name in evidence.calibrated if name in evidence.systems]


def probability(evidence: Evidence, name: str) -> Floats:
    """Each candidate's score, brought to the side of one half that the system's clustering puts it on."""
    cluster = evidence.clusters[:, evidence.systems.index(name)]
    joined, score = cluster[evidence.left] == cluster[evidence.right], evidence.scores[:, evidence.scorers.index(name)]
    score = np.where(np.isnan(score), 0.9 * joined, score)
    return np.where(joined, np.maximum(score, 0.55 + 0.4 * score), np.minimum(score, 0.45 * score))


def graph(evidence: Evidence, name: str, constraints: Constraints) -> Graph:
    each, ones = np.arange(len(evidence), dtype=np.int32), np.ones(len(evidence.left), np.float32)
    pairs = Pairs(evidence.left, evidence.right, ones, ones)
    return Graph(each, each, np.ones_like(each), pairs, probability(evidence, name), constraints)
