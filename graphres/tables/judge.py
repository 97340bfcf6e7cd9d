"""The judge: small networks that turn a pair's measures and context into a calibrated probability.

Its inputs mean the same in every table, so it is trained once, on made-up tables, by scripts/train_table_judge.py.
The first round sees a pair among its neighbours by TF-IDF. Each later round sees the round before, and the field
weights that were fitted to it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

import numpy as np

from graphres.clustering.components import components
from graphres.core.arrays import Bools, Floats, Ints, Plain, pair_codes, pair_ends
from graphres.core.workers import threaded
from graphres.tables.comparison import UNIT, Comparisons
from graphres.tables.context import CONTEXT, Context, Graph, two_steps_apart
from graphres.tables.field_weights import WEIGHTS, fit_weights, weigh_fields
from graphres.tables.measures import MEASURES, TRIGRAM_COSINE, WORD_COSINE
from graphres.tables.table import Table

ROUNDS, MEMBERS, LAYERS = 3, 3, 3
#: Beyond these log odds, one network's word is taken without asking the others.
PLAIN = 6.0
#: After the first round, pairs below these log odds are dropped.
HOPELESS = -8.0
#: Field weights are fitted on at most this many candidates and random pairs.
SAMPLE, RANDOM = 40_000, 10_000
#: About this many pairs are added after the first round, two to six for a reference.
FURTHER = 200_000
CHUNK = 4096


#: Networks that differ only in their random start. Each is a list of weights, with the biases as their last rows.
Panel = Sequence[Sequence[Floats]]


@cache
def panels() -> list[Panel]:
    """The networks of each round."""
    with (files(__package__) / "judge.npz").open("rb") as file, np.load(file) as stored:
        return [
            [[stored[f"{at}.{member}.{layer}"] for layer in range(LAYERS)] for member in range(MEMBERS)]
            for at in range(ROUNDS)
        ]


def forward(network: Sequence[Floats], x: Floats) -> Floats:
    for layer in network:
        x = x @ layer[:-1]
        x += layer[-1]
        if layer is not network[-1]:
            np.maximum(x, 0, out=x)
    return x[:, 0]


def verdict(panel: Panel, x: Floats) -> Floats:
    """The mean log odds. Where a table is unlike any in training, single networks err each in their own way."""
    odds = forward(panel[0], x)
    doubtful = np.abs(odds) < PLAIN
    odds[doubtful] = (odds[doubtful] + sum(forward(network, x[doubtful]) for network in panel[1:])) / len(panel)
    return odds


def tfidf(comparisons: Comparisons) -> Floats:
    return comparisons.measures[:, [TRIGRAM_COSINE, WORD_COSINE]].sum(axis=1, dtype=np.float32) / (2 * UNIT)


def first_odds(comparisons: Comparisons) -> Floats:
    return 12 * (tfidf(comparisons) - 0.6)


@dataclass
class Hearing:
    """One table's candidates on their way through the rounds. Weights and summaries that are given are not refitted."""

    table: Table
    graph: Graph
    comparisons: Comparisons
    #: The pairs that stay however hopeless.
    required: Bools
    #: Which pairs the rules let match.
    allowed: Callable[[Ints, Ints], Bools]
    weights: list[Plain] = field(default_factory=list)
    summaries: list[Floats] = field(default_factory=list)
    round: int = 0

    def __post_init__(self) -> None:
        self.odds = first_odds(self.comparisons)
        self._random: Ints | None = None

    def look_around(self) -> None:
        self.context = Context(self.graph, self.odds)

    def open_round(self) -> None:
        self.look_around()
        if len(self.summaries) <= self.round:
            self.summaries.append(self.context.summary(self.comparisons, self.table.pool))
        if len(self.weights) < self.round:
            sample = slice(None, None, len(self.odds) // SAMPLE + 1)
            fields, belief = np.ascontiguousarray(self.comparisons.fields[sample]), self.context.probability[sample]
            self.weights.append(fit_weights(fields, belief, self._random_fields(), self.table.pool))

    def pair_features(self, part: slice | Ints) -> Floats:
        return np.hstack([self.comparisons.measures[part] * np.float32(1 / UNIT), self.context.features(part)])

    def features(self, part: slice) -> Floats:
        return self._inputs(self.comparisons.take(part), self.context.features(part))

    def rescore(self, score: Callable[[slice], Floats]) -> None:
        self.odds = _in_chunks(score, len(self.odds))

    def close_round(self, panel: Panel) -> None:
        self.rescore(lambda part: verdict(panel, self.features(part)))
        if not self.round:
            self._revise_candidates(panel)
        del self.context
        self.round += 1

    def hear(self) -> None:
        for panel in panels():
            self.open_round()
            self.close_round(panel)

    def _inputs(self, comparisons: Comparisons, context: Floats) -> Floats:
        summary, end = self.summaries[self.round], MEASURES + CONTEXT
        x = np.empty((len(context), end + WEIGHTS + len(summary)), np.float32)
        np.multiply(comparisons.measures, np.float32(1 / UNIT), out=x[:, :MEASURES])
        x[:, MEASURES:end], x[:, end : end + WEIGHTS], x[:, end + WEIGHTS :] = context, 0, summary
        if self.round:
            weights = weigh_fields(comparisons.fields, self.weights[self.round - 1], self.table.pool)
            x[:, end : end + WEIGHTS] = np.clip(weights, -20, 30) * np.float32(0.15)
        return x

    def _revise_candidates(self, panel: Panel) -> None:
        """Add pairs that are two matches apart, and drop the hopeless ones, unless a chain of matches joins them.

        The added pairs complete an entity, or show that one vague reference links two.
        """
        graph, table, matches = self.graph, self.table, self.odds > 0
        codes = two_steps_apart(graph, matches, int(np.clip(FURTHER // table.size, 2, 6)))
        left, right = pair_ends(codes[self.allowed(*pair_ends(codes))])
        more = table.comparer.compare(table.records, left, right)

        def score(part: slice) -> Floats:
            context = self.context.features_of(left[part], right[part], first_odds(more.take(part)))
            return verdict(panel, self._inputs(more.take(part), context))

        odds = _in_chunks(score, len(left))
        part = components(len(table), graph.left[matches], graph.right[matches])
        kept = np.flatnonzero((self.odds > HOPELESS) | self.required | (part[graph.left] == part[graph.right]))
        places = np.searchsorted(pair_codes(graph.left[kept], graph.right[kept]), pair_codes(left, right))
        places += np.arange(len(places))
        source = np.insert(kept, places - np.arange(len(places)), 0)

        def merged(old: Ints, new: Ints | bool) -> Ints:
            both = old.take(source, axis=0)
            both[places] = new
            return both

        self.graph = Graph.of(merged(graph.left, left), merged(graph.right, right), graph.apart)
        self.comparisons = Comparisons(*map(merged, self.comparisons, more))
        self.required, self.odds = merged(self.required, False), merged(self.odds, odds)

    def _random_fields(self) -> Ints:
        if self._random is None:
            size, generator = len(self.table), np.random.default_rng(0)
            left = np.sort(generator.integers(0, size, min(RANDOM, 10 * size)))
            right = (left + generator.integers(1, max(size, 2), len(left))) % size
            self._random = self.table.comparer.compare(self.table.records, left, right).fields
        return self._random


def _in_chunks(score: Callable[[slice], Floats], count: int) -> Floats:
    parts = [slice(low, low + CHUNK) for low in range(0, max(count, 1), CHUNK)]
    return np.concatenate(list((threaded if len(parts) > 1 else map)(score, parts)))
