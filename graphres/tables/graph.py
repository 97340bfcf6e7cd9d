"""The candidates as a graph."""

from typing import NamedTuple

import numpy as np

from graphres.core.arrays import Bools, Floats, Ints, distinct, kernel


class Adjacency(NamedTuple):
    """Edges, sorted by their ends. Row r's neighbours and edges are `starts[r]` to `starts[r + 1]`."""

    left: Ints
    right: Ints
    starts: Ints
    neighbours: Ints
    edges: Ints

    @classmethod
    def of(cls, size: int, left: Ints, right: Ints) -> "Adjacency":
        return cls(left, right, *_adjacency(size, left, right))


def lowest_ranks(graph: Adjacency, score: Floats, kind: Bools) -> Ints:
    """For each edge, how many edges of its kind beat it, at the end where fewer do."""
    return _lowest_ranks(graph.starts, graph.edges, score.astype(np.float32)[graph.edges], kind[graph.edges])


def two_steps_apart(graph: Adjacency, matches: Bools, most: int) -> Ints:
    """The codes of up to `most` pairs for each row that are no candidates, but share a match."""
    return distinct(_two_steps(graph.starts, graph.neighbours, matches[graph.edges], most))


@kernel
def _two_steps(starts: Ints, neighbours: Ints, matches: Bools, most: int) -> Ints:
    size = len(starts) - 1
    seen, reached = np.full(size, -1, np.int32), np.empty(size, np.int64)
    codes, count = np.empty(size * most, np.int64), 0
    for node in range(size):
        found = 0
        for at in range(starts[node], starts[node + 1]):
            seen[neighbours[at]] = node
        for at in range(starts[node], starts[node + 1]):
            if matches[at] and found < 50 * most:
                for further in range(starts[neighbours[at]], starts[neighbours[at] + 1]):
                    other = neighbours[further]
                    if matches[further] and other != node and seen[other] != node:
                        seen[other], reached[found], found = node, other, found + 1
        for nth in range(min(found, most)):
            other = reached[(nth * found // min(found, most) + node) % found]
            codes[count], count = min(node, other) << 32 | max(node, other), count + 1
    return codes[:count]


@kernel
def _lowest_ranks(starts: Ints, edges: Ints, score: Floats, kind: Bools) -> Ints:
    ranks = np.full(len(edges) // 2, len(edges), np.int32)
    for node in range(len(starts) - 1):
        for at in range(starts[node], starts[node + 1]):
            rank = 0
            for other in range(starts[node], starts[node + 1]):
                ahead = (score[other] > score[at]) | ((score[other] == score[at]) & (other < at))
                rank += ahead & (kind[other] == kind[at])
            ranks[edges[at]] = min(ranks[edges[at]], rank)
    return ranks


@kernel
def _adjacency(size: int, left: Ints, right: Ints) -> tuple[Ints, Ints, Ints]:
    starts = np.zeros(size + 2, np.int64)
    for edge in range(len(left)):
        starts[left[edge] + 2] += 1
        starts[right[edge] + 2] += 1
    for node in range(size + 1):
        starts[node + 1] += starts[node]
    neighbours, edges = np.empty(2 * len(left), np.int32), np.empty(2 * len(left), np.int32)
    for edge in range(len(left)):
        for node, other in ((left[edge], right[edge]), (right[edge], left[edge])):
            neighbours[starts[node + 1]], edges[starts[node + 1]] = other, edge
            starts[node + 1] += 1
    return starts[:-1], neighbours, edges
