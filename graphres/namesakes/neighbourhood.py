"""What a weighted graph says around a pair: its rank at each end, and the neighbours that the two share."""

import numpy as np

from graphres.clustering.neighbours import ranks
from graphres.core.arrays import Floats, Ints, kernel

#: Each node is known by this many of its strongest edges.
WIDTH = 12


class Neighbourhood:
    def __init__(self, size: int, left: Ints, right: Ints, weight: Floats) -> None:
        place = np.concatenate(ranks(size, left, right, weight))
        kept = place < WIDTH
        at = np.r_[left, right][kept], place[kept]
        self.others, self.weights = np.full((size, WIDTH), size, np.int32), np.zeros((size, WIDTH), np.float32)
        self.others[at], self.weights[at] = np.r_[right, left][kept], np.r_[weight, weight][kept]

    def features(self, left: Ints, right: Ints, weight: Floats) -> Floats:
        """(pairs, 12). A pair need not be an edge of the graph."""
        ends = np.array(left, np.int32), np.array(right, np.int32)
        return _around(self.others, self.weights, *ends, np.array(weight, np.float32))


@kernel
def _around(others: Ints, weights: Floats, left: Ints, right: Ints, weight: Floats) -> Floats:
    """The weight; at each end its rank, its ratio to the best rival and to the mean, and that mean; and the shared
    neighbours' cosine, overlap and strongest path."""
    features = np.zeros((len(left), 12), np.float32)
    known = np.zeros(len(others) + 1, np.float32)
    for pair in range(len(left)):
        a, b, own = left[pair], right[pair], weight[pair]
        features[pair, 0] = own
        norms, least = 1.0, np.inf
        for side in range(2):
            end, other = (b, a) if side else (a, b)
            rank, rival, total, square = 0, 0.0, 0.0, 0.0
            for place in range(WIDTH):
                if others[end, place] != other:
                    value = weights[end, place]
                    rank, rival = rank + (value > own), max(rival, value)
                    total, square = total + value, square + value * value
            features[pair, 1 + side] = rank
            features[pair, 3 + side] = own / (own + rival + 1e-6)
            features[pair, 5 + side] = own / (own + total / WIDTH + 1e-6)
            features[pair, 7 + side] = total / WIDTH
            norms, least = norms * (square + own * own), min(least, total)
        for place in range(WIDTH):
            known[others[a, place]] = weights[a, place]
        product, overlap, path = 0.0, 0.0, 0.0
        for place in range(WIDTH):
            ours, theirs = known[others[b, place]], weights[b, place]
            product, overlap, path = product + ours * theirs, overlap + min(ours, theirs), max(path, min(ours, theirs))
        for place in range(WIDTH):
            known[others[a, place]] = 0
        features[pair, 9] = product / (np.sqrt(norms) + 1e-9)
        features[pair, 10] = overlap / (least + 1e-6)
        features[pair, 11] = path
    return features
