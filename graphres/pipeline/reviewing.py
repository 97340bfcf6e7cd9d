"""Which pairs to ask about, and learning from the answers."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from graphres.arrays import numbered
from graphres.clustering.components import components
from graphres.clustering.correlation import correlate
from graphres.graph import reading
from graphres.graph.dataset import Dataset
from graphres.pipeline import rules, storing
from graphres.pipeline.changes import Changes
from graphres.records import Records

#: The most doubtful candidates that are looked at to choose questions from.
POOL = 3_000
#: An entity is cut into the pieces that are this sure of themselves, to ask whether those belong together.
SURE = 0.9


@dataclass(frozen=True)
class Doubt:
    left: str
    right: str
    #: Each field, and its value in the one and in the other.
    fields: list[tuple[str, str, str]]
    probability: float
    together: bool
    #: The number of wrong pairs that an answer is expected to put right.
    worth: float


def doubts(dataset: Dataset, count: int, skipped: set[tuple[str, str]]) -> list[Doubt]:
    """The pairs whose answers would remove the most errors, at most one for each entity.

    An answer on two references settles the groups that they stand for: two entities, or two pieces of one. So it is
    worth the chance that the result is wrong about those groups, times the pairs between them.
    """
    graph = dataset.graph
    pool = graph.nodes("candidates_doubtful", limit=POOL + len(skipped))
    stored = reading.load(dataset, reading.whole_entities(graph, pool))
    records, probability = stored.records, stored.probability
    keys, left, right = records.references.keys, records.opinions.left, records.opinions.right
    entities = numbered(stored.members["entity"])
    known = rules.total(rules.answers(records.labels, reading.as_labels(reading.decisions(graph), keys)))
    known += rules.total(rules.hard_rules(records.references, dataset.state.settings))
    inside = entities[left] == entities[right]
    pieces = correlate(len(keys), left[inside], right[inside], probability[inside] - SURE, constraints=known)
    linked = components(len(keys), known.left, known.right)
    groups = [np.where(inside, pieces[end], entities[end]) for end in (left, right)]
    sizes = [
        np.where(inside, np.bincount(pieces)[pieces[end]], np.bincount(entities)[entities[end]])
        for end in (left, right)
    ]
    confidence = stored.members["confidence"].to_numpy()
    edges = pl.DataFrame(
        {
            "a": left,
            "b": right,
            "inside": inside,
            "low": np.minimum(*groups),
            "high": np.maximum(*groups),
            "pairs": sizes[0] * sizes[1],
            "p": probability,
            "typical": confidence[left] * confidence[right],
            "skipped": [pair in skipped for pair in zip(keys[left], keys[right], strict=True)],
        },
        schema_overrides={"skipped": pl.Boolean},
    ).filter(pl.col("low") != pl.col("high"), pl.Series(linked[left] != linked[right]))
    wrong = pl.when("inside").then(1 - pl.col("p")).otherwise("p")
    questions = (
        edges.sort("typical", "a", "b", descending=[True, False, False])
        .group_by("inside", "low", "high")
        .agg(pl.first("a", "b", "p"), pl.any("skipped"), worth=wrong.mean() * pl.first("pairs"))
        .filter(~pl.col("skipped"), pl.col("worth") > 0)
        .sort("worth", "a", "b", descending=[True, False, False])
    )
    chosen: list[Doubt] = []
    busy: set[int] = set()
    for a, b, p, together, worth in questions.select("a", "b", "p", "inside", "worth").iter_rows():
        ends = {entities[a], entities[b]}
        if len(chosen) == count:
            break
        both = known.renumbered(np.where(np.isin(entities, list(ends)), 0, -1))
        if not ends & busy and (together or not rules.clashes(np.zeros(1, int), both)):
            chosen.append(Doubt(keys[a], keys[b], _side_by_side(records, a, b), p, together, worth))
            busy |= ends
    return chosen


def learn(dataset: Dataset) -> Changes | None:
    """Fit the built-in systems and the ensemble again, with the decisions as labels. A model from a file stays."""
    origin = storing.Origin(dataset.state.inputs, dataset.state.nodes, "review")
    return storing.store(dataset.graph, dataset, storing.stored_request(dataset, propose=True), origin).changes


def _side_by_side(records: Records, a: int, b: int) -> list[tuple[str, str, str]]:
    columns = [*records.references.fields, *records.notes.drop("caption")]
    texts = [column.list.join("; ") if column.dtype == pl.List else column for column in columns]
    return [(column.name, column[a] or "", column[b] or "") for column in texts if column[a] or column[b]]
