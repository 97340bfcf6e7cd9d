"""Reading a dataset without its lock, so that readers wait for no run and need no right to write.

Neo4j isolates a reader only from what is uncommitted: a commit can land between two of its queries, or be half applied
during one. So a reader notes the dataset's version before and after its work, and does the work again if they differ.
Writers count `commits` up on the Generation node just before and just after each commit, so it is odd during one.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeVar

from neo4j.exceptions import ClientError

from graphres.store import dataset as datasets
from graphres.store.dataset import Dataset
from graphres.store.queries import Graph, opened

Result = TypeVar("Result")

#: A reader that commits have overtaken this often, and for this long, takes the lock to get its turn.
ATTEMPTS, SECONDS_OF_ATTEMPTS = 3, 10
#: How long a reader that may not write waits for a commit to end, before it takes the writer for dead.
SECONDS_TO_COMMIT = 30


@dataclass(frozen=True)
class Version:
    dataset: str
    generation: str
    updated: str
    commits: int


def read(name: str | None, uri: str | None, work: Callable[[Dataset], Result]) -> Result:
    """What `work` makes of one whole result. It must only read, and may be called again."""
    return read_version(name, uri, lambda graph, _: work(datasets.current(graph)))


def read_version(name: str | None, uri: str | None, work: Callable[[Graph, Version], Result]) -> Result:
    started = time.monotonic()
    with opened(uri) as server:
        for attempt in count(1):
            version = settled_version(server, name)
            graph = replace(server, dataset=version.dataset, generation=version.generation)
            if attempt > ATTEMPTS and time.monotonic() - started > SECONDS_OF_ATTEMPTS and _may_write(graph):
                with datasets.held(graph) as held:
                    return work(held.graph, settled_version(server, version.dataset))
            try:
                result = work(graph, version)
            except Exception:
                # Half of a commit can break the work in any way.
                if settled_version(server, version.dataset) == version:
                    raise
            else:
                if settled_version(server, version.dataset) == version:
                    return result
    raise AssertionError


def settled_version(server: Graph, name: str | None) -> Version:
    """The version at a moment when no commit is being applied."""
    while True:
        found = replace(server, dataset=name).rows("version_read")
        if len(found) != 1:
            name = datasets.named(server, name).dataset
            continue
        version, since = Version(*found[0][:4]), found[0]["seconds"]
        if version.commits % 2 == 0 or since > SECONDS_TO_COMMIT and not _may_write(server):
            return version
        try:
            with replace(server, dataset=version.dataset).transaction(keep=False) as waiting:
                # Either this waits for the commit, or the commit has not begun, or its writer is dead.
                waiting.rows("generations_lock")
                if found := waiting.rows("version_read"):
                    return Version(*found[0][:4])
        except ClientError:
            time.sleep(0.05)


def _may_write(server: Graph) -> bool:
    try:
        with server.transaction(keep=False) as trial:
            trial.rows("write_trial")
    except ClientError:
        return False
    return True
