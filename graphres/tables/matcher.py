"""The base systems for tables: Fellegi-Sunter, TF-IDF, and a pair model that weighs them in context."""

from functools import partial

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from graphres.core import progress
from graphres.core.arrays import Bools, Floats, Ints, Plain, distinct, pair_codes, pair_ends
from graphres.core.constraints import Constraints
from graphres.core.errors import InputError
from graphres.core.protocol import Clue, Proposal, Task
from graphres.tables.clusters import by_linkage, by_probability, worth_keeping
from graphres.tables.comparison import LEVELS
from graphres.tables.context import Graph, chance
from graphres.tables.details import row_details
from graphres.tables.field_weights import weigh_fields
from graphres.tables.judge import Hearing, tfidf
from graphres.tables.kinds import KINDS
from graphres.tables.layout import Layout, infer_layout
from graphres.tables.learning import apply_lesson, teach
from graphres.tables.notes import caption_fields, captions, clues
from graphres.tables.table import Table

PAIR_MODEL, FELLEGI_SUNTER, TFIDF = SYSTEMS = ("pair_model", "fellegi_sunter", "tfidf")
TFIDF_THRESHOLDS = {"tfidf": 0.5, "tfidf_loose": 0.3}


class Tables:
    name = "tables"

    def propose(self, task: Task) -> Proposal:
        wanted, layout = _wanted(task), _layout(task)
        if not layout.fields or not len(task.references):
            return _nothing(task, layout)
        hearing = open_hearing(task, *search(task, layout))
        with progress.stage("Weighing the evidence"), threadpool_limits(1, "blas"):  # chunks already fill the cores
            hearing.hear()
            lesson = _lesson(task, hearing)
        table, layout, graph = hearing.table, hearing.table.layout, hearing.graph
        scores = {
            PAIR_MODEL: chance(hearing.odds),
            FELLEGI_SUNTER: chance(weigh_fields(hearing.comparisons.fields, hearing.weights[-1], table.pool)[:, 0]),
            TFIDF: tfidf(hearing.comparisons),
        }
        caption = task.learned["caption"] if task.learned else caption_fields(task.references, layout)
        learned = {"layout": layout.plain(), "weights": hearing.weights, "lesson": lesson, "caption": caption}
        statistics = {**table.statistics(), "summaries": hearing.summaries}
        scores, required, size = {name: scores[name] for name in wanted}, hearing.required, table.size
        del hearing, table
        with progress.stage("Clustering by each system"):
            clusters = _clusters(graph, scores, task.rules)
            kept = required | worth_keeping(graph, scores[wanted[0]], clusters[wanted[0]], size)
        return Proposal(
            clusters,
            graph.left[kept],
            graph.right[kept],
            {name: score[kept] for name, score in scores.items()},
            calibrated=(PAIR_MODEL,) if PAIR_MODEL in wanted else (),
            learned=learned,
            statistics=statistics,
            notes=pl.DataFrame({"caption": captions(task.references, layout, caption)}),
            kinds=layout.kinds,
        )

    def search_keys(self, task: Task) -> tuple[Ints, Ints]:
        layout = _layout(task)
        if not layout.fields or not len(task.references):
            return np.empty(0, np.int32), np.empty(0, np.uint64)
        keys = Table.read(task.references, task.settings, layout, task.statistics).search_keys()
        held = keys != 0
        return np.repeat(np.arange(len(keys), dtype=np.int32), held.sum(axis=1)), keys[held].astype(np.uint64)

    def explain(self, task: Task) -> list[Clue]:
        learned = task.learned or self.propose(task).learned
        layout = Layout.restored(learned["layout"], task.references)
        if not layout.fields:
            return []
        table = Table.read(task.references, task.settings, layout, task.statistics)
        fields = table.comparer.compare(table.records, task.left[:1], task.right[:1]).fields[0]
        return clues(task.references, layout, int(task.left[0]), int(task.right[0]), fields, learned["weights"][-1])


def search(task: Task, layout: Layout) -> tuple[Table, Ints]:
    """The table and its candidates, without the columns that prove to be no evidence."""
    with progress.stage("Reading the columns"):
        table = Table.read(task.references, task.settings, layout, task.statistics)
    with progress.stage("Finding candidates") as stage:
        codes = table.candidates()
        idle = set() if task.learned else set(row_details(table, codes)) - set(task.settings.columns)
        stage.summary = f"{len(codes):,} pairs"
    return search(task, layout.without(idle)) if idle else (table, codes)


def open_hearing(task: Task, table: Table, codes: Ints) -> Hearing:
    """Compare the candidates that the rules allow, and the pairs that are asked for or labelled."""
    asked = pair_codes(np.r_[task.left, task.labels.left], np.r_[task.right, task.labels.right])
    allowed = partial(_allowed, task.rules, table.blocks)
    codes = codes[allowed(*pair_ends(codes))]
    codes = distinct(np.r_[codes, asked]) if len(asked) else codes
    left, right = pair_ends(codes)
    with progress.stage("Comparing", len(codes)) as stage:
        comparisons = table.comparer.compare(table.records, left, right, stage)
    required = np.zeros(len(codes), bool)
    required[np.searchsorted(codes, asked)] = True
    weights, summaries = (task.learned or {}).get("weights", []), (task.statistics or {}).get("summaries", [])
    graph = Graph.of(left, right, table.apart)
    return Hearing(table, graph, comparisons, required, allowed, list(weights), list(summaries))


def _lesson(task: Task, hearing: Hearing) -> Plain:
    """Apply what labels taught before, or learn from the labels now."""
    if not task.learned:
        return teach(hearing, task.labels) if task.labels else {}
    if lesson := task.learned["lesson"]:
        hearing.look_around()
        apply_lesson(hearing, lesson)
    return lesson


def _wanted(task: Task) -> list[str]:
    named = task.settings.base_systems
    if unknown := set(named or ()) - {*SYSTEMS, Tables.name}:
        raise InputError(f"There is no base system {min(unknown)!r} for tables. Choose from {', '.join(SYSTEMS)}.")
    return [name for name in SYSTEMS if not named or name in named or Tables.name in named]


def _layout(task: Task) -> Layout:
    if not task.learned:
        return infer_layout(task.references, task.settings.columns)
    layout = Layout.restored(task.learned["layout"], task.references)
    shapes = {np.shape(weights[name]) for weights in task.learned.get("weights", []) for name in ("m", "u", "pair")}
    if shapes - {(len(layout.fields), LEVELS)} or any(field.kind not in KINDS for field in layout.fields):
        raise InputError("The model's weights do not fit its columns. Train it again.")
    return layout


def _nothing(task: Task, layout: Layout) -> Proposal:
    """No column holds evidence, so every reference is alone."""
    return Proposal(
        {PAIR_MODEL: np.arange(len(task.references))},
        task.left,
        task.right,
        {PAIR_MODEL: np.zeros(len(task.left), np.float32)},
        calibrated=(PAIR_MODEL,),
        learned={"layout": layout.plain()},
        kinds=layout.kinds,
    )


def _allowed(rules: Constraints, blocks: Ints, left: Ints, right: Ints) -> Bools:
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


def _clusters(graph: Graph, scores: dict[str, Floats], rules: Constraints) -> dict[str, Ints]:
    clusters = {name: by_probability(graph, score, rules) for name, score in scores.items() if name != TFIDF}
    if TFIDF in scores:
        clusters |= {name: by_linkage(graph, scores[TFIDF], low, rules) for name, low in TFIDF_THRESHOLDS.items()}
    return clusters
