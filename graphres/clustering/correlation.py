"""Correlation clustering (Bansal, Blum and Chawla) of a sparse graph, under constraints.

Each component of the attracting edges is solved alone, so its result depends on nothing else in the graph.
"""

import numpy as np
import polars as pl

from graphres.clustering.components import components
from graphres.clustering.contraction import contract
from graphres.clustering.moves import move_nodes
from graphres.core.arrays import Floats, Ints, first_of, kernel, stable_order
from graphres.core.constraints import Constraints
from graphres.core.routines import routine
from graphres.core.workers import threaded

#: Contraction and local search take turns at most this often.
ROUNDS = 8
#: About this many edges make one task for a thread.
TASK = 100_000
#: The pairs of so many nodes fit the bits of one integer. A gain above the second is no rounding error.
FEW, CLEAR_GAIN = 8, 1e-6


def correlate(
    size: int,
    left: Ints,
    right: Ints,
    gain: Floats,
    *,
    repulsion: float = 0.0,
    sizes: Ints | None = None,
    constraints: Constraints | None = None,
    average: bool = False,
    refine: bool = True,
) -> Ints:
    """For each node, the first node of its cluster, as int32.

    Maximises the gain of the edges inside clusters, less `repulsion` for each pair of references inside one, with or
    without an edge. Node i stands for `sizes[i]` references. Parallel edges add up. Contraction takes the highest
    total gain first or, with `average`, the highest for each pair; `refine` follows it with local search.
    """
    constraints = constraints or Constraints()
    group = components(size, constraints.left, constraints.right)
    weights = np.bincount(group, sizes, size).astype(np.float64)
    left, right = group[left], group[right]
    attracts = gain > 0
    part = components(size, left[attracts], right[attracts])

    # Number the nodes so that each part is a run, and drop the parts that have nothing to decide.
    inside = np.flatnonzero((part[left] == part[right]) & (left != right))
    inside = inside[stable_order(part[left[inside]], size)]
    nodes = np.flatnonzero(np.bincount(part, minlength=size)[part] > 1)
    nodes = nodes[stable_order(part[nodes], size)]
    place = np.full(size, -1, np.int32)
    place[nodes] = np.arange(len(nodes))
    node_starts = np.r_[np.flatnonzero(part[nodes] == nodes), len(nodes)]
    edges = np.column_stack([place[left[inside]], place[right[inside]]])
    edge_starts = np.r_[np.searchsorted(part[left[inside]], nodes[node_starts[:-1]]), len(inside)]
    tags = _tags(constraints.renumbered(place[group]))
    starts = np.column_stack([node_starts, edge_starts, np.searchsorted(tags[:, 0], node_starts)])

    found = np.empty(len(nodes), np.int64)
    problem = (weights[nodes], edges, gain[inside].astype(np.float64), tags, float(repulsion), average, refine)
    cuts = np.unique(np.r_[np.searchsorted(edge_starts, np.arange(0, len(inside), TASK)), len(starts) - 1])
    tasks = [starts[low : high + 1] for low, high in zip(cuts, cuts[1:], strict=False)]
    list((threaded if len(tasks) > 1 else map)(lambda task: _solve(found, task, *problem), tasks))

    # A move can take away the node that held a cluster together.
    joined = edges[found[edges[:, 0]] == found[edges[:, 1]]]
    return components(size, nodes[joined[:, 0]], nodes[joined[:, 1]])[group]


def objective(labels: Ints, left: Ints, right: Ints, gain: Floats, repulsion: float = 0.0) -> float:
    """What `correlate` maximises, for nodes of one reference each."""
    sizes = np.bincount(first_of(labels))
    return float(gain[labels[left] == labels[right]].sum() - repulsion * (sizes * (sizes - 1) / 2).sum())


def _tags(constraints: Constraints) -> Ints:
    """Rows of node, tag and value, by node. A node that must-links gave two values of a tag gets -1."""
    if not len(constraints.tags):
        return np.empty((0, 3), np.int64)
    held = pl.DataFrame({"node": constraints.holders, "tag": constraints.tags, "value": constraints.values})
    value = pl.when(pl.col("value").min() == pl.col("value").max()).then(pl.col("value").min()).otherwise(-1)
    return np.array(held.group_by("node", "tag").agg(value).sort("node", "tag").to_numpy(), np.int64, order="C")


@routine
def _is_clique(
    low: int, high: int, first: int, last: int, sizes: Floats, edges: Ints, gain: Floats, repulsion: float
) -> bool:
    """Whether every two of a few nodes attract each other. Most parts are such, and need no search."""
    count, pairs, seen = high - low, 0, 0
    for edge in range(first, last if count <= FEW else first):
        a, b = edges[edge, 0], edges[edge, 1]
        if gain[edge] <= repulsion * sizes[a] * sizes[b] + CLEAR_GAIN:
            return False
        bit = 1 << ((min(a, b) - low) * FEW + max(a, b) - low)
        pairs, seen = pairs + (seen & bit == 0), seen | bit
    return 2 * pairs == count * (count - 1)


@kernel
def _solve(
    found: Ints,
    starts: Ints,
    sizes: Floats,
    edges: Ints,
    gain: Floats,
    tags: Ints,
    repulsion: float,
    average: bool,
    refine: bool,
) -> None:
    """Fill in `found` for each part. A row of `starts` is where a part's nodes, edges and tags begin."""
    for part in range(len(starts) - 1):
        (low, first_edge, first_tag), (high, last_edge, last_tag) = starts[part], starts[part + 1]
        if first_tag == last_tag and _is_clique(low, high, first_edge, last_edge, sizes, edges, gain, repulsion):
            found[low:high] = low
            continue
        label = np.arange(high - low)
        own_edges, own_tags = np.empty((last_edge - first_edge, 2), np.int64), tags[first_tag:last_tag].copy()
        for edge in range(len(own_edges)):
            for end in range(2):
                own_edges[edge, end] = edges[first_edge + edge, end] - low
        for entry in range(len(own_tags)):
            own_tags[entry, 0] -= low
        own_sizes, own_gain = sizes[low:high], gain[first_edge:last_edge]
        for _ in range(ROUNDS):
            contract(label, own_sizes, own_edges, own_gain, own_tags, repulsion, average)
            if not (
                refine and len(label) > 2 and move_nodes(label, own_sizes, own_edges, own_gain, own_tags, repulsion)
            ):
                break
        for node in range(len(label)):
            found[low + node] = low + label[node]
