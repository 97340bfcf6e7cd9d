"""Made-up evidence for the ensemble's tests."""

import numpy as np

from graphres.clustering.components import components
from graphres.core.arrays import distinct, first_of, pair_codes, pair_ends
from graphres.core.candidate_graph import CandidateGraph
from graphres.core.constraints import Constraints
from graphres.core.references import Labels
from graphres.ensemble import methods
from graphres.ensemble.overlaps import overlaps


def evidence_of(columns, scores=None):
    """Systems s0, s1... with these clusters. `scores` maps pairs to the calibrated score of s0."""
    clusters = np.column_stack([first_of(np.asarray(column)) for column in columns])
    rows, scores = np.arange(len(clusters)), scores or {}
    stars = [pair_codes(column, rows)[column != rows] for column in clusters.T]
    left, right = pair_ends(distinct(np.concatenate([*stars, np.array([a << 32 | b for a, b in scores], np.int64)])))
    scorers = ("s0",) if scores else ()
    given = np.array([[scores.get(pair, np.nan)] for pair in zip(left, right, strict=True)] if scores else [], "f4")
    return CandidateGraph(
        tuple(f"s{number}" for number in range(len(columns))),
        clusters,
        np.column_stack([np.bincount(column)[column] - 1 for column in clusters.T]).astype(np.int32),
        components(len(rows), left, right),
        np.zeros(len(rows), np.int32),
        left,
        right,
        scorers,
        scorers,
        given.reshape(len(left), len(scorers)),
    )


def population(entities=150, seed=0):
    rng = np.random.default_rng(seed)
    return rng.permutation(np.repeat(np.arange(entities), rng.integers(1, 7, entities))).astype(np.int32)


def flawed(truth, seed, drops=0.1, merges=0.1):
    """A system that leaves some references alone, and merges some entities with their neighbour."""
    rng = np.random.default_rng(seed)
    merged = np.where((rng.random(truth.max() + 1) < merges)[truth // 2], truth // 2 * 2, truth)
    return np.where(rng.random(len(truth)) < drops, -1 - np.arange(len(truth)), merged)


def half_labelled(truth):
    return Labels(np.where(truth < truth.max() // 2, truth, -1).astype(np.int32))


def resolved(evidence, labels=None, method="auto", constraints=None, threshold=0.5, **options):
    model = methods.train(evidence, labels or Labels.none(len(evidence)), method, **options)
    return methods.decide(evidence, model, constraints or Constraints(), threshold)


def precision_recall(found, truth):
    both, ours, theirs = (float((sizes - 1).sum()) for sizes in overlaps(found, truth))
    return both / max(ours, 1), both / theirs


def f1(found, truth):
    precision, recall = precision_recall(found, truth)
    return 2 * precision * recall / (precision + recall)
