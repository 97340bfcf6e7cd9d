"""Other tools' results as outputs."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from graphres.core.arrays import Ints, mixed, text_hashes
from graphres.core.references import References
from graphres.core.system_outputs import SystemOutputs
from graphres.inputs import lookup
from graphres.inputs.systems import as_proposal
from graphres.stages.proposing import joined

#: For each system's name, its origin and what `read_system` returned.
Tables = Mapping[str, tuple[str, pl.DataFrame]]


def given_outputs(tables: Tables, references: References) -> SystemOutputs:
    outputs = SystemOutputs.none(len(references))
    for name, (origin, table) in sorted(tables.items()):
        outputs = joined(outputs, name, as_proposal(name, table, references, origin), references)
        if "cluster" in table.columns:
            _keep_names(outputs.clusters[:, -1], table.drop_nulls("cluster"), references, origin)
    return outputs


def cluster_names(labels: pl.Series, blocks: pl.Series | None) -> Ints:
    """A file's clusters are stored under its own names for them, so that a later file can add to them."""
    hashes = text_hashes(labels)
    return (hashes if blocks is None else mixed(hashes) + text_hashes(blocks)).view(np.int64)


def _keep_names(clusters: Ints, table: pl.DataFrame, references: References, origin: str) -> None:
    places = lookup.positions(table, "id", references, origin)
    blocks = None if references.blocks is None else references.blocks[places]
    placed = np.ones(len(places), bool) if blocks is None else blocks.is_not_null().to_numpy()
    clusters[places[placed]] = cluster_names(table["cluster"], blocks)[placed]
