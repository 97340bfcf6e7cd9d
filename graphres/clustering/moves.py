"""Local search: move single nodes to the cluster where they gain most."""

import numpy as np

from graphres.clustering.contraction import NOTHING
from graphres.core.arrays import Floats, Ints, kernel

SWEEPS = 20


@kernel
def move_nodes(label: Ints, sizes: Floats, edges: Ints, gain: Floats, tags: Ints, repulsion: float) -> bool:
    """Improve `label` in place, and say whether any node moved. Takes the arrays of `contract`. O(m) a sweep."""
    count = len(label)
    first_half, next_half = np.full(count, -1), np.empty(2 * len(gain), np.int64)
    for half in range(2 * len(gain)):
        node = edges[half >> 1, half & 1]
        next_half[half], first_half[node] = first_half[node], half
    first_tag, next_tag = np.full(count, -1), np.empty(len(tags), np.int64)
    held, holders = {-1: -1}, {-1: -1}
    for entry in range(len(tags)):
        node = tags[entry, 0]
        next_tag[entry], first_tag[node] = first_tag[node], entry
        key = label[node] << 32 | tags[entry, 1]
        held[key], holders[key] = tags[entry, 2], holders[key] + 1 if key in holders else 1
    size = np.zeros(count)
    for node in range(count):
        size[label[node]] += sizes[node]
    vacant = [cluster for cluster in range(count) if size[cluster] == 0]

    pull, seen, near = np.zeros(count), np.zeros(count, np.bool_), np.empty(count, np.int64)
    moves = 0
    for _ in range(SWEEPS):
        before = moves
        for node in range(count):
            home, nearby, half = label[node], 0, first_half[node]
            while half >= 0:
                cluster = label[edges[half >> 1, 1 - (half & 1)]]
                if not seen[cluster]:
                    seen[cluster], near[nearby] = True, cluster
                    nearby += 1
                pull[cluster] += gain[half >> 1]
                half = next_half[half]
            best, most = home, pull[home] - repulsion * sizes[node] * (size[home] - sizes[node])
            if most < -NOTHING and vacant:
                best, most = vacant[-1], 0.0
            for cluster in near[:nearby]:
                there = pull[cluster] - repulsion * sizes[node] * size[cluster]
                pull[cluster], seen[cluster] = 0.0, False
                if cluster == home or there <= most + NOTHING:
                    continue
                entry = first_tag[node]
                while entry >= 0:
                    key, value = cluster << 32 | tags[entry, 1], tags[entry, 2]
                    if key in holders and holders[key] and (value < 0 or held[key] != value):
                        break
                    entry = next_tag[entry]
                if entry < 0:
                    best, most = cluster, there
            if best == home:
                continue
            if size[best] == 0:
                vacant.pop()
            label[node], moves = best, moves + 1
            size[best] += sizes[node]
            size[home] -= sizes[node]
            if size[home] == 0:
                vacant.append(home)
            entry = first_tag[node]
            while entry >= 0:
                key = best << 32 | tags[entry, 1]
                held[key], holders[key] = tags[entry, 2], holders[key] + 1 if key in holders else 1
                holders[home << 32 | tags[entry, 1]] -= 1
                entry = next_tag[entry]
        if moves == before:
            break
    return moves > 0
