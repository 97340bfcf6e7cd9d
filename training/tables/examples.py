"""Each stage's examples, as the matcher itself makes them. Hard pairs are favoured, and weighted down to match."""

import random
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from graphres.core.arrays import pair_ends
from graphres.core.odds import sigmoid
from graphres.tables.candidates import COSINE, PairScorer
from graphres.tables.clusters import by_probability
from graphres.tables.features import FIELD_FEATURES, Comparisons, as_matrix
from graphres.tables.merging import ClusterPairs, merged
from graphres.tables.networks import Networks
from graphres.tables.pair_classifier import PairClassifier, field_inputs, pools_of, table_inputs
from graphres.tables.roles import infer_layout
from graphres.tables.scoring import Scoring, Searched, opened, score_pairs, search
from graphres.tables.survey import Survey, sample_of, settled_roles, survey_columns, survey_duplicates
from graphres.tables.table import Table
from tables.cases import MADE_UP, Case
from tables.fitting import Examples, PairExamples

#: The inputs at the end of a context or merge example that describe the table, its subject aside.
SUMMARY_WIDTH = 7
#: A table gives about this many examples for each root of its number of rows, from at most this many pairs for each.
TAKEN, LOOKED_AT = 16, 200


@dataclass(frozen=True)
class Miscalibrated(PairScorer):
    """A pair classifier is off on a table unlike those that it was trained on, and the later stages must see that."""

    scale: float = 1.0
    shift: float = 0.0

    def biased(self, odds: np.ndarray) -> np.ndarray:
        return odds * np.float32(self.scale) + np.float32(self.shift)

    def _log_odds(self, compared: Comparisons) -> np.ndarray:
        return self.biased(super()._log_odds(compared))


@dataclass
class TrainingTable:
    case: Case
    searched: Searched
    likely: np.ndarray
    surveyed: bool = False
    scoring: Scoring | None = None
    rounds: int = 0

    def same(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        truth = self.case.truth[self.searched.table.references]
        return truth[left] == truth[right]

    def judged(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        sources = self.searched.table.sources
        return sources[left] != sources[right] if self.case.across else np.ones(len(left), bool)

    def drawn(
        self, left: np.ndarray, right: np.ndarray, belief: np.ndarray, cosine: np.ndarray, step: int = 1
    ) -> tuple[np.ndarray, ...]:
        """The places of a sample of these pairs, whether each is a match, its weight, and the table's family."""
        size, same, public = len(self.searched.table), self.same(left, right), self.case.family != MADE_UP
        # Where public labels part two rows that say the same, they know more than the table does, or are wrong.
        judged = self.judged(left, right) & (same | (cosine < 0.98) | (not public))
        error = np.abs(same - belief) * judged
        interest = error + (0.01 + 0.03 * same) * judged
        share = np.minimum(interest * TAKEN * size**0.5 * (1 + public) / max(interest.sum(), 1e-9), 1)
        taken = np.flatnonzero(np.random.default_rng(len(left)).random(len(same)) < share)
        matches = step * same.sum()
        weight = step / share[taken] / np.sqrt(20 + matches + size / 5) / np.sqrt(1 + matches / size)
        # A table whose columns were misread has a great many errors, which would drown those of all the others.
        weight /= max(1, step * error.sum() / (matches + size / 10 + 5))
        return taken, same[taken].astype(np.float32), weight, np.full(len(taken), self.case.family, object)

    def survey(self, networks: Networks) -> Searched:
        """As `search` does it, without finding the candidates again unless the layout changes."""
        if not self.surveyed:
            table, self.surveyed = self.searched.table, True
            survey = survey_duplicates(table, self.searched.survey, self.likely, networks.first_look)
            layout = settled_roles(table, survey, sample_of(self.likely, table.layout)[2], set())
            self.searched = replace(self.searched, survey=survey)
            if layout != table.layout:
                self.searched = search(self.case.task, layout, networks, settled=True)
        return self.searched

    def scored(self, networks: Networks) -> Scoring:
        """Through every round of context that has a network so far."""
        if self.scoring is None:
            scorer, candidates, required = score_pairs(self.case.task, self.survey(networks), networks)
            scorer = Miscalibrated(**vars(scorer), **self._bias())
            candidates = candidates._replace(
                odds=np.clip(scorer.biased(candidates.odds), candidates.floor, candidates.ceiling)
            )
            self.scoring = opened(self.case.task, self.searched.table, scorer, candidates, required)
        for members in networks.context[self.rounds :]:
            self.scoring.weigh_context(members)
        self.rounds = len(networks.context)
        return self.scoring

    def _bias(self) -> dict[str, float]:
        rng, table = random.Random(self.case.name), self.searched.table
        if len(table) < 60 or rng.random() < 0.5:
            return {}
        # Names are worded more freely than the made-up ones are. Within one list, only those of organisations.
        sourced = len(table.source_names) > 1 and bool((table.told_clean == 1).any() or " pairs " in self.case.name)
        loose = table.layout.subject == "organisation" or (sourced and table.layout.subject != "person")
        mean, spread = (-1.2, 1.5) if loose else (0.0, 0.8)
        return {"scale": rng.uniform(0.8, 1.1), "shift": rng.gauss(mean, spread)}


def read(cases: Iterable[Case]) -> list[TrainingTable]:
    tables = []
    for case in cases:
        layout = infer_layout(case.task.references, case.task.settings)
        if layout.attributes:
            table = Table.read(case.task, layout)
            codes, likely = table.candidates()
            tables += [TrainingTable(case, Searched(table, codes, survey_columns(table)), likely)] * bool(len(codes))
    return tables


def _pair_examples(one: TrainingTable, codes: np.ndarray, survey: Survey, networks: Networks | None) -> PairExamples:
    table = one.searched.table
    step = int(len(codes) / (LOOKED_AT * len(table) ** 0.5)) + 1
    left, right = pair_ends(codes[::step])
    compared = survey.comparer(table).compare(table.records, left, right)
    belief = compared.rows["cosine"] ** 2
    if networks is not None:
        blank = replace(survey.counts, sure=0 * survey.counts.sure, matched=0 * survey.counts.sure)
        classifier = PairClassifier(networks.first_look, table.layout, blank, table.dataset.pool)
        belief = sigmoid(classifier.log_odds_of_fields(compared))
    taken, *labelled = one.drawn(left, right, belief, compared.rows["cosine"], step)
    compared = compared.take(taken)
    pair, field = np.nonzero(compared.levels)
    known = field_inputs(table.layout, survey.counts)
    used, places = np.unique(field * known.shape[1] + compared.levels[pair, field], return_inverse=True)
    x = np.tile(table_inputs(table.layout, table.dataset.pool), (len(taken), 1))
    return PairExamples(
        np.hstack([x] if networks is None else [as_matrix(compared.rows), x], dtype=np.float16),
        *labelled,
        counts=np.bincount(pair, minlength=len(taken)),
        features=as_matrix(compared.fields)[pair, field, : 1 + len(FIELD_FEATURES)].astype(np.float16),
        pools=pools_of(table.layout)[field].astype(np.int32),
        places=places.astype(np.int32),
        known=known.reshape(-1, known.shape[2])[used],
        tables=np.where(np.arange(len(taken)) == len(taken) - 1, len(used), 0),
    )


def first_look_examples(tables: list[TrainingTable]) -> PairExamples:
    return PairExamples.joined([_pair_examples(one, one.likely, one.searched.survey, None) for one in tables])


def pair_examples(tables: list[TrainingTable], networks: Networks) -> PairExamples:
    searches = [one.survey(networks) for one in tables]
    return PairExamples.joined(
        [_pair_examples(one, s.codes, s.survey, networks) for one, s in zip(tables, searches, strict=True)]
    )


def context_examples(tables: list[TrainingTable], networks: Networks) -> Examples:
    parts = []
    for one in tables:
        context = one.scored(networks).context()
        cosine = context.candidates.digest[:, COSINE] / 100
        taken, *labelled = one.drawn(context.graph.left, context.graph.right, context.probability, cosine)
        parts.append(Examples(context.inputs(taken, context.overview.summary).astype(np.float16), *labelled))
    return Examples.joined(parts)


def merge_examples(tables: list[TrainingTable], networks: Networks) -> Examples:
    """Each round merges what is truly one entity and looks it, as a good classifier would."""
    parts = []
    for one in tables:
        scoring = one.scored(networks)
        truth = one.case.truth[scoring.table.references]
        if np.bincount(truth).max() < 3:
            continue

        def rightly(
            pairs: ClusterPairs, clusters: np.ndarray, one: TrainingTable = one, truth: np.ndarray = truth
        ) -> np.ndarray:
            share, sizes = _true_share(pairs, clusters, truth), np.bincount(clusters)
            weight = (sizes[pairs.left] * sizes[pairs.right]) ** 0.35 / np.sqrt(50 + len(truth))
            parts.append(
                Examples(pairs.inputs.astype(np.float16), share, weight, np.full(len(share), one.case.family, object))
            )
            return np.where(share > 0.5, 2 + pairs.bridges.odds / 3 + 2 * pairs.inputs[:, 0], -5).astype(np.float32)

        ends = scoring.graph.left, scoring.graph.right
        merged(scoring, by_probability(len(truth), *ends, sigmoid(scoring.odds), scoring.rules), rightly)
    return Examples.joined(parts)


def _true_share(pairs: ClusterPairs, clusters: np.ndarray, truth: np.ndarray) -> np.ndarray:
    from scipy import sparse

    held = sparse.csr_array((1 / np.bincount(clusters)[clusters], (clusters, truth)))
    return (held[pairs.left] * held[pairs.right]).sum(axis=1).astype(np.float32)
