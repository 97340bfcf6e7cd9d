"""`datasets`: what is stored."""

import polars as pl

from graphres.store import dataset as store
from graphres.store.queries import opened


def datasets(*, uri: str | None = None) -> pl.DataFrame:
    """`name`, `references`, `entities` and `updated` of each stored dataset."""
    with opened(uri) as server:
        rows = [
            (found["graphres"], found["references"], found["entities"], found["updated"])
            for found in store.listing(server)
        ]
    return pl.DataFrame(
        rows, {"name": pl.String, "references": pl.Int64, "entities": pl.Int64, "updated": pl.String}, orient="row"
    )
