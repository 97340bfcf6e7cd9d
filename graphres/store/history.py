"""Which references changed their entity in each run. The first run has no entry: it gave every reference its own."""

import io

import polars as pl

from graphres.store.queries import Graph

MOVES = {"id": pl.String, "old_entity": pl.String, "new_entity": pl.String, "run": pl.Int64}


def record(graph: Graph, run: int, before: pl.DataFrame, after: pl.DataFrame) -> None:
    """Both have the columns `id` and `entity`. A reference that only one has gets a null for the other."""
    old, new = before.select("id", old_entity="entity"), after.select("id", new_entity="entity")
    both = old.join(new, on="id", how="full", coalesce=True)
    write(graph, both.filter(pl.col("old_entity").ne_missing(pl.col("new_entity"))).with_columns(run=run))


def write(graph: Graph, moves: pl.DataFrame) -> None:
    for (run,), of_run in moves.group_by("run"):
        of_run.drop("run").sort("id").write_parquet(packed := io.BytesIO(), statistics=False)
        graph.rows("history_write", run=run, table=packed.getvalue())


def read(graph: Graph, since: int = -1) -> pl.DataFrame:
    """The moves of the runs after this one, oldest first."""
    runs = [
        pl.read_parquet(bytes(row["table"])).with_columns(run=pl.lit(row["run"], pl.Int64))
        for row in graph.rows("history_read", since=since)
    ]
    return pl.concat([pl.DataFrame(schema=MOVES), *runs])


def net(moves: pl.DataFrame) -> pl.DataFrame:
    """A row for each reference that ended in another entity than it began in, with the last run that moved it."""
    ends = moves.group_by("id").agg(pl.first("old_entity"), pl.last("new_entity"), pl.last("run"))
    return ends.filter(pl.col("old_entity").ne_missing(pl.col("new_entity"))).sort("id")
