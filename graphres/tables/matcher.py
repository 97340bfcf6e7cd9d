"""The base systems for tables, behind one object."""

from dataclasses import replace

import numpy as np
import polars as pl

from graphres.core import progress, shipped
from graphres.core.arrays import Floats, Ints, Plain, distinct, pair_ends
from graphres.core.errors import InputError
from graphres.core.model import Version
from graphres.core.odds import sigmoid
from graphres.core.protocol import Closest, Clue, Proposal, Relation, Task
from graphres.core.workers import one_blas_thread
from graphres.tables import learning, notes, other_columns, screening, systems
from graphres.tables.clusters import by_linkage, by_probability, worth_keeping
from graphres.tables.copies import Copies
from graphres.tables.layout import Layout
from graphres.tables.networks import SHIPPED, shipped_networks
from graphres.tables.roles import infer_layout
from graphres.tables.scoring import Scoring, pair_scorer, score_part, score_whole, search
from graphres.tables.stored import Statistics
from graphres.tables.survey import sharing_pairs
from graphres.tables.table import Table

PAIR_MODEL, IDENTITY, DIFFERENCES, FELLEGI_SUNTER, TFIDF = SYSTEMS = (
    "pair_model", "identity", "differences", "fellegi_sunter", "tfidf",
)  # fmt: skip
#: Fellegi-Sunter runs only when it is named: it lowers the scores on tables that were left out of training.
DEFAULT_SYSTEMS = (PAIR_MODEL, IDENTITY, DIFFERENCES, TFIDF)
#: The systems that cluster by average linkage, and the score down to which each does.
LINKAGE = {IDENTITY: 0.85, DIFFERENCES: 0.7, TFIDF: 0.6}


class Tables:
    name = "tables"

    @property
    def version(self) -> Version:
        return Version(weights=shipped.fingerprint(shipped.path(SHIPPED)), features=4, tokeniser=4)

    def propose(self, task: Task) -> Proposal:
        wanted, layout, networks = _wanted(task), _layout(task), shipped_networks()
        if not layout.attributes or not len(task.references):
            return _nothing(task, layout, wanted)
        with one_blas_thread:
            if task.statistics:
                statistics = Statistics.restored(task.statistics, layout)
                scoring = score_part(task, layout, networks, statistics)
            else:
                searched = search(task, layout, networks, settled=bool(task.learned))
                scoring = score_whole(task, searched, networks)
                table = searched.table
                statistics = Statistics(table.dataset, searched.survey, scoring.overview, table.source_names)
            correction, clusters = learning.clustered(task, scoring, networks)
        layout, counts = scoring.table.layout, statistics.survey.counts
        if task.learned:
            weights, prior = np.asarray(task.learned["match_weights"]), float(task.learned["prior"])
        else:
            weights, prior = systems.fit_fellegi_sunter(
                scoring.candidates.levels, counts, len(scoring.table), statistics.dataset.pool
            )
            _tell_of_sources(scoring)
        scorers = {
            PAIR_MODEL: lambda: sigmoid(scoring.odds),
            IDENTITY: lambda: systems.identity(scoring.candidates),
            DIFFERENCES: lambda: systems.differences(scoring.candidates, scoring.odds),
            FELLEGI_SUNTER: lambda: systems.fellegi_sunter(scoring.candidates.levels, weights, prior),
            TFIDF: lambda: systems.tfidf(scoring.candidates),
        }
        with progress.stage("Clustering by each system"):
            proposal = _proposal(scoring, {name: scorers[name]() for name in wanted}, clusters)
        return replace(
            proposal,
            learned={"layout": layout.plain(), "correction": correction, "match_weights": weights, "prior": prior},
            statistics=task.statistics or statistics.plain(),
            notes=pl.DataFrame({"caption": notes.captions(task.references, layout)}) if task.noted else None,
            kinds=layout.kinds,
            roles=layout.roles,
            attributes=layout.golden,
        )

    def search_keys(self, task: Task) -> tuple[Ints, Ints]:
        if (read := _read(task)) is None:
            return np.empty(0, np.int32), np.empty(0, np.uint64)
        return screening.search_keys(read[0])

    def in_dataset_columns(self, task: Task) -> pl.DataFrame:
        return other_columns.in_dataset_columns(task.references, _layout(task))

    def explain(self, task: Task) -> list[Clue]:
        if (read := _read(self._fitted(task))) is None:
            return []
        table, statistics = read
        scorer = pair_scorer(table, statistics.survey, shipped_networks())
        compared = scorer.comparer.compare(table.records, task.left[:1], task.right[:1])
        a, b = int(task.left[0]), int(task.right[0])
        pair = replace(task.references, keys=task.references.keys[[a, b]], fields=task.references.fields[[a, b]])
        return notes.clues(pair, table.layout, compared.levels[0], scorer.classifier.contributions(compared)[0])

    def relations(self, task: Task) -> list[Relation | None]:
        if (read := _read(self._fitted(task))) is None:
            return [None] * len(task.left)
        comparer, found = read[1].survey.comparer(read[0]), []
        for low in range(0, len(task.left), 4096):
            ends = task.left[low : low + 4096], task.right[low : low + 4096]
            found += notes.relations(comparer.compare(read[0].records, *ends), read[0].layout)
        return found

    def possible_relatives(self, task: Task) -> tuple[Ints, Ints]:
        if (read := _read(self._fitted(task))) is None:
            return task.left[:0], task.right[:0]
        return pair_ends(distinct(np.r_[read[0].candidates()[1], sharing_pairs(read[0])]))

    def closest(self, task: Task) -> Closest | None:
        return None if (read := _read(self._fitted(task))) is None else screening.closest(read[0], task)

    def _fitted(self, task: Task) -> Task:
        if task.statistics is not None:
            return task
        proposal = self.propose(task)
        return replace(task, learned=proposal.learned, statistics=proposal.statistics)


def _read(task: Task) -> tuple[Table, Statistics] | None:
    """Every reference as a row, as the dataset's own run read them."""
    layout = _layout(task)
    if not layout.attributes or not len(task.references) or not task.statistics:
        return None
    statistics = Statistics.restored(task.statistics, layout)
    return Table.read(task, layout, statistics.dataset, whole=True), statistics


def _wanted(task: Task) -> list[str]:
    named = task.settings.base_systems
    if unknown := set(named or ()) - {*SYSTEMS, Tables.name}:
        raise InputError(f"There is no base system {min(unknown)!r} for tables. Choose from {', '.join(SYSTEMS)}.")
    defaults = DEFAULT_SYSTEMS if not named or Tables.name in named else ()
    return [name for name in SYSTEMS if name in defaults or name in (named or ())]


def _layout(task: Task) -> Layout:
    if not task.learned:
        return infer_layout(task.references, task.settings)
    layout, held = Layout.restored(task.learned.get("layout", {})), set(task.references.evidence)
    absent = [attribute.columns[0] for attribute in layout.attributes if not held & set(attribute.columns)]
    if absent and not task.statistics:
        raise InputError(
            f"The model compares columns that the input lacks: {', '.join(absent)}. "
            "Give the input those columns, or train a model on it."
        )
    return layout


def _nothing(task: Task, layout: Layout, wanted: list[str]) -> Proposal:
    """No column holds evidence, so every reference is alone."""
    learned: Plain = task.learned or {"layout": layout.plain()}
    return Proposal(
        {name: np.arange(len(task.references)) for name in wanted},
        task.left,
        task.right,
        {name: np.zeros(len(task.left), np.float32) for name in wanted},
        calibrated=(PAIR_MODEL,) * (PAIR_MODEL in wanted),
        learned=learned,
        statistics=task.statistics or {},
        kinds=layout.kinds,
        roles=layout.roles,
    )


def _proposal(scoring: Scoring, scores: dict[str, Floats], primary: Ints) -> Proposal:
    """Each system's clusters, and the candidates worth storing, on the references and no longer on the table's rows."""
    table, graph, copies = scoring.table, scoring.graph, Copies.of(scoring.table)
    edges, clusters = (len(table), graph.left, graph.right), {}
    for name, score in scores.items():
        if name in LINKAGE:
            clusters[name] = by_linkage(*edges, score, LINKAGE[name], scoring.rules)
        else:
            clusters[name] = primary if name == PAIR_MODEL else by_probability(*edges, score, scoring.rules)
    first, codes = next(iter(scores)), scoring.candidates.codes
    kept = worth_keeping(graph, scores[first], clusters[first], table.dataset.size)
    kept[np.searchsorted(codes, scoring.required)] = True
    pairs = np.r_[np.flatnonzero(kept), np.searchsorted(codes, copies.codes)]
    return Proposal(
        {name: copies.clusters(found) for name, found in clusters.items()},
        np.r_[table.references[graph.left[kept]], copies.partners()],
        np.r_[table.references[graph.right[kept]], copies.references],
        {name: score[pairs] for name, score in scores.items()},
        calibrated=(PAIR_MODEL,) * (PAIR_MODEL in scores),
    )


def _tell_of_sources(scoring: Scoring) -> None:
    table = scoring.table
    untold = [at for at, told in enumerate(table.told_clean) if np.isnan(told)]
    if len(table.told_clean) < 2 or not untold:
        return
    clean = [table.source_names[at] for at in untold if scoring.overview.clean[at] > 0.5]
    others = [table.source_names[at] for at in untold if scoring.overview.clean[at] <= 0.5]
    found = [f"{_some(clean)}: few duplicates or none"] * bool(clean) + [
        f"{_some(others)}: may hold duplicates"
    ] * bool(others)
    progress.say(f"Sources: {'; '.join(found)}. --no-duplicates-in and --duplicates-in overrule this.")


def _some(names: list[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)
