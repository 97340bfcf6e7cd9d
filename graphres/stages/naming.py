"""Ids and names for clusters. An id follows the larger part of its cluster from run to run."""

import numpy as np
import polars as pl

from graphres.core.arrays import Ints, first_of, mixed, text_hashes

#: An entity of pages or papers is described by this many of its traits.
TRAITS = 3


def fresh_names(hashes: Ints, clusters: Ints, run: int) -> Ints:
    """An int64 for each reference, from the hash of its cluster's first key. Each run draws from its own names."""
    return mixed(hashes[first_of(clusters)] + np.uint64(run)).view(np.int64)


def inherited(clusters: Ints, previous: pl.Series) -> pl.Series:
    """For each reference, the previous name that its cluster keeps, or null.

    A name goes to the cluster that has most of its holders. A cluster that is offered several takes the one that
    most of its members held.
    """
    members = pl.DataFrame({"cluster": first_of(clusters), "name": previous})
    shares = members.drop_nulls().group_by("cluster", "name").len()
    ranked = shares.sort("len", "cluster", "name", descending=[True, False, False])
    kept = ranked.unique("name", keep="first", maintain_order=True).unique("cluster", keep="first")
    return members.select("cluster").join(kept, on="cluster", how="left", maintain_order="left")["name"]


def entity_ids(keys: pl.Series, entities: Ints, previous: pl.Series | None, run: int) -> pl.Series:
    digits = fresh_names(text_hashes(keys), entities, run).tobytes().hex().encode()
    fresh = "e" + pl.Series(np.frombuffer(digits, "S16"), dtype=pl.Binary).cast(pl.String)
    return (fresh if previous is None else inherited(entities, previous).fill_null(fresh)).alias("entity")


def entity_names(entities: Ints, notes: pl.DataFrame) -> pl.Series:
    """For each reference, its entity's commonest caption, or the traits that most of its members share."""
    members = notes.with_columns(entity=entities).with_row_index("row")
    votes = members.group_by("entity", "caption").agg(pl.len(), pl.col("row").min())
    names = votes.sort("len", "row", descending=[True, False]).unique("entity", keep="first")
    names = names.select("entity", name="caption")
    if "traits" in notes.columns:
        traits = members.select("entity", "traits", place=pl.int_ranges(pl.col("traits").list.len()))
        holders = traits.explode("traits", "place").drop_nulls().group_by("entity", "traits")
        ranked = holders.agg(weight=(1 + 1 / (2 + pl.col("place"))).sum().round(6)).sort(
            "weight", "traits", descending=True
        )
        described = ranked.group_by("entity").agg(description=pl.col("traits").head(TRAITS).str.join(", "))
        names = names.join(described, on="entity", how="left").select("entity", name=pl.coalesce("description", "name"))
    return members.select("entity").join(names, on="entity", how="left", maintain_order="left")["name"]
