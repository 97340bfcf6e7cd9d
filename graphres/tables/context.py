"""What the other candidates say about a pair: its rivals, its shared neighbours, and how much the table holds."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from graphres.core.arrays import Bools, Floats, Ints, kernel
from graphres.core.odds import sigmoid
from graphres.tables.candidates import COSINE, DIGEST, NAME_LIKENESS, NAME_SPELLING, Candidates
from graphres.tables.features import MISSING
from graphres.tables.graph import Adjacency
from graphres.tables.layout import SUBJECTS
from graphres.tables.overlap import ABOVE, ACROSS, DENSITY, FAR, SLOPE, STEP, WITHIN, rates
from graphres.tables.pair_classifier import table_inputs
from graphres.tables.table import Table

#: Features give log odds in these units.
ODDS_UNIT = 5.0
#: A row's neighbourhood is told by this many of its highest cosines.
NEAREST = 4
#: Rounds of belief propagation, and the log odds that it grants each pair for the overlap that it assumes.
MATCHING_ROUNDS, MATCHING_BONUS = 12, 8.0

#: Two names go from being another to being the same between these likenesses.
OTHER_NAME = (0.5, 0.8)

#: Of each end of a pair. "Other" candidates are those that are not the pair itself.
END_FEATURES = (
    "mass",  # the expected number of other matches
    "strangers",  # and of those with another name: the firms of one building have many, and a large entity few
    "best",
    "second",
    "rank",
    "shared",  # the share of its other matches that the partner has too
    "conflict",  # how surely it matches a row that the partner does not
    "clean",  # the partner's source has no duplicates
    "told",
    "rival",  # the best other candidate in the partner's source
    "rivals",
    "twin",  # the best pair in its own source, even where that is no candidate
    "nearest",  # the highest other cosine, and the mean of the next few
    "crowding",
    "length",
    "above",  # the share of its source's rows whose best candidate beats the pair, and how that is changing
    "slope",
    "look_alikes",  # the same within the partner's source
    "excess",  # of rows with such a best across, over those with one within the partner's source
)
END = np.dtype([(name, np.float32) for name in END_FEATURES])
PAIR_FEATURES = (
    "odds", "alone", "matched", "across", "same_source",
    "shared", "overlap", "path", "lead", "greater_lead", "cosine_lead",
)  # fmt: skip
#: The end with less mass comes first.
CONTEXT = np.dtype([("fewer", END), ("more", END), *((name, np.float32) for name in PAIR_FEATURES)])
WIDTH = 2 * len(END_FEATURES) + len(PAIR_FEATURES)
#: Where a summary has the share of rows with a match.
RATE = len(SUBJECTS) + 3


@dataclass(frozen=True)
class Overview:
    """What the pair classifier's scores say of a table's sources, and of the table as a whole."""

    #: For each source: how sure it is that it has no duplicates, and its curves.
    clean: Floats
    curves: Floats
    summary: Floats


@dataclass(frozen=True)
class Surroundings:
    """What is known of each row before the barred and the hopeless candidates are dropped."""

    #: (rows, NEAREST), falling.
    cosines: Floats
    #: (rows, 2): the best log odds across sources and within the row's own.
    best: Floats
    #: The expected number of matches.
    mass: Floats
    lengths: Floats

    @classmethod
    def of(cls, table: Table, candidates: Candidates) -> "Surroundings":
        found = _surroundings(candidates.left, candidates.right, _cosines(candidates), candidates.odds, table.sources)
        return cls(*found, np.log(np.diff(table.records.offsets), dtype=np.float32) / 4)

    def summary(self, table: Table, counted: Bools | slice = slice(None)) -> Floats:
        """What the table is about, how many of the counted rows have a match, and how many each."""
        best = self.best[counted]
        best = np.where(table.told_clean[table.sources[counted]] == 1, best[:, ACROSS], best.max(axis=1))
        matched = sigmoid(best)
        each = np.log1p(min((matched * self.mass[counted]).sum() / (matched.sum() + 0.5), 20)) / 2
        described = [*rates(best), each, np.log1p(min(len(best), 300)) / 5]
        return np.r_[table_inputs(table.layout, table.dataset.pool), described].astype(np.float32)


class Context:
    """The candidates under one round's log odds."""

    def __init__(
        self,
        table: Table,
        around: Surroundings,
        overview: Overview,
        candidates: Candidates,
        graph: Adjacency,
        odds: Floats,
    ) -> None:
        self.table, self.around, self.overview, self.candidates, self.graph = table, around, overview, candidates, graph
        self.odds = np.clip(odds, -FAR, FAR).astype(np.float32)
        self.probability = sigmoid(self.odds)
        strangers = self.probability * _other_name(candidates)
        self._by_row = self.odds[graph.edges], self.probability[graph.edges], strangers[graph.edges]
        apart = np.where(overview.clean > 0.5, np.arange(len(overview.clean)), -1)[table.sources]
        self._matched, self._cosines = _matching_odds(graph, self.odds, apart), _cosines(candidates)

    def inputs(self, pairs: slice | Ints, summary: Floats) -> Floats:
        """float32 (pairs, inputs). There may be a summary for each pair."""
        graph, around, table, alone = (
            self.graph,
            self.around,
            self.table,
            np.clip(self.candidates.odds[pairs], -FAR, FAR),
        )
        own = graph.left[pairs], graph.right[pairs], self.odds[pairs], alone, self._matched[pairs], self._cosines[pairs]
        of_rows = table.sources, around.cosines, around.best, around.lengths
        of_sources = self.overview.clean, table.told_clean, self.overview.curves
        context = _features(*own, graph.starts, graph.neighbours, *self._by_row, *of_rows, *of_sources)
        end = WIDTH + len(DIGEST)
        x = np.empty((len(context), end + summary.shape[-1]), np.float32)
        x[:, :WIDTH], x[:, end:] = context.view(np.float32).reshape(-1, WIDTH), summary
        np.multiply(self.candidates.digest[pairs], np.float32(0.01), out=x[:, WIDTH:end])
        return x


def _cosines(candidates: Candidates) -> Floats:
    """The mean of the cosines of the rows' words and of the names' trigrams."""
    return (candidates.digest[:, COSINE].astype(np.float32) + candidates.digest[:, NAME_SPELLING]) / 200


def _other_name(candidates: Candidates) -> Floats:
    likeness = np.maximum(candidates.digest[:, NAME_LIKENESS], candidates.digest[:, NAME_SPELLING])
    by_hundredth = np.interp(np.arange(256) / 100, OTHER_NAME, (1, 0)).astype(np.float32)
    return by_hundredth[likeness] * (candidates.levels[:, 0] != MISSING)


def _matching_odds(graph: Adjacency, odds: Floats, apart: Ints) -> Floats:
    """The log odds once rivals compete, if nearly every row had a partner in each source without duplicates.

    Belief propagation over the matching (Bayati, Shah and Sharma). `apart` is a row's source if that is one, else -1.
    """
    if apart.max(initial=-1) < 0:
        return odds
    ends, partners = np.r_[graph.left, graph.right], apart[np.r_[graph.right, graph.left]]
    group = ends.astype(np.int64) * (apart.max() + 2) + partners + 1
    group = np.unique(group, return_inverse=True)[1] if apart.max() > 4 else group
    across = (apart[graph.left] != apart[graph.right]) | (apart[graph.left] < 0)
    weight, free = (
        np.tile(np.exp(1.5 * odds.astype(np.float64) + MATCHING_BONUS) * across + 1e-9, 2),
        np.ones(len(ends)),
    )
    for _ in range(MATCHING_ROUNDS):
        offers = weight * np.roll(free, len(odds))
        rivals = np.maximum(np.bincount(group, offers)[group] - offers, 0)
        free = np.where(partners >= 0, 1 / (1 + rivals), 1)
    return np.clip(np.log(weight * free * np.roll(free, len(odds)))[: len(odds)], -FAR, FAR).astype(np.float32)


@kernel
def _surroundings(
    left: Ints, right: Ints, cosine: Floats, odds: Floats, sources: Ints
) -> tuple[Floats, Floats, Floats]:
    nearest, best = np.zeros((len(sources), NEAREST), np.float32), np.full((len(sources), 2), -FAR, np.float32)
    mass = np.zeros(len(sources), np.float32)
    for edge in range(len(left)):
        place = WITHIN if sources[left[edge]] == sources[right[edge]] else ACROSS
        for row in (left[edge], right[edge]):
            value = cosine[edge]
            for at in range(NEAREST):
                nearest[row, at], value = max(nearest[row, at], value), min(nearest[row, at], value)
            best[row, place] = max(best[row, place], min(odds[edge], FAR))
            mass[row] += odds[edge] > 0
    return nearest, best, mass


@kernel
def _features(
    left: Ints, right: Ints, own: Floats, alone: Floats, matched: Floats, cosine: Floats,
    starts: Ints, neighbours: Ints, odds: Floats, probability: Floats, stranger: Floats,
    sources: Ints, cosines: Floats, best_odds: Floats, lengths: Floats, clean: Floats, told: Floats, curves: Floats,
) -> Any:  # fmt: skip
    features, ends = np.zeros(len(left), CONTEXT), np.zeros(2, END)
    for edge in range(len(left)):
        a, b, pair = left[edge], right[edge], features[edge]
        shared = either = path = a_conflict = b_conflict = 0.0
        i, j = starts[a], starts[b]
        while i < starts[a + 1] and j < starts[b + 1]:
            x, y = neighbours[i], neighbours[j]
            if x == y:
                shared += probability[i] * probability[j]
                either += max(probability[i], probability[j])
                path = max(path, min(odds[i], odds[j]) + FAR)
                a_conflict, b_conflict = (
                    max(a_conflict, min(odds[i], -odds[j])),
                    max(b_conflict, min(odds[j], -odds[i])),
                )
            i, j = i + (x <= y), j + (y <= x)
        for side in range(2):
            row, partner, end = (a, b, ends[0]) if side == 0 else (b, a, ends[1])
            best = second = rival = -FAR
            mass = strangers = above = rivals = 0.0
            for at in range(starts[row], starts[row + 1]):
                if neighbours[at] != partner:
                    best, second = max(best, odds[at]), max(second, min(best, odds[at]))
                    mass, above = mass + probability[at], above + (odds[at] > own[edge])
                    strangers += stranger[at]
                    if sources[neighbours[at]] == sources[partner]:
                        rival, rivals = max(rival, odds[at]), rivals + probability[at]
            end.mass, end.best, end.second = np.sqrt(min(mass, 40)) / 2, best / ODDS_UNIT, second / ODDS_UNIT
            end.strangers = np.sqrt(min(strangers, 40)) / 2
            end.rank, end.shared = 2 / (2 + above), shared / (mass + 0.2)
            end.conflict = (b_conflict if side else a_conflict) / ODDS_UNIT
            end.clean, end.told = clean[sources[partner]], told[sources[partner]] == 1
            end.rival, end.rivals = end.clean * (rival + FAR) / FAR, end.clean * min(rivals, 2)
            end.twin, end.length = (best_odds[row, WITHIN] + FAR) / FAR * (sources[a] != sources[b]), lengths[row]
            end.nearest = cosines[row, 1] if cosines[row, 0] <= cosine[edge] else cosines[row, 0]
            end.crowding = (cosines[row, NEAREST - 2] + cosines[row, NEAREST - 1]) / 2
            point, across = int((alone[edge] + FAR) / STEP + 0.5), sources[a] != sources[b]
            seen, null = (
                curves[sources[row], ACROSS if across else WITHIN, point],
                curves[sources[partner], WITHIN, point],
            )
            telling = across * end.clean
            end.above, end.slope = seen[ABOVE], seen[SLOPE]
            end.look_alikes, end.excess = null[ABOVE] * telling, (seen[DENSITY] - null[DENSITY]) * telling
        pair.alone, pair.across = alone[edge] / ODDS_UNIT, sources[a] != sources[b]
        first = int(ends[1].mass < ends[0].mass)
        pair.fewer, pair.more = ends[first], ends[1 - first]
        pair.odds, pair.matched = own[edge] / ODDS_UNIT, matched[edge] / ODDS_UNIT * max(ends[0].clean, ends[1].clean)
        pair.same_source = ends[0].clean * (sources[a] == sources[b])
        pair.shared, pair.overlap, pair.path = np.sqrt(min(shared, 40)) / 2, shared / (either + 0.2), path / FAR
        pair.lead = min(max(own[edge] - ODDS_UNIT * max(ends[0].best, ends[1].best), -4), 4) / 2
        pair.greater_lead = min(max(own[edge] - ODDS_UNIT * min(ends[0].best, ends[1].best), -4), 4) / 2
        pair.cosine_lead = min(max(5 * (cosine[edge] - max(ends[0].nearest, ends[1].nearest)), -1.5), 1.5)
    return features
