"""What a weighted graph says around a pair: its rank at each end, and the neighbours that the two share."""

import numpy as np

from graphres.clustering.neighbours import ranks
from graphres.core.arrays import Floats, Ints, kernel

#: Each node is known by this many of its strongest edges.
WIDTH = 12
TINY = 1e-6


class Neighbourhood:
    def __init__(self, size: int, left: Ints, right: Ints, weight: Floats) -> None:
        place = np.concatenate(ranks(size, left, right, weight))
        kept = place < WIDTH
        at = np.r_[left, right][kept], place[kept]
        #: (nodes, WIDTH), strongest first. An empty place has the neighbour `size` and the weight 0.
        self.others, self.weights = np.full((size, WIDTH), size, np.int32), np.zeros((size, WIDTH), np.float32)
        self.others[at], self.weights[at] = np.r_[right, left][kept], np.r_[weight, weight][kept]

    def features(self, smaller: Ints, larger: Ints, weight: Floats) -> dict[str, Floats]:
        """A pair need not be an edge of the graph. An end's rivals are its other edges."""
        ends, weight = np.array([smaller, larger], np.int32), np.array(weight, np.float32)
        rank, best_rival, total, square, product, overlap, path = _around(self.others, self.weights, ends, weight)
        features = {"weight": weight}
        for side, end in enumerate(("smaller", "larger")):
            features |= {
                f"rank at {end}": rank[side],
                f"against best rival at {end}": weight / (weight + best_rival[side] + TINY),
                f"against mean rival at {end}": weight / (weight + total[side] / WIDTH + TINY),
                f"mean rival at {end}": total[side] / WIDTH,
            }
        return features | {
            "neighbours' cosine": product / (np.sqrt((square + weight**2).prod(axis=0)) + TINY**2),
            "neighbours' overlap": overlap / (total.min(axis=0) + TINY),
            "best path": path,
        }


@kernel
def _around(others: Ints, weights: Floats, ends: Ints, weight: Floats) -> tuple[Floats, ...]:
    """(2, pairs) each: an end's stronger rivals, its best rival, and the sum and the sum of squares of its rivals.

    Then (pairs,) each, over the neighbours of both: the sums of products and of minima, and the largest minimum.
    """
    pairs = len(weight)
    rank, best_rival = np.zeros((2, pairs), np.float32), np.zeros((2, pairs), np.float32)
    total, square = np.zeros((2, pairs), np.float32), np.zeros((2, pairs), np.float32)
    product, overlap, path = np.zeros(pairs, np.float32), np.zeros(pairs, np.float32), np.zeros(pairs, np.float32)
    known = np.zeros(len(others) + 1, np.float32)
    for pair in range(pairs):
        for side in range(2):
            end, other = ends[side, pair], ends[1 - side, pair]
            for place in range(WIDTH):
                if others[end, place] != other:
                    value = weights[end, place]
                    rank[side, pair] += value > weight[pair]
                    best_rival[side, pair] = max(best_rival[side, pair], value)
                    total[side, pair] += value
                    square[side, pair] += value * value
        a, b = ends[0, pair], ends[1, pair]
        for place in range(WIDTH):
            known[others[a, place]] = weights[a, place]
        for place in range(WIDTH):
            ours, theirs = known[others[b, place]], weights[b, place]
            product[pair] += ours * theirs
            overlap[pair] += min(ours, theirs)
            path[pair] = max(path[pair], min(ours, theirs))
        for place in range(WIDTH):
            known[others[a, place]] = 0
    return rank, best_rival, total, square, product, overlap, path
