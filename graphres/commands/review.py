"""Which pairs to ask about, and learning from the answers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from graphres.clustering.components import components
from graphres.clustering.correlation import correlate
from graphres.commands import decisions
from graphres.core import progress
from graphres.core.arrays import Ints, numbered
from graphres.core.constraints import Constraints
from graphres.core.records import Records
from graphres.stages import rules, storing
from graphres.stages.changes import Changes
from graphres.stages.editing import Editor
from graphres.store import dataset as datasets
from graphres.store import reading
from graphres.store.dataset import Dataset
from graphres.store.queries import opened

Answer = Literal["yes", "no", "skip", "undo", "stop"]


#: `review` learns after this many answers, on a dataset small enough that nobody waits long. On any, at its end.
ROUND, SMALL = 10, 100_000


#: The most doubtful entities that are looked at, with their neighbours, to choose questions from.
POOL = 1_000


#: An entity is cut into the pieces that are this sure of themselves, to ask whether those belong together.
SURE = 0.9


#: The chance that two pieces differ, if next to no candidates join them, however sure those few are.
THIN = 0.1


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


def review(
    ask: Callable[[Doubt], Answer],
    *,
    limit: int | None = None,
    by: str | None = None,
    dataset: str | None = None,
    uri: str | None = None,
) -> int:
    """Put the most useful pairs to `ask`, save each answer as a decision, and learn. Returns how many stand.

    The dataset is not locked while `ask` waits for a person.
    """
    answered: list[Doubt] = []
    skipped: set[tuple[str, str]] = set()
    queue: list[Doubt] = []
    unlearned = False
    with opened(uri) as server:
        graph = datasets.named(server, dataset)
        while limit is None or len(answered) < limit:
            if not queue:
                with datasets.held(graph) as stored:
                    if unlearned and stored.state.references <= SMALL:
                        unlearned = _learn(stored)
                with datasets.held(graph) as stored:
                    queue = doubts(stored, ROUND, skipped)
            if not queue or (answer := ask(queue[0])) == "stop":
                break
            with datasets.held(graph) as stored, progress.journal(quiet=True):
                if answer == "skip":
                    skipped.add((queue[0].left, queue.pop(0).right))
                elif answer != "undo":
                    decisions.decide(Editor(stored), queue[0].left, queue[0].right, answer == "yes", by, "review")
                    answered.append(queue.pop(0))
                    unlearned = True
                elif answered:
                    decisions.take_back(Editor(stored), answered[-1].left, answered[-1].right)
                    queue.insert(0, answered.pop())
                    unlearned = True
        if unlearned:
            with datasets.held(graph) as stored:
                _learn(stored)
    return len(answered)


def _learn(stored: datasets.Dataset) -> bool:
    progress.say("Learning from the answers...")
    with progress.journal(quiet=stored.state.references <= SMALL):
        changes = learn(stored)
    progress.say(f"Changed: {changes}.")
    return False


def doubts(dataset: Dataset, count: int, skipped: set[tuple[str, str]]) -> list[Doubt]:
    """The pairs whose answers would remove the most errors, at most one for each entity.

    An answer on two references settles the groups that they stand for: two entities, or two pieces of one. So it is
    worth the chance that the result is wrong about those groups, times the pairs between them.
    """
    graph = dataset.graph
    stored = reading.load(dataset, reading.surroundings(graph, graph.nodes("entities_doubtful", limit=POOL)))
    records, keys, entities = stored.records, stored.records.references.keys, numbered(stored.members["entity"])
    known = rules.total(rules.answers(records.labels, reading.as_labels(reading.decisions(graph), keys)))
    known += rules.total(rules.hard_rules(records.references, dataset.state.settings))
    edges = pl.DataFrame({"a": records.outputs.left, "b": records.outputs.right, "p": stored.probability})
    questions = pl.concat([_merges(edges, entities), _splits(edges, entities, known)])
    chosen: list[Doubt] = []
    busy: set[int] = set()
    for a, b, p, worth in questions.sort("worth", "a", "b", descending=[True, False, False]).iter_rows():
        ends = {entities[a], entities[b]}
        if len(chosen) == count:
            break
        if ends & busy or (keys[a], keys[b]) in skipped:
            continue
        both = known.renumbered(np.where(np.isin(entities, list(ends)), 0, -1))
        if len(ends) == 1 or not rules.clashes(np.zeros(1, int), both):
            chosen.append(Doubt(keys[a], keys[b], _side_by_side(records, a, b), p, len(ends) == 1, worth))
            busy |= ends
    return chosen


def learn(dataset: Dataset) -> Changes | None:
    """Fit the built-in systems and the ensemble again, with the decisions as labels. A model from a file stays."""
    origin = storing.Origin(dataset.state.inputs, dataset.state.nodes, "review")
    return storing.store(dataset.graph, dataset, storing.stored_request(dataset, propose=True), origin).changes


def _merges(edges: pl.DataFrame, entities: Ints) -> pl.DataFrame:
    """Only the references that have a candidate across count: one stray between two large entities says little."""
    return _between(edges, entities).select("a", "b", "p", worth=pl.col("p") * pl.col("touching"))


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
    return cuts.select("a", "b", "p", worth=(1 - pl.col("p") + THIN * thinness) * pl.col("pairs"))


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


def _side_by_side(records: Records, a: int, b: int) -> list[tuple[str, str, str]]:
    columns = [*records.references.fields, *records.notes.drop("caption")]
    texts = [column.list.join("; ") if column.dtype == pl.List else column for column in columns]
    return [(column.name, column[a] or "", column[b] or "") for column in texts if column[a] or column[b]]
