"""A process keeps its driver between calls, since finding a server and logging in take longer than a `match`."""

import atexit
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import neo4j
from neo4j.exceptions import DriverError, Neo4jError

from graphres.store.connection import Address, connect, locate

#: An unused driver is closed after this long, or it would keep the local server from ever stopping.
SECONDS_TO_KEEP = 300
#: The variables that decide which server and login a call gets.
VARIABLES = ("GRAPHRES_URI", "GRAPHRES_HOME", "NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE")


@dataclass
class _Kept:
    address: Address
    driver: neo4j.Driver
    borrowers: int = 0
    returned: float = field(default_factory=time.monotonic)

    def answers(self) -> bool:
        """The server may have been stopped, restarted or moved since the last call."""
        try:
            with self.driver.session(database=self.address.database) as session:
                session.run("RETURN 1").consume()
        except (Neo4jError, DriverError):
            return False
        return True


_kept: dict[tuple[object, ...], _Kept] = {}
_guard = threading.Lock()
_for_good = threading.Event()


def keep_for_good() -> None:
    """For a service, whose first request after a quiet night should be as quick as any."""
    _for_good.set()


@contextmanager
def borrowed(uri: str | None, tested: bool = True) -> Iterator[tuple[Address, neo4j.Driver]]:
    """A kept driver that is not `tested` saves a round trip, but its server may be gone."""
    # With the process id, so that a forked child never speaks on its parent's sockets.
    key = (os.getpid(), uri, *map(os.environ.get, VARIABLES))
    with _guard:
        if kept := _kept.get(key):
            kept.borrowers += 1
    if kept is not None and tested and not kept.answers():
        _give_back(kept)
        kept = None
    kept = kept or _open(key, uri)
    try:
        yield kept.address, kept.driver
    finally:
        _give_back(kept)


def _open(key: tuple[object, ...], uri: str | None) -> _Kept:
    address = locate(uri)
    kept = _Kept(address, connect(address), borrowers=1)
    with _guard:
        _kept[key] = kept
    atexit.register(kept.driver.close)
    threading.Thread(target=_close_when_unused, args=(key, kept), daemon=True).start()
    return kept


def _give_back(kept: _Kept) -> None:
    with _guard:
        kept.borrowers -= 1
        kept.returned = time.monotonic()


def _close_when_unused(key: tuple[object, ...], kept: _Kept) -> None:
    while True:
        time.sleep(SECONDS_TO_KEEP / 4)
        with _guard:
            current = _kept.get(key) is kept
            unused = not kept.borrowers and time.monotonic() - kept.returned > SECONDS_TO_KEEP
            if unused and not (current and _for_good.is_set()):
                if current:
                    del _kept[key]
                break
    atexit.unregister(kept.driver.close)
    kept.driver.close()
