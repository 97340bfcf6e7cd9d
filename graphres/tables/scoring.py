"""From a table to scored candidates: search, survey, compare, and weigh each pair in its context."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from graphres.clustering.components import components
from graphres.core import progress
from graphres.core.arrays import Bools, Floats, Ints, distinct, pair_codes, pair_ends
from graphres.core.constraints import Constraints
from graphres.core.odds import logit
from graphres.core.protocol import Task
from graphres.core.workers import threaded
from graphres.tables.candidates import Candidates, PairScorer
from graphres.tables.context import RATE, Context, Overview, Surroundings
from graphres.tables.copies import Copies
from graphres.tables.differences import find_differences
from graphres.tables.graph import Adjacency, two_steps_apart
from graphres.tables.headers import DESCRIBES
from graphres.tables.layout import Layout
from graphres.tables.networks import Layers, Networks, mean_log_odds
from graphres.tables.overlap import ACROSS, FAR, WITHIN, chance_by_decoys, curve, source_curves
from graphres.tables.pair_classifier import PairClassifier
from graphres.tables.sources import clean_list, cleanliness
from graphres.tables.stored import Statistics
from graphres.tables.survey import Survey, sample_of, settled_roles, survey_columns, survey_duplicates
from graphres.tables.table import Table

#: Context does not turn a pair beyond these log odds: in a table of the first size, and in one of the second, where
#: it has less to add and costs more.
SETTLED, SETTLED_SIZES = (7.5, 4.5), (20_000, 200_000)
#: A pair that is settled apart is dropped, unless a chain of pairs above these log odds joins it.
LINKING = -1.0
#: About this many pairs that are two matches apart are added, between the fewest and the most for a row.
FURTHER, FEWEST_FURTHER, MOST_FURTHER = 200_000, 2, 6
#: Decoys are no perfect model of the rows without a match, so what they show counts for this much.
DECOY_TRUST = 0.9
#: They are too hard a model: a source holds more look-alikes of its own rows than of others. That is worth so much.
DECOY_LEAN = 0.5
#: Few rows are little context. Within a source it adds at most the log of the rows over the first of these.
ROWS_FOR_LIFT, LEAST_LIFT = 2, 2.0
#: The log odds that a pair in one short list loses, which fall to nothing between these sizes.
SHORT_LIST_DOUBT, SHORT_LIST = 0.8, (20, 200)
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
        if task.labels:  # which may show that a column matters on which likely matches agree only by chance
            told |= {column for one in layout.attributes if one.role != DESCRIBES for column in one.columns}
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
    overview: Overview
    candidates: Candidates
    odds: Floats
    #: The sorted codes of the pairs that stay however hopeless.
    required: Ints
    #: The rows that have just arrived, and the summary for their pairs.
    arrivals: tuple[Bools, Floats] | None = None

    def __post_init__(self) -> None:
        self.graph = Adjacency.of(len(self.table), self.candidates.left, self.candidates.right)

    def context(self) -> Context:
        return Context(self.table, self.around, self.overview, self.candidates, self.graph, self.odds)

    def weigh_context(self, networks: list[Layers]) -> None:
        """One round. A pair that is settled stays so, unless it must compete with rivals."""
        context, competing = self.context(), (self.overview.clean > 0.5)[self.table.sources]
        rivalled = (self.odds > 0) & (competing[self.graph.left] | competing[self.graph.right])

        most_lift = max(np.log(self.table.dataset.size / ROWS_FOR_LIFT), LEAST_LIFT)

        def score(pairs: Ints) -> Floats:
            summary = self.overview.summary
            if self.arrivals is not None:
                new, theirs = self.arrivals
                summary = np.where(
                    (new[self.graph.left[pairs]] | new[self.graph.right[pairs]])[:, None], theirs, summary
                )
            odds = mean_log_odds(networks, context.inputs(pairs, summary))
            within = self.table.sources[self.graph.left[pairs]] == self.table.sources[self.graph.right[pairs]]
            odds = np.where(within, np.minimum(odds, self.candidates.odds[pairs] + most_lift), odds)
            return np.clip(odds, self.candidates.floor[pairs], self.candidates.ceiling[pairs])

        self.rescore(score, (np.abs(self.odds) < _settled(self.table)) | rivalled)

    def weigh_decoys(self) -> None:
        """Two rows of two sources that are each other's best are as likely a match as the decoys show."""
        sources, size = self.table.sources, len(self.table)
        pairs = np.flatnonzero(sources[self.graph.left] != sources[self.graph.right])
        if len(self.table.told_clean) != 2 or not len(pairs):  # among more, a row's best may be in any of them
            return
        ends, alone = np.array([self.graph.left[pairs], self.graph.right[pairs]]), self.candidates.odds[pairs]
        # A pair's share of each end, beside that row's other candidates in the same source.
        strength = np.exp(self.odds[pairs].clip(-FAR, FAR).astype(np.float64))
        groups = np.unique(ends + size * sources[ends[::-1]].astype(np.int64), return_inverse=True)[1]
        share = (strength / np.bincount(groups.ravel(), np.tile(strength, 2))[groups]).prod(axis=0)
        curves = self.overview.curves
        chance = np.maximum(*(chance_by_decoys(curves[own, ACROSS], curves[1 - own, WITHIN], alone) for own in (0, 1)))
        floor = np.minimum(logit(DECOY_TRUST * chance * share) + DECOY_LEAN, self.candidates.ceiling[pairs])
        self.odds[pairs] = np.maximum(self.odds[pairs], floor)

    def doubt_short_list(self) -> None:
        """A short list cannot show which of its words are common, so a mere likeness in it is worth less."""
        doubt = np.interp(np.log(self.table.dataset.size), np.log(SHORT_LIST), (SHORT_LIST_DOUBT, 0))
        within = self.table.sources[self.graph.left] == self.table.sources[self.graph.right]
        self.odds = np.maximum(self.odds - np.float32(doubt) * within, self.candidates.floor)

    def rescore(self, score: Callable[[Ints], Floats], which: Bools | None = None) -> None:
        pairs = np.arange(len(self.odds)) if which is None else np.flatnonzero(which)
        parts = [pairs[low : low + CHUNK] for low in range(0, len(pairs), CHUNK)]
        if parts:
            self.odds[pairs] = np.concatenate(list((threaded if len(parts) > 1 else map)(score, parts)))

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
    layout = table.layout
    classifier = PairClassifier(networks.pair, layout, survey.counts, table.dataset.pool)
    differences = find_differences(layout, survey.counts)
    return PairScorer(survey.comparer(table), classifier, differences, layout, table.sources)


def score_pairs(task: Task, searched: Searched, networks: Networks) -> tuple[PairScorer, Candidates, Ints]:
    """Score each candidate by itself, and each required pair: one asked for, labelled, or speaking for copies."""
    table, scorer = searched.table, pair_scorer(searched.table, searched.survey, networks)
    ends = np.r_[task.left, task.labels.left], np.r_[task.right, task.labels.right]
    required = distinct(np.r_[pair_codes(*map(table.rows_of, ends)), Copies.of(table).codes])
    left, right = pair_ends(distinct(np.r_[searched.codes, required]) if len(required) else searched.codes)
    with progress.stage("Comparing", len(left)) as stage:
        return scorer, scorer.score(table.records, left, right, stage), required


def score_whole(task: Task, searched: Searched, networks: Networks) -> Scoring:
    scoring = opened(task, searched.table, *score_pairs(task, searched, networks))
    with progress.stage("Weighing the evidence"):
        for members in networks.context:
            scoring.weigh_context(members)
        scoring.weigh_decoys()
        scoring.doubt_short_list()
    return scoring


def score_part(task: Task, layout: Layout, networks: Networks, whole: Statistics) -> Scoring:
    """Score a part of a dataset, with what was found of the whole.

    A list without duplicates shows nothing of how arrivals differ from it, or of how many have a match. So arrivals
    add their own pairs to the survey, and are judged as a source of their own, by their own share of matches. The
    differences that decide within a source still hold between them and the list.
    """
    table = Table.read(task, layout, whole.dataset)
    new = np.zeros(len(table), bool) if task.arrivals is None else task.arrivals[table.references]
    known = np.array([whole.sources.index(name) if name in whole.sources else -1 for name in table.source_names])
    clean, real_sources = np.where(known >= 0, whole.overview.clean[known], 0), table.sources
    if new.any() and len(known) == 1 and table.told_clean[0] != 1:
        table = replace(table, sources=new.astype(np.int32), told_clean=np.array([table.told_clean[0], 0]))
        known, clean = np.array([known[0], -1]), np.array([clean_list(whole.overview.summary[RATE]), 0])
    codes, likely = table.candidates()
    left, right = pair_ends(likely)
    survey = survey_duplicates(table, whole.survey, likely[new[left] != new[right]], networks.first_look)
    searched = Searched(replace(table, sources=real_sources), codes, survey)
    scoring = opened(task, table, *score_pairs(task, searched, networks))
    curves = np.where((known >= 0)[:, None, None, None], whole.overview.curves[known], scoring.overview.curves)
    if new.any():
        curves[:, ACROSS] = curve(scoring.around.best[new, ACROSS])
        own = scoring.around.summary(table, new)
        scoring.arrivals = (new, own) if own[RATE] > whole.overview.summary[RATE] else None
    clean = np.where(np.isnan(table.told_clean), clean, table.told_clean)
    scoring.overview = Overview(clean, curves, whole.overview.summary)
    for members in networks.context:
        scoring.weigh_context(members)
    return scoring


def opened(task: Task, table: Table, scorer: PairScorer, candidates: Candidates, required: Ints) -> Scoring:
    """Take an overview, drop the pairs that are barred or hopeless, and add those that are two matches apart.

    The added pairs complete an entity, or show that one vague row links two.
    """
    left, right, size = candidates.left, candidates.right, len(table)
    rules, around = task.rules.take(table.references, len(task.references)), Surroundings.of(table, candidates)
    clean = cleanliness(table, left, right, candidates.odds)
    overview = Overview(clean, source_curves(around.best, table.sources, len(clean)), around.summary(table))
    allowed = allowed_pairs(rules, table.blocks, left, right)
    matches = allowed & (candidates.odds > LINKING)
    part = components(size, left[matches], right[matches])
    kept = allowed & ((candidates.odds > -_settled(table)) | (part[left] == part[right]))
    kept[np.searchsorted(candidates.codes, required)] = True
    candidates = candidates.take(np.flatnonzero(kept))
    most = int(np.clip(FURTHER // table.dataset.size, FEWEST_FURTHER, MOST_FURTHER))
    left, right = pair_ends(two_steps_apart(Adjacency.of(size, candidates.left, candidates.right), matches[kept], most))
    allowed = allowed_pairs(rules, table.blocks, left, right)
    candidates = candidates.joined(scorer.score(table.records, left[allowed], right[allowed]))
    return Scoring(table, scorer, rules, around, overview, candidates, candidates.odds.copy(), required)


def _settled(table: Table) -> float:
    return float(np.interp(np.log(table.dataset.size), np.log(SETTLED_SIZES), SETTLED))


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
