"""A dataset's own node, its lock, and its generations.

A result that is written in many transactions goes into a new generation: nodes with labels of their own, which the
Dataset node points to only once they are complete. A smaller change is one transaction in the current generation.
Either way, `commit` is the single moment at which one result replaces another.
"""

import json
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import neo4j

from graphres.core import plain
from graphres.core.arrays import Plain
from graphres.core.errors import InputError
from graphres.core.model import Model
from graphres.core.progress import say, stage
from graphres.core.settings import Settings
from graphres.store import index
from graphres.store.layout import Layout
from graphres.store.queries import Graph, opened

FORMAT = 1


@dataclass(frozen=True)
class State:
    """All that is stored of a dataset besides its nodes and its model."""

    settings: Settings
    layout: Layout
    #: The paths, or the query, that it was loaded from.
    inputs: list[str]
    #: The number of the last run, from 0.
    run: int
    references: int
    entities: int
    next_row: int
    #: Left key, right key and verdict.
    labelled_pairs: list[list[Any]]
    #: For each built-in or Python system, the names of the clusters and scores that it gave.
    owners: dict[str, list[str]]
    kinds: dict[str, str]
    #: Whether the model came from a file.
    pretrained: bool
    #: How to find the user's nodes again, if the references came from a query.
    nodes: dict[str, Any] | None = None
    #: The files that `add` took documents from.
    later_inputs: list[str] = field(default_factory=list)
    #: The files of the search index, which lies beside the graph and is rebuilt if they are missing.
    segments: list[str] = field(default_factory=list)

    def dumps(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def loads(cls, text: str) -> "State":
        stored = json.loads(text)
        settings: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in stored["settings"].items()
        }
        return cls(**stored | {"settings": Settings(**settings), "layout": Layout(**stored["layout"])})


@dataclass(frozen=True)
class Dataset:
    """A stored dataset, while its lock is held."""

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


def check_format(version: int, what: str) -> None:
    if version > FORMAT:
        raise InputError(f"{what} has format {version}, and this graphres reads up to {FORMAT}. Upgrade graphres.")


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
        raise InputError(f"There is no dataset {name}. {known}")
    raise InputError(f"Name a dataset with --dataset. {known}" if names else f"There is no dataset. {known}")


@contextmanager
def existing(name: str | None, uri: str | None) -> Iterator[Dataset]:
    with opened(uri) as server, held(named(server, name)) as dataset:
        yield dataset


@contextmanager
def held(graph: Graph) -> Iterator[Dataset]:
    with locked(graph):
        dataset = stored(graph)
        if dataset is None:
            raise InputError(f"Another command has dropped the dataset {graph.dataset}.")
        yield dataset


@contextmanager
def locked(graph: Graph) -> Iterator[None]:
    """Take turns with every other command on this dataset, on any machine."""
    notice = threading.Timer(3, say, [f"Waiting for another command on the dataset {graph.dataset} to finish..."])
    notice.daemon = True
    notice.start()
    try:
        while True:
            with graph.transaction(keep=False) as holder:
                if _take(holder):
                    notice.cancel()
                    try:
                        yield
                    except InputError:
                        sweep(graph)
                        _release(holder)
                        raise
                    return _release(holder)
            with suppress(neo4j.exceptions.TransientError):  # two first commands made it at once
                graph.rows("lock_schema")
            graph.rows("lock_create")
    finally:
        notice.cancel()


def _release(holder: Graph) -> None:
    if holder.one("lock_release")["deleted"]:
        holder.commit()


def _take(holder: Graph) -> bool:
    try:
        return bool(holder.rows("lock_take"))
    except neo4j.exceptions.ClientError as error:
        if error.code != "Neo.ClientError.Statement.EntityNotFound":  # the command before this one dropped the dataset
            raise
        return False


def new_generation(graph: Graph) -> Graph:
    graph = replace(graph, generation=secrets.token_hex(4))
    graph.rows("generation_begin", token=graph.generation)
    return graph


def commit(
    graph: Graph,
    state: State,
    run: dict[str, Any],
    retired: list[tuple[str, list[str]]],
    model: tuple[Model, dict[str, Plain]] | None = None,
) -> None:
    """Make this state the current one. `graph` must be in a transaction."""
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
    graph.rows("dataset_commit", properties=properties, run=run | {"number": state.run}, retired=retired)
    if model is not None:
        graph.rows("model_write", model=model[0].dumps(), statistics=plain.dumps(model[1]))


def sweep(graph: Graph) -> None:
    """Delete the generations that were replaced, or never completed."""
    for row in graph.rows("generations_stale"):
        stale = replace(graph, generation=row["token"])
        with stage("Clearing away an earlier result"):
            stale.rows("index_drop")
            stale.rows("generation_sweep")
            index.keep_only(stale.generation, [])
            stale.rows("generation_end", token=stale.generation)
