"""What the other candidates say about a pair: its rivals, its shared neighbours, and how much the table holds."""

from typing import NamedTuple

import numpy as np

from graphres.core.arrays import Bools, Floats, Ints, distinct, kernel
from graphres.tables.comparison import UNIT, Comparisons
from graphres.tables.measures import CONFLICT_SHARE, DIGIT_CLASH, TRIGRAM_COSINE, WORD_COSINE

#: Features of each end of a pair, and of the pair in all.
END, CONTEXT = 8, 24
#: Log odds are cut off here, and a missing rival counts as this far below even.
FAR = 10.0


class Graph(NamedTuple):
    """Candidates, sorted by their ends. Reference r's neighbours and edges are `starts[r]` to `starts[r + 1]`."""

    left: Ints
    right: Ints
    apart: Ints
    starts: Ints
    neighbours: Ints
    edges: Ints

    @classmethod
    def of(cls, left: Ints, right: Ints, apart: Ints) -> "Graph":
        return cls(left, right, apart, *_adjacency(len(apart), left, right))


def chance(odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * odds)


class Context:
    """The graph under one round's log odds."""

    def __init__(self, graph: Graph, odds: Floats) -> None:
        self.graph, self.odds = graph, np.clip(odds, -FAR, FAR).astype(np.float32)
        self.probability = chance(self.odds)
        self._around = self.odds[graph.edges], self.probability[graph.edges]
        self._matched = matching_odds(graph, self.odds)

    def features(self, part: slice | Ints) -> Floats:
        return self.features_of(self.graph.left[part], self.graph.right[part], self.odds[part], self._matched[part])

    def features_of(self, left: Ints, right: Ints, odds: Floats, matched: Floats | None = None) -> Floats:
        """For any pairs, candidates or not."""
        graph, matched = self.graph, odds if matched is None else matched
        return _features(left, right, odds, matched, graph.apart, graph.starts, graph.neighbours, *self._around)

    def summary(self, comparisons: Comparisons, pool: float) -> Floats:
        """The table in a few numbers: how many references have a match, how many each, and how alike matches are."""
        graph = self.graph
        best, mass = _best_and_mass(graph.starts, self._around[1])
        matched, sources = best.sum() + 0.1, graph.apart + 1
        overlap = np.bincount(sources, best) / (np.bincount(sources) + 2)
        part = slice(None, None, len(graph.left) // 100_000 + 1)
        share = self.probability[part] / (1 + mass[graph.left[part]] + mass[graph.right[part]])
        measures = comparisons.measures[part, [TRIGRAM_COSINE, WORD_COSINE, CONFLICT_SHARE, DIGIT_CLASH]] / UNIT
        plain = np.column_stack([measures[:, 1] > 0.9, measures[:, 2] < 0.05])
        means = ((share[:, None] * np.c_[measures, plain]).sum(axis=0) + 0.03) / (share.sum() + 0.1)
        amount = [best.mean(), np.log(best.mean() + 0.002) / 3, overlap.max(), np.log1p(min(matched, 500)) / 4]
        shape = [(best**2).sum() / matched, np.log1p(min((best * mass).sum() / matched, 30)) / 2]
        return np.array([min(np.log(pool), 10) / 5, *amount, *shape, *means], np.float32)


def matching_odds(graph: Graph, odds: Floats, rounds: int = 12) -> Floats:
    """The log odds once rivals compete, if nearly every reference had a partner in each duplicate-free source.

    Belief propagation over the matching (Bayati, Shah and Sharma). Whether that much overlap is there is for the judge.
    """
    if graph.apart.max(initial=-1) < 0:
        return odds
    ends, partners = np.r_[graph.left, graph.right], graph.apart[np.r_[graph.right, graph.left]]
    group = np.unique(ends.astype(np.int64) << 32 | partners + 1, return_inverse=True)[1]
    weight, free = np.tile(np.exp(1.5 * odds.astype(np.float64) + 8), 2), np.ones(len(ends))
    for _ in range(rounds):
        offers = weight * np.roll(free, len(odds))
        rivals = np.maximum(np.bincount(group, offers)[group] - offers, 0)
        free = np.where(partners >= 0, 1 / (1 + rivals), 1)
    return np.clip(np.log(weight * free * np.roll(free, len(odds)))[: len(odds)], -FAR, FAR).astype(np.float32)


def lowest_ranks(graph: Graph, score: Floats, kind: Bools) -> Ints:
    """For each edge, how many edges of its kind beat it, at the end where fewer do."""
    return _lowest_ranks(graph.starts, graph.edges, score.astype(np.float32)[graph.edges], kind[graph.edges])


def two_steps_apart(graph: Graph, matches: Bools, most: int) -> Ints:
    """The codes of up to `most` pairs for each reference that are no candidates, but share a match."""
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


@kernel
def _best_and_mass(starts: Ints, probability: Floats) -> tuple[Floats, Floats]:
    best, mass = np.zeros(len(starts) - 1), np.zeros(len(starts) - 1)
    for node in range(len(best)):
        for at in range(starts[node], starts[node + 1]):
            best[node], mass[node] = max(best[node], probability[at]), mass[node] + probability[at]
    return best, mass


@kernel
def _features(
    left: Ints, right: Ints, own: Floats, matched: Floats,
    apart: Ints, starts: Ints, neighbours: Ints, odds: Floats, probability: Floats,
) -> Floats:  # fmt: skip
    features, ends = np.zeros((len(left), CONTEXT), np.float32), np.zeros((2, END), np.float32)
    for edge in range(len(left)):
        a, b = left[edge], right[edge]
        shared = either = path = through = 0.0
        i, j = starts[a], starts[b]
        while i < starts[a + 1] and j < starts[b + 1]:
            x, y = neighbours[i], neighbours[j]
            if x == y:
                shared += probability[i] * probability[j]
                either += max(probability[i], probability[j])
                path = max(path, min(odds[i], odds[j]) + FAR)
                through = max(through, abs(probability[i] - probability[j]))
            i, j = i + (x <= y), j + (y <= x)
        for side in range(2):
            node, partner = (a, b) if side == 0 else (b, a)
            best = second = rival = -FAR
            mass = above = rivals = 0.0
            for at in range(starts[node], starts[node + 1]):
                if neighbours[at] != partner:
                    best, second = max(best, odds[at]), max(second, min(best, odds[at]))
                    mass, above = mass + probability[at], above + (odds[at] > own[edge])
                    if apart[partner] >= 0 and apart[neighbours[at]] == apart[partner]:
                        rival, rivals = max(rival, odds[at]), rivals + probability[at]
            end = ends[side]
            end[0], end[1], end[2], end[3] = np.sqrt(min(mass, 40)) / 2, best / 5, second / 5, 2 / (2 + above)
            end[4], end[5], end[6], end[7] = shared / (mass + 0.2), apart[partner] >= 0, rival / 5, min(rivals, 2)
        first = np.int64(ends[1, 0] < ends[0, 0])
        for at in range(END):
            features[edge, at], features[edge, END + at] = ends[first, at], ends[1 - first, at]
        rest = features[edge, 2 * END :]
        rest[0], rest[1] = own[edge] / 5, matched[edge] / 5 * max(ends[0, 5], ends[1, 5])
        rest[2], rest[3], rest[4], rest[5] = np.sqrt(min(shared, 40)) / 2, shared / (either + 0.2), path / FAR, through
        rest[6] = min(max(own[edge] - 5 * max(ends[0, 1], ends[1, 1]), -4), 4) / 2
        rest[7] = min(max(own[edge] - 5 * min(ends[0, 1], ends[1, 1]), -4), 4) / 2
    return features
