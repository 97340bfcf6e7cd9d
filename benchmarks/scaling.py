"""Time and memory as the input grows tenfold, on made-up data.

scaling.py combine|table SIZE... [--in-memory]

`combine` has ten systems and labels for a tenth of the entities. `table` has six columns and no labels.
"""

import sys
from pathlib import Path

import made_up
import numpy as np
import polars as pl
from measuring import command, row, scratch


def inputs(job: str, truth: np.ndarray, folder: Path) -> list[object]:
    ids = made_up.ids(len(truth)).to_frame()
    (ids if job == "combine" else made_up.people(truth)).write_csv(folder / "references.csv")
    words: list[object] = [folder / "references.csv"]
    if job == "combine":
        for number in range(10):
            made_up.system(truth, number, splits=0.2).write_csv(folder / f"{number}.csv")
            words += ["--system", folder / f"{number}.csv"]
        ids.with_columns(entity=truth).filter(pl.col("entity") % 10 == 0).write_csv(folder / "labels.csv")
        words += ["--labels", folder / "labels.csv"]
    return words


if __name__ == "__main__":
    job, *sizes = (word for word in sys.argv[1:] if not word.startswith("--"))
    flags = [word for word in sys.argv[1:] if word.startswith("--")]
    with scratch() as folder:
        command("resolve", *inputs(job, made_up.truth(2_000), folder), *flags, "--dataset", "warm-up")
        row("References", "Seconds", "MB", "Pairwise F1")
        for size in map(int, sizes):
            truth = made_up.truth(size)
            seconds, memory = command(
                "resolve", *inputs(job, truth, folder), *flags, "--dataset", size, "-o", folder / "out.parquet"
            )
            f1 = made_up.pairwise_f1(pl.read_parquet(folder / "out.parquet", columns=["entity"])["entity"], truth)
            row(f"{size:,}", f"{seconds:.1f}", f"{memory:,.0f}", f"{f1:.3f}")
