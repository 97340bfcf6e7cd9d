"""One batch from its pages or papers to every base system's output. This is what a worker does."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from graphres.clustering.components import components
from graphres.clustering.majorclust import densest_clustering
from graphres.clustering.neighbours import ranks
from graphres.core.arrays import Bools, Floats, Ints, distinct, pair_codes, pair_ends
from graphres.core.constraints import Constraints
from graphres.core.protocol import Proposal
from graphres.ensemble.experts import ALONE, CLASSIFIER
from graphres.namesakes import stein, traits
from graphres.namesakes.chen.systems import ChenSystems
from graphres.namesakes.choice import DIFFERENCES, FIRST_PASS, FUSED, Choice
from graphres.namesakes.levels import Level
from graphres.namesakes.merging import Hierarchy
from graphres.namesakes.reader import Reader
from graphres.namesakes.retrieval.batch import Batch
from graphres.namesakes.retrieval.cosines import overlap
from graphres.namesakes.scorer import HOPELESS, PairScorer

#: The views whose cosines stay on the candidates.
SHOWN = ("page", "region", "entities", "coauthor-initials", "words", "affiliation")


@dataclass(frozen=True)
class BatchTask:
    batch: Batch
    reader: Reader
    choice: Choice
    scorer: PairScorer
    rules: Constraints
    #: Pairs that must be scored, as codes.
    asked: Ints
    #: How many of a reference's strongest pairs become candidates.
    kept: int


class Solved(NamedTuple):
    proposal: Proposal
    unreadable: list[int]


def solve(task: BatchTask) -> Solved:
    reading, choice, scorer = task.reader.read(task.batch), task.choice, task.scorer
    described = task.reader.describe(task.batch, reading)
    first = Level(described)
    rules = task.rules + Constraints.unequal_differ(reading.classes)
    hierarchy = Hierarchy(first, scorer, rules) if choice.fused else None
    chen = ChenSystems(first)
    clusters = ({FUSED: hierarchy.clusters} if hierarchy else {}) | {name: chen.clusters(name) for name in choice.chen}
    candidates = _candidates(task, first, hierarchy, clusters.values())
    codes = distinct(np.r_[candidates, task.asked])
    (left, right), own = pair_ends(codes), np.isin(codes, candidates)
    cosines = dict(zip(described.vectors.views, overlap(described.vectors, left, right).cosine.T, strict=True))

    scores: dict[str, Floats] = {}
    if hierarchy:
        scores[FUSED] = hierarchy.probability(left, right)
        named_apart = _named_apart(reading.classes, left, right)
        scores[FUSED][named_apart] *= HOPELESS
        scores[DIFFERENCES] = ~(named_apart | hierarchy.unrelated(left, right))
        scores[FIRST_PASS] = hierarchy.probability(left, right, rounds=1)
    if choice.experts:
        x = np.column_stack([cosines[view] for view in choice.experts])
        scores[CLASSIFIER] = stein.probability(scorer, choice.experts, x, left, right)
        clusters[CLASSIFIER] = densest_clustering(described.blocks, left[own], right[own], scores[CLASSIFIER][own], 0.5)
    for view in choice.experts:
        alone = stein.probability(scorer, [view], cosines[view][:, None], left, right)
        clusters[ALONE + view] = densest_clustering(described.blocks, left[own], right[own], alone[own], 0.5)
    scores |= {f"{view}-cosine": cosines[view] for view in SHOWN if view in cosines}

    notes = reading.notes.with_columns(traits.describe(reading.traits, next(iter(clusters.values())), described.blocks))
    scores = {name: values.astype(np.float32) for name, values in scores.items()}
    return Solved(Proposal(clusters, left, right, scores, notes=notes), reading.unreadable)


def _named_apart(classes: Ints, left: Ints, right: Ints) -> Bools:
    return (classes[left] != classes[right]) & (classes[left] >= 0) & (classes[right] >= 0)


def _candidates(task: BatchTask, first: Level, hierarchy: Hierarchy | None, clusterings: Iterable[Ints]) -> Ints:
    """Pair codes: each reference's strongest pairs, and enough others that every cluster is connected."""
    weight = hierarchy.scored.probability if hierarchy else first.mean(first.overlap.cosine)
    place = np.minimum(*ranks(len(first), first.left, first.right, weight))
    kept = (place < task.kept) & (weight >= HOPELESS) | (place == 0)
    codes = pair_codes(first.left[kept], first.right[kept])
    for clusters in clusterings:
        codes = np.r_[codes, _bridges(clusters, *pair_ends(codes))]
    if hierarchy:
        codes = np.r_[codes, hierarchy.near_misses(*pair_ends(codes))]
    if task.choice.for_experts:
        codes = np.r_[codes, pair_codes(*stein.strongest(first.described, task.scorer, task.choice.experts))]
    return codes


def _bridges(clusters: Ints, left: Ints, right: Ints) -> Ints:
    """The codes of further pairs that connect each cluster. `clusters` gives each reference's first cluster-mate."""
    inside = clusters[left] == clusters[right]
    pieces = components(len(clusters), left[inside], right[inside])
    heads = np.flatnonzero((pieces == np.arange(len(pieces))) & (pieces != clusters))
    return pair_codes(heads, clusters[heads])
