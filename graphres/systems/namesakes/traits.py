"""What sets a cluster apart from its namesakes, in a few words: "cardiologist", "Boston"."""

import numpy as np
import polars as pl

from graphres.arrays import Ints

MOST_TRAITS = 2


def describe(sorts: list[list[list[str]]], clusters: Ints, blocks: Ints) -> pl.Series:
    """For each reference, its cluster's traits: the most telling of each sort, then the next.

    A trait tells by the number of members that have it, times the share of its holders under this name that they are.
    """
    frames = [
        pl.DataFrame(
            {"trait": traits, "cluster": clusters, "block": blocks}, schema_overrides={"trait": pl.List(pl.String)}
        )
        .with_columns(pl.col("trait").list.unique(maintain_order=True), sort=sort)
        .with_columns(place=pl.int_ranges(pl.col("trait").list.len()))
        .explode("trait", "place")
        for sort, traits in enumerate(sorts)
    ]
    held = (
        pl.concat(frames)
        .drop_nulls()
        .group_by("block", "cluster", "sort", "trait")
        .agg(pl.len(), pl.col("place").min())
    )
    telling = held.with_columns(score=pl.col("len").cast(pl.Float64) ** 2 / pl.col("len").sum().over("block", "trait"))
    ranked = telling.sort(-pl.col("score"), "place", "trait").with_columns(
        rank=pl.int_range(pl.len()).over("cluster", "sort")
    )
    chosen = ranked.sort("rank", "sort").group_by("cluster").agg(pl.col("trait").head(MOST_TRAITS))
    members = pl.DataFrame({"cluster": np.asarray(clusters)})
    return members.join(chosen, on="cluster", how="left", maintain_order="left")["trait"].alias("traits")
