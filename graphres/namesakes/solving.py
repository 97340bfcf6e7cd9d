"""One batch from its pages or papers to every base system's opinion. This is what a worker does."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from graphres.clustering.majorclust import densest_clustering
from graphres.clustering.neighbours import ranks
from graphres.core.arrays import Bools, Floats, Ints, distinct, pair_codes, pair_ends
from graphres.core.constraints import Constraints
from graphres.core.protocol import Proposal
from graphres.ensemble.experts import ALONE, CLASSIFIER
from graphres.namesakes import stein, traits
from graphres.namesakes.chen import Chen
from graphres.namesakes.choice import FUSED, PAIRS, Choice
from graphres.namesakes.levels import Level
from graphres.namesakes.merging import Classifiers, Hierarchy
from graphres.namesakes.reader import Described, Reader
from graphres.namesakes.retrieval.batch import Batch
from graphres.namesakes.retrieval.cosines import overlap

#: A pair below this probability is all but ruled out.
HOPELESS = 0.02
#: The views whose cosines stay on the candidates.
SHOWN = ("page", "region", "entities", "coauthor-initials", "words", "affiliation")


@dataclass(frozen=True)
class Job:
    batch: Batch
    reader: Reader
    choice: Choice
    judge: Classifiers
    rules: Constraints
    #: Pairs that must be scored, as codes.
    asked: Ints
    #: How many of a reference's strongest pairs become candidates.
    kept: int


class Solved(NamedTuple):
    proposal: Proposal
    unreadable: list[int]


def solve(job: Job) -> Solved:
    reading, choice, judge = job.reader.read(job.batch), job.choice, job.judge
    described = job.reader.describe(job.batch, reading)
    first = Level(described)
    rules = job.rules + Constraints.unequal_differ(reading.classes)
    hierarchy = Hierarchy(described, first, judge, rules) if choice.fused else None
    candidates = np.concatenate(_candidates(job, described, first, hierarchy))
    codes = distinct(np.r_[candidates, job.asked])
    (left, right), own = pair_ends(codes), np.isin(codes, candidates)
    cosines = dict(zip(described.vectors.views, overlap(described.vectors, left, right).cosine.T, strict=True))

    clusters: dict[str, Ints] = {}
    scores: dict[str, Floats] = {}
    if hierarchy:
        clusters[FUSED], scores[FUSED] = hierarchy.clusters, hierarchy.probability(left, right)
        scores[FUSED][_named_apart(reading.classes, left, right)] *= HOPELESS
        scores[PAIRS] = hierarchy.probability(left, right, rounds=1)
    if choice.experts:
        x = np.column_stack([cosines[view] for view in choice.experts])
        scores[CLASSIFIER] = stein.probability(judge, choice.experts, x, left, right)
        clusters[CLASSIFIER] = densest_clustering(described.blocks, left[own], right[own], scores[CLASSIFIER][own], 0.5)
    for view in choice.experts:
        alone = stein.probability(judge, [view], cosines[view][:, None], left, right)
        clusters[ALONE + view] = densest_clustering(described.blocks, left[own], right[own], alone[own], 0.5)
    chen = Chen(first)
    clusters |= {name: chen.clusters(name) for name in choice.chen}
    scores |= {f"{view}-cosine": cosines[view] for view in SHOWN if view in cosines}

    notes = reading.notes.with_columns(traits.describe(reading.traits, next(iter(clusters.values())), described.blocks))
    scores = {name: values.astype(np.float32) for name, values in scores.items()}
    return Solved(Proposal(clusters, left, right, scores, notes=notes), reading.unreadable)


def _named_apart(classes: Ints, left: Ints, right: Ints) -> Bools:
    return (classes[left] != classes[right]) & (classes[left] >= 0) & (classes[right] >= 0)


def _candidates(job: Job, described: Described, first: Level, hierarchy: Hierarchy | None) -> list[Ints]:
    weight = hierarchy.scored.probability if hierarchy else first.similarity(first.overlap.cosine)
    place = np.minimum(*ranks(len(first), first.left, first.right, weight))
    kept = (place < job.kept) & (weight >= HOPELESS) | (place == 0)
    codes = [pair_codes(first.left[kept], first.right[kept])]
    if hierarchy:
        codes.append(hierarchy.bridges(first.left[kept], first.right[kept]))
    if job.choice.for_experts:
        codes.append(pair_codes(*stein.strongest(described, job.judge, job.choice.experts)))
    return codes
