"""The references that the search index names, with their entities."""

from dataclasses import replace
from itertools import chain

import polars as pl

from graphres.core.arrays import Ints
from graphres.core.references import References
from graphres.core.system_outputs import SystemOutputs
from graphres.core.workers import threaded
from graphres.store.dataset import Dataset
from graphres.store.queries import chunks

#: An entity's id and its name.
Entity = tuple[str, str]


def read(dataset: Dataset, nodes: Ints) -> tuple[References, dict[str, Entity]]:
    """Those of the nodes that are references, in no order of keys, and the entity of each key."""
    layout = replace(dataset.state.layout, notes={})
    schema = layout.schema

    def read_chunk(chunk: slice) -> list[list]:
        found = dataset.graph.one("neighbours_read", nodes=nodes[chunk], names=schema.names())
        return [*found["columns"], found["entities"]]

    parts = threaded(read_chunk, chunks(len(nodes)) or [slice(0)])
    *columns, entities = (list(chain(*column)) for column in zip(*parts, strict=True))
    table = pl.DataFrame(dict(zip(schema, columns, strict=True)), schema)
    references = layout.records(table, SystemOutputs.none(len(table))).references
    return references, {key: (entity, name) for key, (entity, name) in zip(references.keys, entities, strict=True)}
