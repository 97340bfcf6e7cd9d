"""Runs the files in `cypher/`. Everything that a user wrote travels as a parameter, never as query text."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from typing import Any

import neo4j
import numpy as np

from graphres.core.arrays import Ints
from graphres.core.errors import GraphresError
from graphres.store.connection import Address, connect, locate
from graphres.store.server import control

#: Rows in one statement.
CHUNK = 25_000


class TooLarge(Exception):
    """A transaction has made more changes than it was allowed."""


@cache
def query_text(name: str, generation: str = "") -> str:
    """A generation's nodes have labels of their own, and a label cannot be a parameter where it must use an index."""
    if not re.fullmatch(r"[0-9a-f]*", generation):
        raise GraphresError("The dataset's generation is damaged. Drop the dataset and resolve it again.")
    return (files("graphres") / "cypher" / f"{name}.cypher").read_text("utf-8").replace("GENERATION", generation)


def chunks(size: int) -> list[slice]:
    return [slice(start, start + CHUNK) for start in range(0, size, CHUNK)]


@dataclass
class _Transaction:
    handle: neo4j.Transaction
    allowance: float
    turn: threading.Lock = field(default_factory=threading.Lock)


@dataclass(frozen=True)
class Graph:
    """One generation of one dataset. Each statement commits alone, except inside `transaction`."""

    address: Address
    driver: neo4j.Driver
    dataset: str | None = None
    generation: str = ""
    _open: _Transaction | None = None

    def rows(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        text = query_text(query, self.generation)
        values = {
            name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in parameters.items()
        }
        values["dataset"] = self.dataset
        if self._open is None:
            with self.driver.session(database=self.address.database) as session:
                return _drained(session.run(text, values))[0]
        with self._open.turn:
            rows, counters = _drained(self._open.handle.run(text, values))
            self._open.allowance -= counters.properties_set + counters.relationships_deleted + counters.nodes_deleted
        if self._open.allowance < 0:
            raise TooLarge
        return rows

    def one(self, query: str, /, **parameters: Any) -> neo4j.Record:
        return self.rows(query, **parameters)[0]

    def nodes(self, query: str, /, **parameters: Any) -> Ints:
        """The node ids that a query collects. They hold only while the dataset's lock is held."""
        return np.array(self.one(query, **parameters)["nodes"], np.int64)

    @contextmanager
    def transaction(self, allowance: float = np.inf, keep: bool = True) -> Iterator["Graph"]:
        """The same graph in one transaction, which commits if the block ends well and `keep` is true."""
        with self.driver.session(database=self.address.database) as session:
            handle = session.begin_transaction(timeout=0)
            yield replace(self, _open=_Transaction(handle, allowance))
            if keep and not handle.closed():
                handle.commit()

    def commit(self) -> None:
        """End the open transaction now."""
        if self._open is not None:
            self._open.handle.commit()

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, (self.address, self.dataset, self.generation)


def _drained(result: neo4j.Result) -> tuple[list[neo4j.Record], neo4j.SummaryCounters]:
    """A result is a reference cycle, which would hold its parameters, megabytes of them, until a collection."""
    rows, summary = list(result), result.consume()
    (summary.parameters or {}).clear()
    return rows, summary.counters


_worker_driver = cache(connect)


def _reopened(address: Address, dataset: str, generation: str) -> Graph:
    return Graph(address, _worker_driver(address), dataset, generation)


@contextmanager
def opened(uri: str | None) -> Iterator[Graph]:
    address = locate(uri)
    try:
        with connect(address) as driver:
            yield Graph(address, driver)
    except (neo4j.exceptions.Neo4jError, neo4j.exceptions.DriverError) as error:
        cause = getattr(error, "message", None) or str(error)
        cause += f" {control.diagnosis()}" if address.is_local else ""
        raise GraphresError(f"Neo4j at {address.uri} failed, and the last complete result stands: {cause}") from error
