"""Other tools' results as opinions."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from graphres.arrays import Ints, mixed, text_hashes
from graphres.inputs import lookup
from graphres.inputs.systems import as_proposal
from graphres.opinions import Opinions
from graphres.pipeline.proposing import joined
from graphres.references import References

#: For each system's name, its origin and what `read_system` returned.
Tables = Mapping[str, tuple[str, pl.DataFrame]]


def given_opinions(tables: Tables, references: References) -> Opinions:
    opinions = Opinions.none(len(references))
    for name, (origin, table) in sorted(tables.items()):
        opinions = joined(opinions, name, as_proposal(name, table, references, origin), references)
        if "cluster" in table.columns:
            _keep_names(opinions.clusters[:, -1], table.drop_nulls("cluster"), references, origin)
    return opinions


def cluster_names(labels: pl.Series, blocks: pl.Series | None) -> Ints:
    """A file's clusters are stored under its own names for them, so that a later file can add to them."""
    hashes = text_hashes(labels)
    return (hashes if blocks is None else mixed(hashes) + text_hashes(blocks)).view(np.int64)


def _keep_names(clusters: Ints, table: pl.DataFrame, references: References, origin: str) -> None:
    places = lookup.positions(table, "id", references, origin)
    blocks = None if references.blocks is None else references.blocks[places]
    placed = np.ones(len(places), bool) if blocks is None else blocks.is_not_null().to_numpy()
    clusters[places[placed]] = cluster_names(table["cluster"], blocks)[placed]
