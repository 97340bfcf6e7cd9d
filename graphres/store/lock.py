"""The writers' lock on a dataset: a write lock on one node, held by a transaction that stays open.

The lock ends with its connection, which can be cut while the command still runs. So whatever replaces or deletes a
result first locks the dataset's Generation nodes, and only then asks whether the lock is still held. The next holder
locks those nodes before it reads anything. A late write therefore either ends before the next command starts, or fails.
"""

import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import replace

from neo4j.exceptions import ClientError, DriverError, Neo4jError

from graphres.core.errors import GraphresError
from graphres.core.progress import say
from graphres.store.queries import Graph, Turn

#: Well below the minute after which load balancers commonly cut an idle connection.
SECONDS_BETWEEN_PINGS = 2.0
SECONDS_BEFORE_NOTICE = 2.0


@contextmanager
def taken(graph: Graph) -> Iterator[None]:
    tag, turn = secrets.token_hex(8), graph.turn
    while True:
        # The holder has a turn of its own, so that it can still be asked, and rolled back, after the loss.
        with replace(graph, turn=Turn()).transaction(keep=False, tag=tag) as holder:
            with _repeatedly(SECONDS_BEFORE_NOTICE, lambda: _says_why(graph, tag)):
                found = _take(holder)
            if found:
                turn.holder, turn.lost, turn.generations = holder, False, set()
                try:
                    with _repeatedly(SECONDS_BETWEEN_PINGS, turn.confirm):
                        graph.rows("commit_end")
                        yield
                except Exception as error:
                    _leave_for_sweeping(graph)
                    if not isinstance(error, GraphresError):  # a sweep may have taken the nodes from under the command
                        turn.confirm()
                    raise
                finally:
                    turn.holder = None
                return
        graph.rows("lock_schema")
        graph.rows("lock_create")


def fence(graph: Graph) -> None:
    """Let the open transaction commit only if the lock and its generation are still there, and warn the readers."""
    graph.outside().rows("commit_begin")
    graph.after_commit("commit_end")
    whole = [row["token"] for row in graph.rows("generations_lock") if not row["condemned"]]
    graph.turn.confirm()
    if graph.generation and graph.generation not in whole:
        raise GraphresError("Another command has cleared away this run's result before it was complete. Run it again.")


def remove_if_unused(graph: Graph) -> None:
    """The last act of a holder. Its work stands whether or not this gets through."""
    holder = graph.turn.holder
    assert holder is not None
    with suppress(Neo4jError, DriverError):
        if holder.one("lock_release")["deleted"]:
            holder.commit()


def _take(holder: Graph) -> bool:
    try:
        return bool(holder.rows("lock_take"))
    except ClientError as error:
        if error.code != "Neo.ClientError.Statement.EntityNotFound":  # the command before this one dropped the dataset
            raise
        return False


def _says_why(graph: Graph, tag: str) -> bool:
    """Only the server knows whether it is slow, or another command holds the lock."""
    if blocked := bool(graph.rows("lock_blocked", tag=tag)):
        say(f"Waiting for another command on the dataset {graph.dataset} to finish...")
    return blocked


def _leave_for_sweeping(graph: Graph) -> None:
    """Another command may have swept this one's generation while it was still being written."""
    with suppress(Neo4jError, DriverError):
        for token in graph.turn.generations:
            replace(graph, turn=Turn()).rows("generation_begin", token=token)


@contextmanager
def _repeatedly(seconds: float, action: Callable[[], bool | None]) -> Iterator[None]:
    """Call `action` from another thread while the block runs, until it returns True or fails."""
    ended = threading.Event()

    def repeat() -> None:
        with suppress(Neo4jError, DriverError, GraphresError):
            while not ended.wait(seconds) and not action():
                pass

    thread = threading.Thread(target=copy_context().run, args=[repeat], daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
