"""References on which every system agrees, as one weighted node.

They have the same decisions and context against any third reference, so features of groups are exact. Nothing here
depends on labels or constraints: one `Groups` serves every method and every fold.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from graphres.clustering.components import components
from graphres.core.arrays import Bools, Floats, Ints, mixed, pair_codes
from graphres.core.candidate_graph import CandidateGraph
from graphres.ensemble.pairs import Pairs, pair_up
from graphres.learning.partial_labels import find_codes


def alike(*columns: Ints) -> tuple[Ints, Ints]:
    """Number the distinct rows by first appearance. Gives each row's number, and each number's first row."""
    frame = pl.DataFrame({str(at): np.ascontiguousarray(column) for at, column in enumerate(columns)})
    first = frame.with_row_index().select(pl.col("index").first().over(frame.columns)).to_series().to_numpy()
    leads = first == np.arange(len(first))
    return (np.cumsum(leads, dtype=np.int32) - 1)[first], np.flatnonzero(leads)


def scrambled(values: Ints) -> Ints:
    return mixed(values.astype(np.uint64) + np.uint64(1))


class Groups:
    """`of` is each reference's group. The other arrays have a row for each group, in the order of first references."""

    def __init__(self, candidates: CandidateGraph) -> None:
        self.candidates = candidates

    @cached_property
    def _numbers(self) -> tuple[Ints, Ints]:
        candidates = self.candidates
        if candidates.calibrated:  # such a score tells the members of a cluster apart
            return np.arange(len(candidates), dtype=np.int32), np.arange(len(candidates))
        return alike(candidates.vcs, *candidates.clusters.T)

    @property
    def of(self) -> Ints:
        return self._numbers[0]

    @property
    def firsts(self) -> Ints:
        return self._numbers[1]

    @cached_property
    def lasts(self) -> Ints:
        lasts = np.zeros(len(self), np.int64)
        np.maximum.at(lasts, self.of, np.arange(len(self.of)))
        return lasts

    def __len__(self) -> int:
        return len(self.firsts)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.of)

    @cached_property
    def clusters(self) -> Ints:
        return self.candidates.clusters[self.firsts]

    @cached_property
    def fanouts(self) -> Ints:
        return self.candidates.fanouts[self.firsts]

    @cached_property
    def vcs(self) -> Ints:
        """Numbered from 0 without gaps."""
        return alike(self.candidates.vcs[self.firsts])[0]

    @cached_property
    def vcs_sizes(self) -> Floats:
        """The references in each group's VCS. In a part of a VCS, no fewer than its largest cluster truly has."""
        sizes = np.bincount(self.vcs, self.sizes)
        np.maximum.at(sizes, self.vcs, self.fanouts.max(axis=1, initial=0) + 1.0)
        return sizes[self.vcs]

    @cached_property
    def cluster_counts(self) -> Ints:
        """(VCSs, systems): the number of clusters."""
        counts = np.zeros((self.vcs.max(initial=-1) + 1, self.clusters.shape[1]), np.int32)
        for system, clusters in enumerate(self.clusters.T):
            counts[:, system] = np.bincount(self.vcs[alike(clusters)[1]], minlength=len(counts))
        return counts

    @cached_property
    def pairs(self) -> Pairs:
        """Those that share a cluster or a candidate."""
        return pair_up(self.clusters, self.sizes, self.of[self.candidates.left], self.of[self.candidates.right])

    @cached_property
    def vcs_pairs(self) -> Pairs:
        """All those of each VCS, as in the paper, also the ones that no system joins."""
        columns = np.column_stack([self.clusters, self.vcs])
        return pair_up(columns, self.sizes, self.of[self.candidates.left], self.of[self.candidates.right])

    def without(self, systems: Sequence[int]) -> "Groups":
        """As if these systems joined only what all the others join, without the candidates that only they needed."""
        if not systems:
            return self
        candidates = self.candidates
        clusters, fanouts = candidates.clusters.copy(), candidates.fanouts.copy()
        agreed = alike(*np.delete(clusters, systems, axis=1).T)[0]  # singletons would leave no group to collapse
        clusters[:, systems], fanouts[:, systems] = agreed[:, None], 0
        kept = (clusters[candidates.left] == clusters[candidates.right]).any(axis=1) | ~np.isnan(candidates.scores).all(
            axis=1
        )
        return _keeping(replace(candidates, clusters=clusters, fanouts=fanouts), kept)

    @cached_property
    def without_near_misses(self) -> "Groups":
        """With the paper's VCSs, which only the candidates that some system joins hold together."""
        candidates = self.candidates
        kept = (candidates.clusters[candidates.left] == candidates.clusters[candidates.right]).any(axis=1)
        return self if kept.all() else _keeping(candidates, kept)

    def joined(self, left: Ints, right: Ints) -> Bools:
        """(pairs, systems): each system's decision."""
        return self.clusters[left] == self.clusters[right]

    def scores(self, left: Ints, right: Ints) -> Floats:
        """(pairs, scorers): the mean score of the candidates between two groups, or NaN."""
        codes, means = self._scores
        at, found = find_codes(codes, pair_codes(left, right))
        scores = np.full((len(left), means.shape[1]), np.nan, np.float32)
        scores[found] = means[at[found]]
        return scores

    @cached_property
    def _scores(self) -> tuple[Ints, Floats]:
        candidates = self.candidates
        codes = pair_codes(self.of[candidates.left], self.of[candidates.right])
        if len(self) == len(candidates):
            return codes, candidates.scores
        codes, place = np.unique(codes, return_inverse=True)
        means = np.empty((len(codes), len(candidates.scorers)), np.float32)
        for scorer, score in enumerate(candidates.scores.T):
            given = np.bincount(place, ~np.isnan(score), len(codes))
            means[:, scorer] = np.bincount(place, np.nan_to_num(score), len(codes)) / np.where(given, given, np.nan)
        return codes, means


def _keeping(candidates: CandidateGraph, kept: Bools) -> Groups:
    left, right = candidates.left[kept], candidates.right[kept]
    vcs = components(len(candidates), left, right)
    return Groups(replace(candidates, vcs=vcs, left=left, right=right, scores=candidates.scores[kept]))
