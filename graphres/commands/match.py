"""`match`."""

from collections.abc import Sequence

import polars as pl

from graphres.commands.add import arriving
from graphres.commands.common import Place, Systems, written
from graphres.core import progress
from graphres.inputs.tables import Source
from graphres.stages import arrivals


def match(
    references: Source | Sequence[Source],
    *,
    systems: Systems = (),
    output: Place | None = None,
    dataset: str | None = None,
    uri: str | None = None,
    quiet: bool = False,
) -> pl.DataFrame:
    """Rank the entities that each record may belong to. Nothing is stored."""
    with progress.journal(quiet), arriving(references, systems, output, dataset, uri) as (editor, new, files):
        return written(arrivals.match(editor, new, files), output)
