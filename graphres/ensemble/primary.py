"""Decide the stored candidates by the meta-classifier, where a primary system has a calibrated score for them."""

import numpy as np

from graphres.core.arrays import Bools, Floats, Ints, first_of
from graphres.core.constraints import Constraints
from graphres.core.odds import sigmoid
from graphres.ensemble.edges import Edges
from graphres.ensemble.graph import ScoredGraph
from graphres.ensemble.meta_classifier import MetaClassifier
from graphres.ensemble.overlaps import overlaps
from graphres.ensemble.pairs import Pairs
from graphres.ensemble.partition import partition

#: A cluster is another entity's if it has this many times fewer of an entity's labels than expected.
MISPLACED = 4
#: A candidate that only keeps a cluster connected pulls this weakly, so that a split goes through it first.
UNSCORED_PULL = 0.1
#: The coverage is taken as if this many more labelled references had no labelled cluster mate.
COVERAGE_PRIOR = 5


def attraction(meta: MetaClassifier, inside: Bools, odds: Floats, sizes: tuple[Ints, Ints]) -> Floats:
    """What the clustering compares with the threshold: the probability, leaning towards the primary system's decision.

    `sizes` are those of the clusters at each pair's two ends.
    Without weights nothing could tell where that system errs, so at a threshold of one half its clusters stand.
    """
    if meta.weights:
        by_size = meta.size_caution[0] * np.log(np.minimum(*sizes)) + meta.size_caution[1] * np.log(np.maximum(*sizes))
        return sigmoid(odds + np.where(inside, meta.caution, -meta.caution - by_size))
    chance = sigmoid(odds)
    if meta.learned:
        return chance
    return np.where(inside, np.maximum(chance, 0.55 + 0.4 * chance), np.minimum(chance, 0.25 + 0.24 * chance))


def decide(
    meta: MetaClassifier, edges: Edges, odds: Floats, constraints: Constraints, threshold: float, covered: float = 0.0
) -> tuple[ScoredGraph, Ints]:
    """The scored candidates, and each reference's cluster. `covered` is the `coverage` of the labels."""
    each, ones = np.arange(len(edges.graph), dtype=np.int32), np.ones(len(odds), np.float32)
    pairs = Pairs(edges.left, edges.right, ones, ones)
    profile = edges.profile.near_misses, edges.profile.sureness
    graph = ScoredGraph(each, each, np.ones_like(each), pairs, sigmoid(odds), constraints, False, profile)
    pull = attraction(meta, edges.inside, odds, (edges.sizes[edges.left], edges.sizes[edges.right]))
    pull = np.where(edges.unscored & edges.inside, threshold + UNSCORED_PULL * (pull - threshold), pull)
    if covered and len(graph.known_only.left):
        misplaced = _misplaced(edges.clusters, graph.known_entities, covered)
        pull = pull * ~(misplaced[edges.left] | misplaced[edges.right])
    return graph, partition(graph, pull, edges.inside, edges.vetoed & meta.vetoes, threshold)


def coverage(clusters: Ints, entities: Ints) -> float:
    """The share of a labelled reference's cluster mates that have its label too: near 1 if entities are whole."""
    labelled, size, _ = (counts[entities >= 0] for counts in overlaps(first_of(clusters), entities + 1))
    return float(((labelled - 1) / (size - 1).clip(1)).sum() / ((size > 1).sum() + COVERAGE_PRIOR))


def _misplaced(clusters: Ints, known: Ints, covered: float) -> Bools:
    """The labelled references in another entity's cluster. They go to their own alone, and do not bring it along."""
    labelled, size, whole = overlaps(first_of(clusters), known)
    return (whole > labelled) & (covered * size > MISPLACED * labelled)
