"""A dataset's own node, and its generations.

A result that is written in many transactions goes into a new generation: nodes with labels of their own, which the
Dataset node points to only once they are complete. A smaller change is one transaction in the current generation.
Either way, `commit` is the single moment at which one result replaces another.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from neo4j.exceptions import Neo4jError

from graphres.core import plain, workers
from graphres.core.arrays import Plain
from graphres.core.errors import InputError, NotFound
from graphres.core.model import Model
from graphres.core.progress import stage
from graphres.store import index, lock
from graphres.store.queries import Graph, opened
from graphres.store.state import FORMAT, State, check_format

__all__ = ["FORMAT", "Dataset", "State", "check_format"]

#: A generation of more nodes than this is deleted by several transactions at once, and by at most so many.
ONE_SWEEPER, SWEEPERS = 50_000, 4

#: Inside `one_command`: for each dataset, the number of the first run that was committed.
_first_runs: ContextVar[dict[str | None, int]] = ContextVar("first_runs")


@dataclass(frozen=True)
class Dataset:
    """A stored dataset, while its lock is held or inside `snapshot.read`."""

    graph: Graph
    state: State

    def model(self) -> tuple[Model, dict[str, Plain]]:
        """The model, and each system's statistics."""
        stored = self.graph.one("model_read")
        return Model.loads(stored["model"], f"The model of {self.graph.dataset}"), plain.loads(stored["statistics"])

    def runs(self) -> list[dict[str, Any]]:
        return [row["run"] for row in self.graph.rows("runs_read")]


def listing(graph: Graph) -> list[dict[str, Any]]:
    return [row["dataset"] for row in graph.rows("datasets_read")]


def stored(graph: Graph) -> Dataset | None:
    for found in listing(graph):
        check_format(found["format"], f"The dataset {graph.dataset}")
        return Dataset(replace(graph, generation=found["generation"]), State.loads(found["state"]))
    return None


def checked_name(name: str) -> str:
    if not name.strip() or len(name) > 200 or not name.isprintable():
        raise InputError(f"{name[:200]!r} cannot name a dataset. Give --dataset up to 200 printable characters.")
    return name


def named(server: Graph, name: str | None) -> Graph:
    """The dataset of that name, or the only one."""
    names = [found["graphres"] for found in listing(server)]
    if name in names or (name is None and len(names) == 1):
        return replace(server, dataset=name or names[0])
    known = f"There are: {', '.join(names)}." if names else "None is stored yet: `graphres resolve` makes one."
    if name is not None:
        raise NotFound(f"There is no dataset {name}. {known}")
    raise InputError(f"Name a dataset with --dataset. {known}" if names else f"There is no dataset. {known}")


@contextmanager
def existing(name: str | None, uri: str | None) -> Iterator[Dataset]:
    with opened(uri) as server, held(named(server, name)) as dataset:
        yield dataset


@contextmanager
def held(graph: Graph) -> Iterator[Dataset]:
    with locked(graph):
        yield current(graph)


def current(graph: Graph) -> Dataset:
    dataset = stored(graph)
    if dataset is None:
        raise NotFound(f"Another command has dropped the dataset {graph.dataset}.")
    return dataset


@contextmanager
def locked(graph: Graph) -> Iterator[None]:
    """Take turns with every other command that changes this dataset, on any machine."""
    with lock.taken(graph):
        try:
            yield
        except InputError:
            sweep(graph)
            lock.remove_if_unused(graph)
            raise
        lock.remove_if_unused(graph)


@contextmanager
def one_command() -> Iterator[None]:
    """The runs that are committed inside are steps of one command, and their changes are exported together."""
    token = _first_runs.set({})
    try:
        yield
    finally:
        _first_runs.reset(token)


def new_generation(graph: Graph) -> Graph:
    graph = replace(graph, generation=secrets.token_hex(4))
    graph.rows("generation_begin", token=graph.generation)
    graph.turn.generations.add(graph.generation)
    return graph


def commit(
    graph: Graph,
    state: State,
    run: dict[str, Any],
    retired: list[tuple[str, list[str]]],
    model: tuple[Model, dict[str, Plain]] | None = None,
) -> None:
    """Make this state the current one. `graph` must be in a transaction."""
    first = _first_runs.get({}).setdefault(graph.dataset, state.run)
    state = replace(state, earlier_steps=state.run - first)
    properties = {
        "format": FORMAT,
        "name": graph.dataset,
        "generation": graph.generation,
        "state": state.dumps(),
        "references": state.references,
        "entities": state.entities,
        "systems": state.layout.systems,
        "scorers": state.layout.scorers,
    }
    lock.fence(graph)
    graph.rows("dataset_commit", properties=properties, run=run | {"number": state.run}, retired=retired)
    if model is not None:
        graph.rows("model_write", model=model[0].dumps(), statistics=plain.dumps(model[1]))


def delete(graph: Graph) -> None:
    """Delete the dataset in one transaction, and then sweep its nodes."""
    with graph.transaction() as deleting:
        lock.fence(deleting)
        deleting.rows("dataset_delete")
    sweep(graph)


def sweep(graph: Graph) -> None:
    """Delete the generations that were replaced, or never completed."""
    if not graph.rows("generations_stale"):
        return
    with graph.transaction() as condemning:
        condemning.rows("generations_lock")
        graph.turn.confirm()
        tokens = [row["token"] for row in condemning.rows("generations_stale")]
        condemning.rows("generations_condemn", tokens=tokens)
    for token in tokens:
        stale = replace(graph, generation=token)
        with stage("Clearing away an earlier result"):
            stale.rows("index_drop")
            _delete_nodes(stale)
            index.keep_only(token, [])
            stale.rows("generation_end", token=token)
            graph.turn.generations.discard(token)


def _delete_nodes(stale: Graph) -> None:
    """Nodes that were written together have ids close together, so ranges of ids seldom share a relationship."""
    count, low, high = stale.one("generation_span")
    if count > ONE_SWEEPER:

        def delete(bounds: tuple[int, int]) -> None:
            with suppress(Neo4jError):  # such as a deadlock that kept coming back. The last pass takes what is left.
                stale.rows("generation_sweep", low=bounds[0], high=bounds[1])

        cuts = np.linspace(low, high + 1, min(workers.CORES, SWEEPERS) + 1).astype(int).tolist()
        list(workers.threaded(delete, pairwise(cuts)))
    if count:
        stale.rows("generation_sweep", low=low, high=high + 1)
