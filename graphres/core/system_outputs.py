"""What the base systems leave in the graph: a cluster on each reference, and scores on each candidate."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from graphres.core.arrays import Floats, Ints, distinct, pair_codes, pair_ends, places, spans


@dataclass(frozen=True)
class SystemOutputs:
    systems: tuple[str, ...]
    #: (n, systems) int64 names of clusters, which mean the same throughout a dataset.
    clusters: Ints
    #: (m,) int32 each, left < right, sorted by left and then right.
    left: Ints
    right: Ints
    scorers: tuple[str, ...]
    calibrated: tuple[str, ...]
    #: (m, scorers) float32, NaN where a system gave none.
    scores: Floats

    def __len__(self) -> int:
        return len(self.clusters)

    def edges_among(self, positions: Ints) -> tuple[Ints, Ints, Ints]:
        """The candidates with both ends in these rising positions: their numbers, and their ends' places."""
        positions = positions.astype(self.left.dtype)
        starts = np.searchsorted(self.left, positions)
        counts = np.searchsorted(self.left, positions, "right") - starts
        edges, left = spans(starts, counts), np.repeat(np.arange(len(positions), dtype=np.int32), counts)
        right = np.searchsorted(positions, self.right[edges]).astype(np.int32)
        inside = positions[np.minimum(right, len(positions) - 1)] == self.right[edges]
        return edges[inside], left[inside], right[inside]

    def take(self, positions: Ints) -> "SystemOutputs":
        edges, left, right = self.edges_among(positions)
        return replace(self, clusters=self.clusters[positions], left=left, right=right, scores=self.scores[edges])

    def reordered(self, order: Ints) -> "SystemOutputs":
        """These outputs where reference `order[i]` has become reference i."""
        place = places(order, len(self))
        codes = pair_codes(place[self.left], place[self.right])
        edges = np.argsort(codes)
        left, right = pair_ends(codes[edges])
        return replace(self, clusters=self.clusters[order], left=left, right=right, scores=self.scores[edges])

    def with_candidates(self, left: Ints, right: Ints, scores: dict[str, Floats]) -> "SystemOutputs":
        """These outputs with more candidates, in any order. A pair that is there already takes the new scores."""
        old, new = pair_codes(self.left, self.right), pair_codes(left, right)
        codes = distinct(np.r_[old, new])
        scorers = tuple(dict.fromkeys([*self.scorers, *scores]))
        table = np.full((len(codes), len(scorers)), np.nan, np.float32)
        table[np.searchsorted(codes, old), : len(self.scorers)] = self.scores
        rows = np.searchsorted(codes, new) if scores else None
        for name, values in scores.items():
            table[rows, scorers.index(name)] = values
        left, right = pair_ends(codes)
        return replace(self, left=left, right=right, scorers=scorers, scores=table)

    def without(self, names: list[str]) -> "SystemOutputs":
        """Drop these clusters and scores, and the candidates that no other system scored."""
        systems, scorers = ([name not in names for name in own] for own in (self.systems, self.scorers))
        scores = self.scores[:, np.array(scorers, bool)]
        kept = ~np.isnan(scores).all(axis=1)
        return SystemOutputs(
            tuple(compress(self.systems, systems)),
            self.clusters[:, np.array(systems, bool)],
            self.left[kept],
            self.right[kept],
            tuple(compress(self.scorers, scorers)),
            tuple(name for name in self.calibrated if name not in names),
            scores[kept],
        )

    @classmethod
    def none(cls, size: int) -> "SystemOutputs":
        nothing = np.empty(0, np.int32)
        return cls((), np.empty((size, 0), np.int64), nothing, nothing, (), (), np.empty((0, 0), np.float32))

    def with_clusters(self, clusters: dict[str, Ints]) -> "SystemOutputs":
        """These outputs with more systems. One that is there already takes the new clusters."""
        columns = {**dict(zip(self.systems, self.clusters.T, strict=True)), **clusters}
        return replace(
            self, systems=tuple(columns), clusters=np.column_stack([self.clusters[:, :0], *columns.values()])
        )
