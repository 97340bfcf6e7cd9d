"""Runs the files in `cypher/`. A user's values and column names travel as parameters, never as query text."""

import random
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

import neo4j
import numpy as np
from neo4j.exceptions import DriverError, Neo4jError, TransientError

from graphres.core.arrays import Ints
from graphres.core.errors import GraphresError, InputError
from graphres.store import drivers
from graphres.store.connection import Address, connect
from graphres.store.server import control

Result = TypeVar("Result")

#: Rows in one statement.
CHUNK = 25_000
#: Seconds to wait before each new attempt after a transient error, such as a deadlock or a full memory pool.
PAUSES = (0.05, 0.2, 0.5, 1, 2, 4, 8)


class TooLarge(Exception):
    """A transaction has made more changes than it was allowed, or than the server can hold."""


@cache
def query_text(name: str, generation: str = "") -> str:
    """A generation's nodes have labels of their own, and a label cannot be a parameter where it must use an index."""
    if not re.fullmatch(r"[0-9a-f]*", generation):
        raise GraphresError("The dataset's generation is damaged. Drop the dataset and resolve it again.")
    return (files("graphres") / "cypher" / f"{name}.cypher").read_text("utf-8").replace("GENERATION", generation)


def chunks(size: int, step: int = CHUNK) -> list[slice]:
    return [slice(start, start + step) for start in range(0, size, step)]


def retried(work: Callable[[], Result]) -> Result:
    """Neo4j has rolled back whatever ends in a transient error, so `work` must be whole transactions."""
    for pause in PAUSES:
        try:
            return work()
        except TransientError:
            time.sleep(pause * random.uniform(0.5, 1.5))
    return work()


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, Neo4jError) and "Memory" in (error.code or "")


@dataclass
class _Transaction:
    handle: neo4j.Transaction
    allowance: float
    in_use: threading.Lock = field(default_factory=threading.Lock)
    #: Statements to run once it has committed.
    afterwards: list[str] = field(default_factory=list)


@dataclass
class Turn:
    """One command's hold on a dataset's lock."""

    #: The open transaction that holds it.
    holder: "Graph | None" = None
    lost: bool = False
    #: The generations that the command has begun, and not swept.
    generations: set[str] = field(default_factory=set)

    def confirm(self) -> None:
        """Raise unless the server says that the lock is held at this moment."""
        assert self.holder is not None, "only the holder of the lock may write"
        try:
            self.holder.rows("ping")
        except (Neo4jError, DriverError):
            self.lost = True
        self.check()

    def check(self) -> None:
        if self.lost:
            raise GraphresError(
                "The connection that held the dataset's lock was cut, so this command has stopped. "
                "The last complete result stands. Run the command again."
            )


@dataclass(frozen=True)
class Graph:
    """One generation of one dataset. Each statement commits alone, except inside `transaction`."""

    address: Address
    driver: neo4j.Driver
    dataset: str | None = None
    generation: str = ""
    turn: Turn = field(default_factory=Turn)
    _open: _Transaction | None = None

    def rows(self, query: str, /, **parameters: Any) -> list[neo4j.Record]:
        return self._run(query_text(query, self.generation), parameters)

    def rows_of_type(self, query: str, link_type: str, /, **parameters: Any) -> list[neo4j.Record]:
        """For a query that names a relationship type of the user's, in backticks."""
        if "\\u" in link_type.lower():  # Cypher reads that as an escape even there, and it could be a backtick's
            raise InputError(f"graphres cannot move relationships of the type {link_type!r}. Give them another.")
        return self._run(query_text(query).replace("LINK_TYPE", link_type.replace("`", "``")), parameters)

    def _run(self, text: str, parameters: dict[str, Any]) -> list[neo4j.Record]:
        self.turn.check()
        values = {
            name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in parameters.items()
        }
        values["dataset"] = self.dataset
        return retried(lambda: self._alone(text, values)) if self._open is None else self._inside(text, values)

    def _alone(self, text: str, values: dict[str, Any]) -> list[neo4j.Record]:
        with self.driver.session(database=self.address.database) as session:
            return _drained(session.run(text, values))[0]

    def _inside(self, text: str, values: dict[str, Any]) -> list[neo4j.Record]:
        assert self._open is not None
        with self._open.in_use:
            try:
                rows, counters = _drained(self._open.handle.run(text, values))
            except TransientError as error:
                if is_out_of_memory(error) and self._open.allowance < np.inf:
                    raise TooLarge from None
                raise
            self._open.allowance -= counters.properties_set + counters.relationships_deleted + counters.nodes_deleted
        if self._open.allowance < 0:
            raise TooLarge
        return rows

    def one(self, query: str, /, **parameters: Any) -> neo4j.Record:
        return self.rows(query, **parameters)[0]

    def nodes(self, query: str, /, **parameters: Any) -> Ints:
        """The node ids that a query collects. They hold only until the dataset's next commit."""
        return np.array(self.one(query, **parameters)["nodes"], np.int64)

    @contextmanager
    def transaction(self, allowance: float = np.inf, keep: bool = True, tag: str = "") -> Iterator["Graph"]:
        """The same graph in one transaction, which commits if the block ends well and `keep` is true."""
        with self.driver.session(database=self.address.database) as session:
            handle = session.begin_transaction({"graphres": tag} if tag else None, timeout=0)
            inside = replace(self, _open=(transaction := _Transaction(handle, allowance)))
            yield inside
            if keep and not handle.closed():
                inside.commit()
        # The commit stands even if these do not get through.
        with suppress(Neo4jError, DriverError, GraphresError):
            for query in transaction.afterwards:
                self.rows(query)

    def outside(self) -> "Graph":
        """The same graph, outside the open transaction."""
        return replace(self, _open=None)

    def after_commit(self, query: str) -> None:
        assert self._open is not None
        self._open.afterwards.append(query)

    def commit(self) -> None:
        """End the open transaction now."""
        if self._open is not None:
            with self._open.in_use:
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
def opened(uri: str | None, tested: bool = True) -> Iterator[Graph]:
    with drivers.borrowed(uri, tested) as (address, driver):
        try:
            yield Graph(address, driver)
        except (Neo4jError, DriverError) as error:
            raise GraphresError(_explain(error, address)) from error


def _explain(error: Neo4jError | DriverError, address: Address) -> str:
    cause = getattr(error, "message", None) or str(error)
    if isinstance(error, neo4j.exceptions.IncompleteCommit):
        return f"The connection to Neo4j at {address.uri} was cut during a commit. The old or the new result stands."
    if is_out_of_memory(error):
        cause += " Give `add` or `remove` fewer references at a time, or give the server more memory."
    elif address.is_local:
        cause += f" {control.diagnosis()}"
    return f"Neo4j at {address.uri} failed, and the last complete result stands: {cause}"
