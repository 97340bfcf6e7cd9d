"""The pairs that are most worth a person's answer: likely wrong merges, and likely misses."""

from collections.abc import Container
from dataclasses import dataclass

import numpy as np
import polars as pl

from graphres.clustering.components import components
from graphres.clustering.correlation import correlate
from graphres.core.arrays import Ints, numbered
from graphres.core.constraints import Constraints
from graphres.core.records import Records
from graphres.inputs import writers
from graphres.stages import rules
from graphres.store import reading, snapshot
from graphres.store.dataset import Dataset

#: At least so many of the most doubtful entities are looked at, with their neighbours, to choose questions from.
POOL = 1_000
#: An entity is cut into the pieces that are this sure of themselves, to ask whether those belong together.
SURE = 0.9
#: The chance that two pieces differ, if next to no candidates join them, however sure those few are.
THIN = 0.1
#: A pair is in doubt if the result is wrong about it with at least this chance.
DOUBTFUL = 0.02
#: The rows of `export --doubts`.
MOST_EXPORTED = 10_000


@dataclass(frozen=True)
class Doubt:
    left: str
    right: str
    #: Each field, and its value in the one and in the other.
    fields: list[tuple[str, str, str]]
    #: The mean over the candidates between the groups that the two stand for.
    probability: float
    together: bool
    #: The number of wrong pairs that an answer is expected to put right.
    worth: float


def export_doubts(
    output: writers.Output | None = None, *, dataset: str | None = None, uri: str | None = None
) -> pl.DataFrame:
    """A row for each pair in doubt, with both records and an empty `answer` for `review_answers`."""

    def find(stored: Dataset) -> tuple[list[Doubt], list[str]]:
        writers.check_outputs(output, inputs=[*stored.state.inputs, *stored.state.later_inputs])
        layout = stored.state.layout
        return doubts(stored, MOST_EXPORTED, least=DOUBTFUL), [*layout.fields, *layout.notes]

    found, columns = snapshot.read(dataset, uri, find)
    own = dict.fromkeys(("left", "right", "answer", "note", "now"), pl.String) | {"probability": pl.Float64}
    rows = [(d.left, d.right, None, None, "together" if d.together else "apart", d.probability) for d in found]
    table, records = pl.DataFrame(rows, own, orient="row"), [{name: both for name, *both in d.fields} for d in found]
    for name in (name for name in columns if any(name in record for record in records)):
        for end, side in enumerate(("left", "right")):
            values = [record.get(name, [None, None])[end] or None for record in records]
            table = table.with_columns(pl.Series(f"{name} ({side})", values, pl.String))
    if output is not None:
        writers.write_table(table, output)
    return table


def doubts(dataset: Dataset, count: int, skipped: Container[tuple[str, str]] = (), least: float = 0) -> list[Doubt]:
    """The pairs whose answers would remove the most errors, at most one for each entity.

    An answer on two references settles the groups that they stand for: two entities, or two pieces of one. So it is
    worth the chance that the result is wrong about those groups, times the pairs between them.
    """
    graph = dataset.graph
    stored = reading.load(
        dataset, reading.surroundings(graph, graph.nodes("entities_doubtful", limit=max(POOL, count)))
    )
    records, keys, entities = stored.records, stored.records.references.keys, numbered(stored.members["entity"])
    known = rules.total(rules.answers(records.labels, reading.as_labels(reading.decisions(graph), keys)))
    known += rules.total(rules.hard_rules(records.references, dataset.state.settings))
    edges = pl.DataFrame({"a": records.outputs.left, "b": records.outputs.right, "p": stored.probability})
    questions = pl.concat([_merges(edges, entities), _splits(edges, entities, known)]).filter(pl.col("chance") >= least)
    chosen: list[Doubt] = []
    busy: set[int] = set()
    for a, b, p, worth in questions.drop("chance").sort("worth", "a", "b", descending=[True, False, False]).iter_rows():
        ends = {entities[a], entities[b]}
        if len(chosen) == count:
            break
        if ends & busy or (keys[a], keys[b]) in skipped:
            continue
        both = known.renumbered(np.where(np.isin(entities, list(ends)), 0, -1))
        if len(ends) == 1 or not rules.clashes(np.zeros(1, int), both):
            chosen.append(Doubt(keys[a], keys[b], side_by_side(records, a, b), p, len(ends) == 1, worth))
            busy |= ends
    return chosen


def _merges(edges: pl.DataFrame, entities: Ints) -> pl.DataFrame:
    """Only the references that have a candidate across count: one stray between two large entities says little."""
    return _between(edges, entities).select("a", "b", "p", chance="p", worth=pl.col("p") * pl.col("touching"))


def _splits(edges: pl.DataFrame, entities: Ints, known: Constraints) -> pl.DataFrame:
    """Entities are cut where their candidates are doubtful, or far thinner than in the rest of the entity."""
    edges = edges.filter(entities[edges["a"]] == entities[edges["b"]])
    left, right, probability = (column.to_numpy() for column in edges)
    strength, sizes = (probability - SURE) / (1 - SURE), np.bincount(entities)
    total = np.bincount(entities[left], strength.clip(0.01), len(sizes))
    density = (total / np.maximum(sizes * (sizes - 1) / 2, 1))[entities]
    pieces = correlate(len(entities), left, right, strength / density[left], repulsion=0.5)
    cuts = _between(edges, components(len(pieces), pieces[known.left], pieces[known.right])[pieces])
    thinness = (1 - pl.col("edges") / pl.col("pairs") / pl.Series(density[cuts["a"]])).clip(0)
    chance = 1 - pl.col("p") + THIN * thinness
    return cuts.select("a", "b", "p", chance=chance, worth=chance * pl.col("pairs"))


def _between(edges: pl.DataFrame, groups: Ints) -> pl.DataFrame:
    """A row for each two groups that candidates join. `a` and `b` are their best-connected references.

    A candidate's own ends would be a poor question: they are often the very references that are in the wrong group.
    """
    left, right, probability = (column.to_numpy() for column in edges)
    across, sizes = groups[left] != groups[right], np.bincount(groups)
    degree = sum(np.bincount(end, probability * ~across, len(groups)) for end in (left, right))
    crossings = np.bincount(np.r_[left[across], right[across]], minlength=len(groups))
    order = np.lexsort((crossings, -np.round(degree, 3), groups))
    central = order[np.searchsorted(groups[order], groups)]
    low, high = np.where(central[left] < central[right], [left, right], [right, left])
    table = {"a": central[low], "b": central[high], "low": low, "high": high, "p": probability.astype(float)}
    return (
        pl.DataFrame(table | {"pairs": sizes[groups[low]] * sizes[groups[high]]})
        .filter(across)
        .group_by("a", "b")
        .agg(
            pl.mean("p").round(4),
            pl.first("pairs"),
            edges=pl.len(),
            touching=pl.n_unique("low").cast(pl.Int64) * pl.n_unique("high"),
        )
    )


def side_by_side(records: Records, a: int, b: int) -> list[tuple[str, str, str]]:
    columns = [*records.references.fields, *records.notes.drop("caption")]
    texts = [column.list.join("; ") if column.dtype == pl.List else column for column in columns]
    return [(column.name, column[a] or "", column[b] or "") for column in texts if column[a] or column[b]]
