"""What sets a cluster apart from its namesakes, in a few words: "cardiologist", "Boston"."""

import numpy as np
import polars as pl

from graphres.core.arrays import Ints

MOST_TRAITS = 2


def describe(sorts: list[list[list[str]]], clusters: Ints, blocks: Ints) -> pl.Series:
    """For each reference, its cluster's traits: the most telling of each sort, then the next.

    A trait tells by the number of members that have it, times the share of its holders under this name that they are.
    """
    frames = []
    for sort, lists in enumerate(sorts):
        rows = np.repeat(np.arange(len(lists)), [len(traits) for traits in lists])
        traits = pl.Series([trait for traits in lists for trait in traits], dtype=pl.String)
        columns = {"trait": traits, "row": rows, "place": np.arange(len(rows)) - np.searchsorted(rows, rows)}
        frames.append(
            pl.DataFrame(columns | {"cluster": clusters[rows], "block": blocks[rows]}).with_columns(sort=sort)
        )
    grouped = pl.concat(frames).group_by("block", "cluster", "sort", "trait")
    held = grouped.agg(pl.col("place").min(), len=pl.col("row").n_unique())
    telling = held.with_columns(score=pl.col("len").cast(pl.Float64) ** 2 / pl.col("len").sum().over("block", "trait"))
    ranked = telling.sort(-pl.col("score"), "place", "trait").with_columns(
        rank=pl.int_range(pl.len()).over("cluster", "sort")
    )
    chosen = ranked.sort("rank", "sort").group_by("cluster").agg(pl.col("trait").head(MOST_TRAITS))
    members = pl.DataFrame({"cluster": np.asarray(clusters)})
    return members.join(chosen, on="cluster", how="left", maintain_order="left")["trait"].alias("traits")
