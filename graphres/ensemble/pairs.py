"""The pairs of nodes that are worth scoring, at a cost that is linear in the nodes however large a cluster is."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from graphres.core.arrays import Bools, Floats, Ints, distinct, kernel, mixed, pair_codes, pair_ends
from graphres.learning.partial_labels import find_codes, reference_pairs

if TYPE_CHECKING:
    from scipy.sparse import csr_array

#: A cluster gives all its pairs up to this many. A larger one gives an even sample of about this size...
BUDGET = 60_000
#: ...in which each node starts at least this many pairs.
REACH = 3


@dataclass(frozen=True)
class Pairs:
    """Sorted by left and then right. A node of several references is paired with itself."""

    left: Ints
    right: Ints
    #: The pairs of references in each.
    counts: Floats
    #: How many pairs like it each one stands for: 1 unless it was sampled.
    multiplicity: Floats

    def __len__(self) -> int:
        return len(self.left)

    def find(self, left: Ints, right: Ints) -> tuple[Ints, Bools]:
        """Where these pairs are, and whether they are here at all."""
        return find_codes(pair_codes(self.left, self.right), pair_codes(left, right))

    def matrix(self, values: Floats, size: int) -> "csr_array":
        """Symmetric, with an empty diagonal."""
        from scipy.sparse import csr_array

        two = self.left != self.right
        left, right = self.left[two], self.right[two]
        return csr_array((np.tile(values[two], 2), (np.r_[right, left], np.r_[left, right])), (size, size))


def pair_up(clusters: Ints, sizes: Ints, left: Ints, right: Ints) -> Pairs:
    """The given pairs of nodes, and those that share a cluster in any column of `clusters` (nodes, columns).

    A pair belongs to the smallest cluster that holds it, so a huge cluster never thins out the pairs of a small one.
    """
    clusters = np.array(clusters, np.int32, order="C")
    crowds = np.empty_like(clusters)
    for column, cluster in enumerate(clusters.T):
        crowds[:, column] = np.bincount(cluster)[cluster]
    within = [_within(clusters, crowds, column) for column in range(clusters.shape[1])]
    several = np.flatnonzero(sizes > 1)
    codes = distinct(np.concatenate([pair_codes(left, right), pair_codes(several, several), *(c for c, _ in within)]))
    multiplicity = np.ones(len(codes), np.float32)
    for found, weight in within:
        multiplicity[np.searchsorted(codes, found[weight > 1])] = weight[weight > 1]
    left, right = pair_ends(codes)
    return Pairs(left, right, reference_pairs(sizes, left, right), multiplicity)


def _within(clusters: Ints, crowds: Ints, column: int) -> tuple[Ints, Floats]:
    order = np.argsort(clusters[:, column], kind="stable")
    crowd = crowds[order, column].astype(np.int64)
    reach = np.minimum(np.maximum(BUDGET // crowd, REACH), crowd // 2)
    for start in np.flatnonzero((reach < crowd // 2) & (np.diff(clusters[order, column], prepend=-1) != 0)):
        members = order[start : start + crowd[start]]
        members[:] = members[np.argsort(mixed(np.arange(len(members), dtype=np.uint64)))]
    codes, multiplicity = np.empty(reach.sum(), np.int64), np.empty(reach.sum(), np.float32)
    count = _ring_pairs(order, reach, clusters, crowds, column, codes, multiplicity)
    return codes[:count].copy(), multiplicity[:count].copy()


@kernel
def _ring_pairs(
    order: Ints, reach: Ints, clusters: Ints, crowds: Ints, column: int, codes: Ints, multiplicity: Floats
) -> int:
    """Seat each cluster in a ring and pair each node with `reach` others, spread evenly over the half ring ahead."""
    count = start = 0
    while start < len(order):
        crowd, steps = crowds[order[start], column], reach[start]
        for step in range(steps):
            # Squares keep the sampled offsets from being multiples of one stride, which would cut the ring apart.
            offset = 1 + step + (crowd // 2 - steps) * step * step // (steps * steps)
            for seat in range(offset if 2 * offset == crowd else crowd):
                a, b = order[start + seat], order[start + (seat + offset) % crowd]
                owned = True
                for other in range(clusters.shape[1]):
                    if clusters[a, other] == clusters[b, other] and crowds[a, other] < crowd + (other < column):
                        owned = False
                        break
                if owned:
                    codes[count] = min(a, b) << 32 | max(a, b)
                    multiplicity[count] = 1 if steps == crowd // 2 else (crowd - 1) / (2 * steps)
                    count += 1
        start += crowd
    return count
