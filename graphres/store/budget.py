"""Keeps the transactions that are open at once within the memory that the server allows them."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from neo4j.exceptions import ClientError

from graphres.store.queries import Graph

#: The share of the server's limit that one run takes. The rest is for other clients, and for errors of the estimate.
SHARE = 0.5
#: Assumed of a server that does not show its settings, in bytes. A memory error corrects it.
UNKNOWN_LIMIT = 2**30
UNITS = {"B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40}
LEAST = 2**20


class Budget:
    def __init__(self, total: float) -> None:
        #: In bytes.
        self.total = total
        self._reserved = 0.0
        self._changed = threading.Condition()

    @classmethod
    def of(cls, graph: Graph) -> "Budget":
        try:
            shown = [re.fullmatch(r"([\d.]+)(\w+)", str(row["value"])) for row in graph.rows("memory_limits")]
        except ClientError:
            shown = []
        limits = [float(size[1]) * UNITS.get(size[2], 0) for size in shown if size]
        return cls(SHARE * min(filter(None, limits), default=UNKNOWN_LIMIT))

    @contextmanager
    def reserved(self, size: float) -> Iterator[None]:
        """Wait until there is room, or until nothing else is open."""
        with self._changed:
            self._changed.wait_for(lambda: not self._reserved or self._reserved + size <= self.total)
            self._reserved += int(size)
        try:
            yield
        finally:
            with self._changed:
                self._reserved -= int(size)
                self._changed.notify_all()

    def halve(self, failed_total: float) -> None:
        """After the server has run out of memory under that total. Many writers may report the one failure."""
        with self._changed:
            if self.total == failed_total:
                self.total = max(min(self.total, self._reserved) / 2, LEAST)
