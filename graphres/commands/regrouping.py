"""Taking a reference out of its entity, and joining two entities, as the decisions on pairs that bring it about.

One decision is often not enough: other references may follow the one that was parted, or stay behind.
"""

from collections.abc import Callable

import polars as pl

from graphres.commands import decisions
from graphres.commands.entity import entity_of
from graphres.core.errors import InputError
from graphres.stages.editing import Editor
from graphres.store import reading, snapshot
from graphres.store.dataset import Dataset

Pair = tuple[str, str]

MOST_DECISIONS = 100


def take_out(key: str, *, by: str | None, note: str | None, dataset: str | None, uri: str | None) -> list[Pair]:
    """Part a reference from all the others of its entity. Returns the pairs that were decided."""
    mates = [other for other in snapshot.read(dataset, uri, lambda stored: _members(stored, key)) if other != key]
    if not mates:
        raise InputError(f"{key} is an entity of its own already.")

    def next_pair(stored: Dataset) -> Pair | None:
        now = set(_members(stored, key))
        return next(((key, mate) for mate in mates if mate in now), None)

    return _decide_until(next_pair, decisions.different, by, note, dataset, uri)


def join(a: str, b: str, *, by: str | None, note: str | None, dataset: str | None, uri: str | None) -> list[Pair]:
    """Make two entities, each given by its id or a reference's, one. Returns the pairs that were decided."""
    first, second = snapshot.read(dataset, uri, lambda stored: (_members(stored, a), _members(stored, b)))
    if first == second:
        raise InputError(f"{a} and {b} are one entity already.")

    def next_pair(stored: Dataset) -> Pair | None:
        now = set(_members(stored, first[0]))
        return next(((first[0], other) for other in [*second, *first] if other not in now), None)

    return _decide_until(next_pair, decisions.same, by, note, dataset, uri)


def _members(stored: Dataset, key: str) -> list[str]:
    """The ids in the entity, the most certain first."""
    graph = stored.graph
    nodes = graph.nodes("references_find", ids=[key])
    if len(nodes):
        nodes = reading.whole_entities(graph, nodes)
    else:
        nodes = graph.nodes("references_of_entity", id=entity_of(Editor(stored), key))
    nodes, ids = reading.properties(graph, nodes, pl.Schema({"id": pl.String()}))
    ranked = ids.with_columns(reading.memberships(graph, nodes)["confidence"])
    return ranked.sort("confidence", "id", descending=[True, False])["id"].to_list()


def _decide_until(
    next_pair: Callable[[Dataset], Pair | None],
    decide: Callable[..., object],
    by: str | None,
    note: str | None,
    dataset: str | None,
    uri: str | None,
) -> list[Pair]:
    made: list[Pair] = []
    try:
        while pair := snapshot.read(dataset, uri, next_pair):
            if len(made) == MOST_DECISIONS:
                raise InputError(f"This would take more than {MOST_DECISIONS} decisions. Nothing was changed.")
            decide(*pair, by=by, note=note, dataset=dataset, uri=uri)
            made.append(pair)
    except InputError:
        for pair in reversed(made):
            decisions.undo(*pair, dataset=dataset, uri=uri)
        raise
    return made
