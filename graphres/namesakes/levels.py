"""The features of a pair of nodes, where the nodes are references or, further up, clusters of them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphres.core.arrays import Floats, Ints, distinct, pair_codes, pair_ends
from graphres.namesakes.neighbourhood import Neighbourhood
from graphres.namesakes.reader import Described
from graphres.namesakes.retrieval.cosines import Overlap, nearest, overlap

#: Each node is compared with this many others.
NEIGHBOURS = 10


class Scored(NamedTuple):
    left: Ints
    right: Ints
    probability: Floats


class Level:
    """Nodes and the candidate pairs among them. `clusters` gives each reference's first cluster-mate."""

    def __init__(self, described: Described, clusters: Ints | None = None, scored: Scored | None = None) -> None:
        size = len(described)
        firsts, self.of = np.unique(np.arange(size) if clusters is None else clusters, return_inverse=True)
        self.members = sparse.csr_array(
            (np.ones(size, np.float32), (self.of.astype(np.int32), np.arange(size, dtype=np.int32)))
        )
        self.sizes, self.blocks, self.shares = np.bincount(self.of), described.blocks[firsts], described.shares
        self.vectors = described.vectors if clusters is None else described.vectors.summed(self.members)
        self.measures = self.members @ described.measures / self.sizes[:, None]
        self.links = None if scored is None else _Links(self.of, self.sizes, scored)
        self.left, self.right = nearest(self.vectors, self.shares, self.blocks, NEIGHBOURS)
        if self.links:
            likely = self.links.codes[self.links.best > 0.3]
            self.left, self.right = pair_ends(distinct(np.r_[pair_codes(self.left, self.right), likely]))
        self.overlap = overlap(self.vectors, self.left, self.right)
        self.near = Neighbourhood(len(self), self.left, self.right, self.similarity(self.overlap.cosine))
        self.references = np.bincount(described.blocks)[self.blocks]
        self.rarity = described.rarity[self.blocks]
        self.nodes = np.bincount(self.blocks)[self.blocks]

    def __len__(self) -> int:
        return len(self.sizes)

    def similarity(self, cosines: Floats) -> Floats:
        return (np.nan_to_num(cosines) * self.shares).sum(axis=1) / self.shares.sum()

    def features(self, left: Ints | None = None, right: Ints | None = None) -> Floats:
        """Of the candidates, or of other pairs with left < right, which alter no pair's context."""
        if left is None or right is None:
            return self.features_from(self.left, self.right, self.overlap)
        return self.features_from(left, right, overlap(self.vectors, left, right))

    def features_from(self, left: Ints, right: Ints, shared: Overlap) -> Floats:
        # The smaller node goes first, so that a feature means one thing.
        bulk = self.sizes + self.measures[:, 0] / 100
        swap = bulk[left] > bulk[right]
        a, b = np.where(swap, right, left), np.where(swap, left, right)
        of_a = np.where(swap[:, None], shared.right, shared.left)
        of_b = np.where(swap[:, None], shared.left, shared.right)
        columns = [
            shared.cosine,
            of_a,
            self.near.features(a, b, self.similarity(shared.cosine)),
            self.similarity(of_a),
            self.similarity(of_b),
            self.measures[a],
            self.measures[b],
            self.references[a],
            self.rarity[a],
        ]
        if self.links:
            spread = np.sqrt(self.vectors.squares) / self.sizes[:, None]
            columns += [
                self.similarity(shared.cosine * spread[a] * spread[b]),
                *(self.similarity(spread)[end] for end in (a, b)),
                *(self.sizes[end] for end in (a, b)),
                self.sizes[b] / self.references[b],
                self.nodes[a] / self.references[a],
                np.bincount(self.blocks, self.sizes**2)[self.blocks[a]] / self.references[a] ** 2,
                *self.links.features(a, b),
            ]
        return np.concatenate([np.atleast_2d(column.T).T for column in columns], axis=1, dtype=np.float32)


class _Links:
    """The probabilities of the pairs of references, summed up between and within clusters."""

    def __init__(self, of: Ints, sizes: Ints, scored: Scored) -> None:
        a, b, probability = of[scored.left], of[scored.right], scored.probability
        across = a != b
        self.codes, pair = np.unique(pair_codes(a[across], b[across]), return_inverse=True)
        self.count, self.total = np.bincount(pair), np.bincount(pair, probability[across])
        self.best = np.zeros(len(self.codes))
        np.maximum.at(self.best, pair, probability[across])
        self.sizes = sizes
        self.mass = np.bincount(np.r_[a, b], np.r_[probability, probability], len(sizes)) + 0.1
        self.near = Neighbourhood(len(sizes), *pair_ends(self.codes), self.best)

    def features(self, a: Ints, b: Ints) -> list[Floats]:
        codes = pair_codes(a, b)
        at = np.searchsorted(self.codes, codes)
        found = np.r_[self.codes, -1][at] == codes
        count, total, best = (np.where(found, np.r_[sums, 0][at], 0) for sums in (self.count, self.total, self.best))
        shares = [total / count.clip(1), total / self.sizes[a], total / self.mass[a], total / self.mass[b]]
        return [*shares, self.near.features(a, b, best)]
