"""Warming the local server while the client is still computing.

A new Java process is slow until it has loaded Neo4j's classes, planned each query and compiled the busiest code.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import polars as pl

from graphres.store import writing
from graphres.store.layout import Layout
from graphres.store.neo4j_store import Neo4jBatch
from graphres.store.queries import Graph

#: Made-up references, in entities of two. Fewer make Java compile nothing, and more take longer than they save.
REFERENCES = 2_000
#: A smaller run has been proposed before a rehearsal could end.
LONG_RUN = 10_000
SYSTEMS = ["a", "b", "c", "d"]


@contextmanager
def meanwhile(server: Graph, references: int) -> Iterator[None]:
    """Rehearse on another thread while the block proposes so many references. Other people's servers are left alone."""
    with ThreadPoolExecutor(1) as pool:
        if server.address.is_local and references >= LONG_RUN:
            pool.submit(rehearse, server, references)  # if it fails, so will the run, and that reports why
        yield


def rehearse(server: Graph, references: int) -> None:
    """Write, derive and decide a made-up batch in a transaction that is rolled back."""
    layout = Layout({}, {}, [], [], False, [], SYSTEMS, SYSTEMS, [])
    size = min(max(references, 2), REFERENCES)
    rows = np.arange(size)
    left, entities = rows[:-1:2], rows // 2
    clusters = np.repeat(entities[:, None], len(SYSTEMS), axis=1)
    outputs = layout.outputs(clusters, left, left + 1, np.ones((len(left), len(SYSTEMS)), np.float32))
    names = pl.Series(entities).cast(pl.String)
    properties = pl.DataFrame({"id": pl.Series(rows).cast(pl.String), "_row": rows, "name": names})
    with Graph(server.address, server.driver, dataset="").transaction(keep=False) as graph:
        nodes = writing.write(graph, properties, outputs, np.full(size, -1))
        batch = Neo4jBatch(graph, layout, nodes, entities, revisited=False)
        batch.pull()
        batch.push(np.ones(len(left)), pl.DataFrame({"entity": names, "confidence": 1.0, "name": names}))
