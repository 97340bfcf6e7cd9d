"""Connection strength with correlation clustering (Kalashnikov and others 2007; Algo 6 to 8).

References and the entities that they mention make a graph. Two references are the more strongly connected the more and
the shorter the paths between them, so they can match though they share no word.
"""

import numpy as np
from scipy import sparse

from graphres.clustering.correlation import correlate
from graphres.core.arrays import Floats, Ints, distinct, pair_codes, pair_ends
from graphres.learning.partial_labels import find_codes
from graphres.namesakes.chen.similarities import ATTRIBUTES, RELATIONS, similarity, weighted
from graphres.namesakes.levels import Level
from graphres.namesakes.neighbourhood import WIDTH, Neighbourhood

#: The weight of a path through a third reference, beside one through a shared entity.
LONG_PATH = 1.0
#: An edge attracts above this sum of similarity and connection strength.
THRESHOLD = 0.12


class Connections:
    def __init__(self, level: Level) -> None:
        self.size, vectors = len(level), level.vectors
        short = weighted(level.overlap.cosine, vectors.weights(RELATIONS))
        far, strength = _long_paths(Neighbourhood(self.size, level.left, level.right, short))
        # Long paths make an edge of their own only where they could decide it.
        codes = distinct(np.r_[pair_codes(level.left, level.right), far[strength > THRESHOLD / 2]])
        self.left, self.right = pair_ends(codes)
        at, found = find_codes(far, codes)
        direct = similarity(
            vectors, {v: ATTRIBUTES.get(v, 0) + RELATIONS.get(v, 0) for v in vectors.views}, self.left, self.right
        )
        self.gain = direct + np.where(found, np.r_[strength, 0][at], 0) - THRESHOLD

    def clusters(self, negative: float) -> Ints:
        """An edge below the threshold repels with this weight."""
        return correlate(self.size, self.left, self.right, np.where(self.gain > 0, self.gain, negative * self.gain))


def _long_paths(near: Neighbourhood) -> tuple[Ints, Floats]:
    """Sorted pair codes, and the sum over third references of the product of the short paths to each end.

    A third reference leads only to its strongest neighbours, which keeps the pairs linear in number.
    """
    size = len(near.others)
    steps = sparse.csr_array((near.weights.ravel(), near.others.ravel(), np.arange(size + 1) * WIDTH), (size, size + 1))
    steps.eliminate_zeros()
    paths = sparse.triu(steps.T @ steps, k=1).tocoo()
    codes = pair_codes(paths.row, paths.col)
    order = np.argsort(codes)
    return codes[order], LONG_PATH * paths.data[order]
