"""Connected components, and the union-find that the clusterers share."""

import numpy as np

from graphres.core.arrays import Ints, kernel, stable_order

#: References in a batch, unless one group has more. A batch is one transaction, which is quickest at about this size.
BATCH = 6_000


def components(size: int, left: Ints, right: Ints) -> Ints:
    """For each node, the first node of its component, as int32. Near-linear in the edges."""
    return _components(size, np.array(left, np.int32), np.array(right, np.int32))


def batches(groups: Ints) -> list[Ints]:
    """Rising positions, cut so that no group is divided. `groups` names each by its first position."""
    sizes = np.bincount(groups)
    batch = ((np.cumsum(sizes) - sizes) // BATCH)[groups]
    order = stable_order(batch, len(groups)).astype(np.int32)
    return [part for part in np.split(order, np.cumsum(np.bincount(batch))[:-1]) if len(part)]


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
