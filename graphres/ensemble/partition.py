"""From the candidates' probabilities to entities: mutual k-nn reduction, and correlation clustering in two steps.

A large entity has few of its pairs stored, so inside one of the primary system's clusters a pair that is not stored
says nothing. Between two clusters it says that no system saw a likeness, and so it repels.
"""

import numpy as np

from graphres.clustering.components import components
from graphres.clustering.correlation import correlate
from graphres.clustering.neighbours import mutual_knn
from graphres.core.arrays import Bools, Floats, Ints, pair_codes, pair_ends
from graphres.core.constraints import Constraints
from graphres.ensemble.graph import ScoredGraph, clashing_nodes

#: A reference that resembles many clusters draws only this many of them.
NEIGHBOURS = 10
#: What a pair of references costs in a merge if no candidate links their clusters. A sure match gains 0.5.
REPULSION = 0.4


def partition(graph: ScoredGraph, chance: Floats, inside: Bools, vetoed: Bools, threshold: float) -> Ints:
    """Each reference's entity. The clusters that hold the `inside` candidates are split, and their pieces merged.

    No merge brings the ends of a `vetoed` candidate together, unless a must-link does.
    """
    left, right, size = graph.pairs.left, graph.pairs.right, len(graph.sizes)
    rules = graph.known_only
    pieces = _split(size, left[inside], right[inside], chance[inside] - threshold, rules)

    between = np.flatnonzero(pieces[left] != pieces[right])
    drawn = between[chance[between] > threshold]
    if len(drawn):
        reduced = np.zeros(len(left), bool)
        reduced[drawn[~mutual_knn(size, left[drawn], right[drawn], chance[drawn], NEIGHBOURS)]] = True
        between = between[~reduced[between]]
        codes, link = np.unique(pair_codes(pieces[left[between]], pieces[right[between]]), return_inverse=True)
        (one, other), sizes = pair_ends(codes), np.bincount(pieces, minlength=size)
        mean = np.bincount(link, chance[between]) / np.bincount(link)
        gain = (mean - threshold + REPULSION) * sizes[one] * sizes[other]
        apart = np.bincount(link, vetoed[between]) > 0
        rules = rules.renumbered(pieces) + Constraints.apart(one[apart], other[apart])
        pieces = correlate(size, one, other, gain, repulsion=REPULSION, sizes=sizes, constraints=rules, average=True)[
            pieces
        ]
    return graph.with_must_links(pieces)


def _split(size: int, left: Ints, right: Ints, gain: Floats, rules: Constraints) -> Ints:
    """Most clusters have no repelling candidate and break no rule, and stay whole without a search."""
    whole = components(size, np.r_[left, rules.left], np.r_[right, rules.right])
    doubtful = clashing_nodes(whole, rules) | (np.bincount(whole[left[gain <= 0]], minlength=size) > 0)[whole]
    if not doubtful.any():
        return whole
    own = doubtful[left]
    return np.where(doubtful, correlate(size, left[own], right[own], gain[own], constraints=rules), whole)
