"""Greedy edge contraction: merge the two clusters that gain most, until none gain."""

import heapq

import numpy as np

from graphres.clustering.components import root
from graphres.core.arrays import Floats, Ints, kernel

#: A gain below this is rounding error.
NOTHING = 1e-9
#: An edge is queued again only if it lost more than this since it was queued. Without the slack, every merge at a hub
#: would queue all its edges again, which is quadratic.
SLACK = 0.01


@kernel
def _key(a: int, b: int) -> int:
    return min(a, b) << 32 | max(a, b)


@kernel
def _priority(gain: float, pairs: float, repulsion: float, average: bool) -> float:
    return gain / pairs - repulsion if average else gain - repulsion * pairs


@kernel
def contract(
    label: Ints, sizes: Floats, edges: Ints, gain: Floats, tags: Ints, repulsion: float, average: bool
) -> bool:
    """Merge the clusters of `label` in place, and say whether any merged. O(m log^2 m).

    label: int64 (n,), below n. edges: int64 (m, 2). tags: int64 (t, 3) of node, tag and value; a negative value
    clashes with every other holder of its tag.
    """
    count = len(label)
    parent = np.arange(count)
    size = np.zeros(count)
    for node in range(count):
        size[label[node]] += sizes[node]

    # Each cluster has a linked list of its half-edges and one of its tags. A merge moves the shorter lists.
    load = np.zeros(count, np.int64)
    first_half, next_half = np.full(count, -1), np.empty(2 * len(gain), np.int64)
    ends, weight = np.empty(2 * len(gain), np.int64), np.full(len(gain), np.nan)
    between = {-1: -1}
    for edge in range(len(gain)):
        a, b = label[edges[edge, 0]], label[edges[edge, 1]]
        if a == b:
            continue
        if _key(a, b) in between:
            weight[between[_key(a, b)]] += gain[edge]
            continue
        between[_key(a, b)], weight[edge] = edge, gain[edge]
        for half, end in ((2 * edge, a), (2 * edge + 1, b)):
            ends[half], next_half[half], first_half[end] = end, first_half[end], half
            load[end] += 1
    first_tag, next_tag = np.full(count, -1), np.empty(len(tags), np.int64)
    held = {-1: -1}
    for entry in range(len(tags)):
        a = label[tags[entry, 0]]
        held[a << 32 | tags[entry, 1]] = tags[entry, 2]
        next_tag[entry], first_tag[a] = first_tag[a], entry
        load[a] += 1

    queue = [(0.0, 0)][:0]
    for edge in range(len(gain)):
        if weight[edge] > 0:
            pairs = size[ends[2 * edge]] * size[ends[2 * edge + 1]]
            queue.append((-_priority(weight[edge], pairs, repulsion, average), edge))
    heapq.heapify(queue)
    merged = False
    while queue:
        queued, edge = heapq.heappop(queue)
        kept, gone = ends[2 * edge], ends[2 * edge + 1]
        priority = _priority(weight[edge], size[kept] * size[gone], repulsion, average)
        if not priority > NOTHING:  # also NaN, which marks an edge that is no more
            continue
        if priority < -queued * (1 - SLACK):
            heapq.heappush(queue, (-priority, edge))
            continue
        if load[kept] < load[gone]:
            kept, gone = gone, kept

        entry = first_tag[gone]
        while entry >= 0:
            key, value = kept << 32 | tags[entry, 1], tags[entry, 2]
            if key in held and (value < 0 or held[key] != value):
                break
            entry = next_tag[entry]
        if entry >= 0:
            weight[edge] = -np.inf
            continue
        entry = first_tag[gone]
        while entry >= 0:
            held[kept << 32 | tags[entry, 1]] = tags[entry, 2]
            following = next_tag[entry]
            next_tag[entry], first_tag[kept] = first_tag[kept], entry
            entry = following

        merged, parent[gone], weight[edge] = True, kept, np.nan
        size[kept] += size[gone]
        load[kept] += load[gone]
        half = first_half[gone]
        while half >= 0:
            following, moved, other = next_half[half], half >> 1, ends[half ^ 1]
            if not np.isnan(weight[moved]):
                if _key(kept, other) in between:
                    twin = between[_key(kept, other)]
                    weight[twin] += weight[moved]
                    weight[moved], moved = np.nan, twin
                else:
                    between[_key(kept, other)] = moved
                    ends[half], next_half[half], first_half[kept] = kept, first_half[kept], half
                priority = _priority(weight[moved], size[kept] * size[other], repulsion, average)
                if priority > NOTHING:
                    heapq.heappush(queue, (-priority, moved))
            half = following
    for node in range(count):
        label[node] = root(parent, label[node])
    return merged
