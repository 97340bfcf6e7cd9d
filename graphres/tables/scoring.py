"""From a table to scored candidates: search, survey, compare, and weigh each pair in its context."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from graphres.clustering.components import components
from graphres.core import progress
from graphres.core.arrays import Bools, Floats, Ints, distinct, pair_codes, pair_ends
from graphres.core.constraints import Constraints
from graphres.core.odds import sigmoid
from graphres.core.protocol import Task
from graphres.core.workers import threaded
from graphres.tables.candidates import Candidates, PairScorer
from graphres.tables.context import RATE, Context, Surroundings
from graphres.tables.copies import Copies
from graphres.tables.graph import Adjacency, two_steps_apart
from graphres.tables.layout import Layout
from graphres.tables.networks import Layers, Networks, mean_log_odds
from graphres.tables.pair_classifier import PairClassifier
from graphres.tables.sources import cleanliness
from graphres.tables.survey import Survey, sample_of, settled_roles, survey_columns, survey_duplicates
from graphres.tables.table import Dataset, Table

#: Pairs below these log odds are dropped, unless a chain of matches joins them.
HOPELESS = -7.5
#: About this many pairs that are two matches apart are added, between the fewest and the most for a row.
FURTHER, FEWEST_FURTHER, MOST_FURTHER = 200_000, 2, 6
CHUNK = 4096


@dataclass(frozen=True)
class Searched:
    table: Table
    #: The sorted codes of the candidates.
    codes: Ints
    survey: Survey


def search(task: Task, layout: Layout, networks: Networks, *, settled: bool = False) -> Searched:
    """Read the table, find its candidates and survey them. Unless the layout is settled, the survey may change it."""
    with progress.stage("Reading the columns"):
        table = Table.read(task, layout)
    with progress.stage("Finding candidates") as stage:
        codes, likely = table.candidates()
        survey = survey_duplicates(table, survey_columns(table), likely, networks.first_look)
        stage.summary = f"{len(codes):,} pairs"
    if not settled:
        told = {*task.settings.roles, *task.settings.columns}
        revised = settled_roles(table, survey, sample_of(likely, layout)[2], told)
        if revised != layout:
            return search(task, revised, networks, settled=True)
    return Searched(table, codes, survey)


@dataclass
class Scoring:
    """A table's candidates that the rules allow, and their log odds so far."""

    table: Table
    scorer: PairScorer
    #: On the table's rows.
    rules: Constraints
    around: Surroundings
    candidates: Candidates
    odds: Floats
    #: The sorted codes of the pairs that stay however hopeless.
    required: Ints
    #: For each round of context that has been run.
    summaries: list[Floats] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.graph = Adjacency.of(len(self.table), self.candidates.left, self.candidates.right)

    def context(self) -> Context:
        return Context(self.table, self.around, self.candidates, self.graph, self.odds)

    def weigh_context(self, networks: list[Layers], summary: Floats | None = None, each: Floats | None = None) -> None:
        """One round, with this table's own summary unless one is given, or one for `each` pair."""
        context = self.context()
        self.summaries.append(context.summary() if summary is None else summary)

        def score(pairs: slice) -> Floats:
            return mean_log_odds(networks, context.inputs(pairs, self.summaries[-1] if each is None else each[pairs]))

        self.rescore(score)

    def rescore(self, score: Callable[[slice], Floats]) -> None:
        parts = [slice(low, low + CHUNK) for low in range(0, max(len(self.odds), 1), CHUNK)]
        self.odds = np.concatenate(list((threaded if len(parts) > 1 else map)(score, parts)))

    def add(self, more: Candidates, odds: Floats) -> None:
        """More pairs, sorted, which are then required. One that is there already only takes the new log odds."""
        codes = self.candidates.codes
        places = np.searchsorted(codes, more.codes)
        known = np.r_[codes, -1][places] == more.codes
        self.odds[places[known]], self.required = odds[known], distinct(np.r_[self.required, more.codes])
        self.odds = np.insert(self.odds, places[~known], odds[~known])
        self.candidates = self.candidates.joined(more.take(np.flatnonzero(~known)))
        self.__post_init__()


def pair_scorer(table: Table, survey: Survey, networks: Networks) -> PairScorer:
    return PairScorer(
        survey.comparer(table), PairClassifier(networks.pair, table.layout, survey.counts, table.dataset.pool)
    )


def score_pairs(task: Task, searched: Searched, networks: Networks, clean: Floats | None = None) -> Scoring:
    """Score the candidates, and the pairs that are asked for or labelled, each by itself."""
    table, scorer = searched.table, pair_scorer(searched.table, searched.survey, networks)
    ends = np.r_[task.left, task.labels.left], np.r_[task.right, task.labels.right]
    required = distinct(np.r_[pair_codes(*map(table.rows_of, ends)), Copies.of(table).codes])
    left, right = pair_ends(distinct(np.r_[searched.codes, required]) if len(required) else searched.codes)
    with progress.stage("Comparing", len(left)) as stage:
        candidates = scorer.score(table.records, left, right, stage)
    return opened(table, scorer, task.rules.take(table.references, len(task.references)), candidates, required, clean)


def score_whole(task: Task, searched: Searched, networks: Networks) -> Scoring:
    scoring = score_pairs(task, searched, networks)
    with progress.stage("Weighing the evidence"):
        for members in networks.context:
            scoring.weigh_context(members)
    return scoring


def score_part(
    task: Task, layout: Layout, networks: Networks, dataset: Dataset, survey: Survey, clean: dict[str, float],
    summaries: list[Floats],
) -> Scoring:  # fmt: skip
    """Score a part of a dataset, with what was found of the whole.

    A list without duplicates shows nothing of how arrivals differ from it, or of how many have a match. So arrivals
    add their own pairs to the survey, and are judged by their own share of matches where that is higher.
    """
    table = Table.read(task, layout, dataset)
    codes, likely = table.candidates()
    new = np.zeros(len(table), bool) if task.arrivals is None else task.arrivals[table.references]
    left, right = pair_ends(likely)
    survey = survey_duplicates(table, survey, likely[new[left] != new[right]], networks.first_look)
    estimated = np.array([clean.get(name, 0.0) for name in table.source_names])
    clean_now = np.where(np.isnan(table.told_clean), estimated, table.told_clean)
    scoring = score_pairs(task, Searched(table, codes, survey), networks, clean_now)
    arriving = (new[scoring.graph.left] | new[scoring.graph.right])[:, None]
    for members, stored in zip(networks.context, summaries, strict=True):
        own = scoring.context().summary(new) if new.any() else stored
        scoring.weigh_context(members, stored, np.where(arriving, own, stored) if own[RATE] > stored[RATE] else None)
    return scoring


def opened(
    table: Table, scorer: PairScorer, rules: Constraints, candidates: Candidates, required: Ints, clean: Floats | None
) -> Scoring:
    """Drop the pairs that are barred or hopeless, and add those that are two matches apart.

    The added pairs complete an entity, or show that one vague row links two.
    """
    left, right, size = candidates.left, candidates.right, len(table)
    clean = cleanliness(table, left, right, sigmoid(candidates.odds)) if clean is None else clean
    around, allowed = Surroundings.of(table, candidates, clean), allowed_pairs(rules, table.blocks, left, right)
    matches = allowed & (candidates.odds > 0)
    part = components(size, left[matches], right[matches])
    kept = allowed & ((candidates.odds > HOPELESS) | (part[left] == part[right]))
    kept[np.searchsorted(candidates.codes, required)] = True
    candidates = candidates.take(np.flatnonzero(kept))
    most = int(np.clip(FURTHER // table.dataset.size, FEWEST_FURTHER, MOST_FURTHER))
    left, right = pair_ends(two_steps_apart(Adjacency.of(size, candidates.left, candidates.right), matches[kept], most))
    allowed = allowed_pairs(rules, table.blocks, left, right)
    candidates = candidates.joined(scorer.score(table.records, left[allowed], right[allowed]))
    return Scoring(table, scorer, rules, around, candidates, candidates.odds.copy(), required)


def allowed_pairs(rules: Constraints, blocks: Ints, left: Ints, right: Ints) -> Bools:
    """The pairs of one block whose ends hold no two values of one tag."""
    allowed = blocks[left] == blocks[right]
    order = np.argsort(rules.holders, kind="stable")
    holders = rules.holders[order]
    nth = np.arange(len(order)) - np.searchsorted(holders, holders)
    held = np.full((nth.max(initial=-1) + 1, 2, len(blocks)), -1, np.int32)
    held[nth, 0, holders], held[nth, 1, holders] = rules.tags[order], rules.values[order]
    for tags, values in held:
        for other_tags, other_values in held:
            allowed &= (tags[left] != other_tags[right]) | (values[left] == other_values[right])
    return allowed
