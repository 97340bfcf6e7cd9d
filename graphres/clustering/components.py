"""Connected components, and the union-find that the clusterers share."""

import numpy as np

from graphres.arrays import Ints, kernel


def components(size: int, left: Ints, right: Ints) -> Ints:
    """For each node, the first node of its component, as int32. Near-linear in the edges."""
    return _components(size, np.array(left, np.int32), np.array(right, np.int32))


@kernel
def root(parent: Ints, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel
def _components(size: int, left: Ints, right: Ints) -> Ints:
    parent = np.arange(size, dtype=np.int32)
    for edge in range(len(left)):
        a, b = root(parent, left[edge]), root(parent, right[edge])
        parent[max(a, b)] = min(a, b)
    for node in range(size):
        parent[node] = parent[parent[node]]
    return parent
