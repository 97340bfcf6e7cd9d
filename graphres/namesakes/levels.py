"""The features of a pair of nodes, where the nodes are references or, further up, clusters of them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphres.core.arrays import Bools, Floats, Ints, distinct, pair_codes, pair_ends
from graphres.learning.partial_labels import find_codes
from graphres.namesakes.neighbourhood import Neighbourhood
from graphres.namesakes.reader import Described
from graphres.namesakes.retrieval.cosines import Overlap, nearest, overlap

#: Each node is compared with this many others...
NEIGHBOURS = 10
#: ...and a cluster also with any that one of its references has at least this probability with.
LIKELY_LINK = 0.3

Features = dict[str, Floats]


class Scored(NamedTuple):
    left: Ints
    right: Ints
    probability: Floats


class Level:
    """Nodes and the candidate pairs among them. `clusters` gives each reference's first cluster-mate."""

    def __init__(self, described: Described, clusters: Ints | None = None, scored: Scored | None = None) -> None:
        size = len(described)
        #: Each node's first reference, and each reference's node.
        self.firsts, self.of = np.unique(np.arange(size) if clusters is None else clusters, return_inverse=True)
        members = membership(self.of)
        self.described, self.sizes, self.blocks = described, np.bincount(self.of), described.blocks[self.firsts]
        self.vectors = described.vectors if clusters is None else described.vectors.summed(members)
        self.measures = {name: members @ values / self.sizes for name, values in described.measures.items()}
        #: The references under each node's name.
        self.block_sizes = np.bincount(described.blocks)[self.blocks]
        self.links = None if scored is None else _Links(self.of, self.sizes, scored)
        self.left, self.right = nearest(self.vectors, described.shares, self.blocks, NEIGHBOURS)
        if self.links:
            likely = self.links.codes[self.links.best > LIKELY_LINK]
            self.left, self.right = pair_ends(distinct(np.r_[pair_codes(self.left, self.right), likely]))
        self.overlap = overlap(self.vectors, self.left, self.right)
        self.near = Neighbourhood(len(self), self.left, self.right, self.mean(self.overlap.cosine))

    def __len__(self) -> int:
        return len(self.sizes)

    def mean(self, by_view: Floats) -> Floats:
        """The weighted mean over the views, in which a missing view counts as 0."""
        shares = self.described.shares
        return (np.where(np.isnan(by_view), 0, by_view) * shares).sum(axis=1) / shares.sum()

    def features(self, left: Ints, right: Ints, shared: Overlap) -> Features:
        """Of the candidates, or of other pairs with left < right, which alter no pair's context. Cosines come first."""
        # The smaller node goes first, so that a feature means one thing. Length breaks a tie.
        length = self.measures["length"]
        swap = (self.sizes[left] > self.sizes[right]) | (self.sizes[left] == self.sizes[right]) & (
            length[left] > length[right]
        )
        smaller, larger = np.where(swap, right, left), np.where(swap, left, right)
        covered = np.where(swap[:, None], shared.right, shared.left)
        views, blocks = self.vectors.views, self.blocks[smaller]
        features = {
            **_named("cosine", dict(zip(views, shared.cosine.T, strict=True))),
            **_named("smaller covered", dict(zip(views, covered.T, strict=True))),
            "smaller covered": self.mean(covered),
            "larger covered": self.mean(np.where(swap[:, None], shared.left, shared.right)),
            **_named("similarity", self.near.features(smaller, larger, self.mean(shared.cosine))),
            **_named("smaller", {name: values[smaller] for name, values in self.measures.items()}),
            **_named("larger", {name: values[larger] for name, values in self.measures.items()}),
            **_named("name", {name: values[blocks] for name, values in self.described.name_measures.items()}),
            "name: references": self.block_sizes[smaller],
        }
        return features | self._cluster_features(smaller, larger, shared) if self.links else features

    def _cluster_features(self, smaller: Ints, larger: Ints, shared: Overlap) -> Features:
        assert self.links
        # The mean of unit vectors is the longer the more they agree.
        cohesion = np.sqrt(self.vectors.squares) / self.sizes[:, None]
        blocks, references = self.blocks[smaller], self.block_sizes[smaller]
        return {
            "members' similarity": self.mean(shared.cosine * cohesion[smaller] * cohesion[larger]),
            "smaller: cohesion": self.mean(cohesion)[smaller],
            "larger: cohesion": self.mean(cohesion)[larger],
            "smaller: size": self.sizes[smaller],
            "larger: size": self.sizes[larger],
            "larger: share of name": self.sizes[larger] / references,
            "name: clusters for each reference": np.bincount(self.blocks)[blocks] / references,
            "name: concentration": np.bincount(self.blocks, self.sizes**2)[blocks] / references**2,
            **_named("links", self.links.features(smaller, larger)),
        }

    def unrelated(self, shared: Overlap) -> Bools:
        """The pairs that share no term in any view that could tie two references to one person."""
        ties = self.described.ties
        return ((shared.cosine[:, ties] > 0).sum(axis=1) == 0) & bool(ties.any())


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
        #: All of a node's links, and a little more, so that a node with next to none has no large share in any.
        self.mass = np.bincount(np.r_[a, b], np.r_[probability, probability], len(sizes)) + 0.1
        self.near = Neighbourhood(len(sizes), *pair_ends(self.codes), self.best)

    def features(self, smaller: Ints, larger: Ints) -> Features:
        at, found = find_codes(self.codes, pair_codes(smaller, larger))
        count, total, best = (np.where(found, np.r_[sums, 0][at], 0) for sums in (self.count, self.total, self.best))
        return {
            "mean": total / count.clip(1),
            "for each of smaller": total / self.sizes[smaller],
            "share of smaller's": total / self.mass[smaller],
            "share of larger's": total / self.mass[larger],
            **self.near.features(smaller, larger, best),
        }


def membership(nodes: Ints) -> sparse.csr_array:
    """Nodes by references, given each reference's node."""
    ends = nodes.astype(np.int32), np.arange(len(nodes), dtype=np.int32)
    return sparse.csr_array((np.ones(len(nodes), np.float32), ends))


def matrix(features: Features) -> Floats:
    """(pairs, features) float32."""
    return np.ascontiguousarray(np.array(list(features.values()), np.float32).T)


def _named(group: str, features: Features) -> Features:
    return {f"{group}: {name}": values for name, values in features.items()}
