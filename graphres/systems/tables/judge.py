"""The judge: small networks that turn a pair's measures and context into a calibrated probability.

Its inputs mean the same in every table, so it is trained once, on made-up tables, by scripts/train_table_judge.py.
The first round sees a pair among its neighbours by TF-IDF. Each later round sees the round before, and the field
weights that were fitted to it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

import numpy as np
from threadpoolctl import threadpool_limits

from graphres.arrays import Bools, Floats, Ints, Plain
from graphres.similarity.tables.comparison import TRIGRAM_COSINE, UNIT, WORD_COSINE, Comparisons
from graphres.similarity.tables.table import Table
from graphres.systems.tables.context import Context, Graph
from graphres.systems.tables.field_weights import WEIGHTS, fit_weights, weigh_fields
from graphres.workers import threaded

ROUNDS, LAYERS = 3, 3
#: After the first round, pairs below these log odds are dropped.
HOPELESS = -7.0
#: Field weights are fitted on at most this many candidates and random pairs.
SAMPLE, RANDOM = 40_000, 10_000
CHUNK = 8192


@cache
def networks() -> list[list[Floats]]:
    """For each round, each layer's weights with its biases as the last row."""
    with (files(__package__) / "judge.npz").open("rb") as file, np.load(file) as stored:
        return [[stored[f"{at}.{layer}"] for layer in range(LAYERS)] for at in range(ROUNDS)]


def forward(network: Sequence[Floats], x: Floats) -> Floats:
    for layer in network:
        x = x @ layer[:-1]
        x += layer[-1]
        if layer is not network[-1]:
            np.maximum(x, 0, out=x)
    return x[:, 0]


def tfidf(comparisons: Comparisons) -> Floats:
    return comparisons.measures[:, [TRIGRAM_COSINE, WORD_COSINE]].sum(axis=1, dtype=np.float32) / (2 * UNIT)


@dataclass
class Hearing:
    """One table's candidates on their way through the rounds. Weights and summaries that are given are not refitted."""

    table: Table
    graph: Graph
    comparisons: Comparisons
    #: The pairs that stay however hopeless.
    required: Bools
    weights: list[Plain] = field(default_factory=list)
    summaries: list[Floats] = field(default_factory=list)
    round: int = 0

    def __post_init__(self) -> None:
        self.odds = 12 * (tfidf(self.comparisons) - 0.6)
        self._random: Ints | None = None

    def open_round(self) -> None:
        self.context = Context(self.graph, self.odds)
        if len(self.summaries) <= self.round:
            self.summaries.append(self.context.summary(self.comparisons, self.table.pool))
        if len(self.weights) < self.round:
            sample = slice(None, None, len(self.odds) // SAMPLE + 1)
            fields, belief = np.ascontiguousarray(self.comparisons.fields[sample]), self.context.probability[sample]
            self.weights.append(fit_weights(fields, belief, self._random_fields(), self.table.pool))

    def features(self, part: slice) -> Floats:
        fields, measures = self.comparisons.take(part)
        blocks = [measures * np.float32(1 / UNIT), self.context.features(part)]
        if self.round:
            weights = weigh_fields(fields, self.weights[self.round - 1], self.table.pool)
            blocks.append(np.clip(weights, -20, 30) * np.float32(0.15))
        else:
            blocks.append(np.zeros((len(fields), WEIGHTS), np.float32))
        summary = np.asarray(self.summaries[self.round], np.float32)
        return np.hstack([*blocks, np.broadcast_to(summary, (len(fields), len(summary)))])

    def close_round(self, network: Sequence[Floats]) -> None:
        parts = [slice(low, low + CHUNK) for low in range(0, max(len(self.odds), 1), CHUNK)]
        self.odds = np.concatenate(list(threaded(lambda part: forward(network, self.features(part)), parts)))
        del self.context
        if not self.round:
            kept = np.flatnonzero((self.odds > HOPELESS) | self.required)
            self.graph = Graph.of(self.graph.left[kept], self.graph.right[kept], self.graph.apart)
            self.comparisons, self.required, self.odds = (
                self.comparisons.take(kept),
                self.required[kept],
                self.odds[kept],
            )
        self.round += 1

    def hear(self) -> None:
        with threadpool_limits(1, "blas"):  # the chunks already fill the cores
            for network in networks():
                self.open_round()
                self.close_round(network)

    def _random_fields(self) -> Ints:
        if self._random is None:
            size, generator = len(self.table), np.random.default_rng(0)
            left = np.sort(generator.integers(0, size, min(RANDOM, 10 * size)))
            right = (left + generator.integers(1, max(size, 2), len(left))) % size
            self._random = self.table.comparer.compare(self.table.records, left, right).fields
        return self._random
