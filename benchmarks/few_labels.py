"""Pairwise F1 with about 200 labelled references, beside that with none, on labelled tables.

few_labels.py SET...

A SET is a folder with references.csv and truth.csv. The labels are whole entities or scattered references, in three
draws each, and both runs are scored on the references that have none.
"""

import sys
from pathlib import Path

import made_up
import numpy as np
import polars as pl
from live_benchmark import read
from measuring import row

import graphres

LABELS, DRAWS = 200, 3


def changes(folder: Path) -> list[str]:
    table, truth, options = read(folder)
    plain = graphres.resolve(table, in_memory=True, **options).table["entity"]
    cells = []
    for units in (truth.rank("dense").to_numpy(), np.arange(len(truth))):
        gains = []
        for draw in range(DRAWS):
            turn = np.random.default_rng(draw).permutation(units.max() + 1)[units]
            known = pl.Series(turn <= np.sort(turn)[LABELS - 1])
            labels = table.select("id", entity=truth).filter(known)
            taught = graphres.resolve(table, labels=labels, in_memory=True, **options).table["entity"]
            before, after = (
                made_up.pairwise_f1(found.filter(~known), truth.filter(~known)) for found in (plain, taught)
            )
            gains.append(after - before)
        cells.append(f"{min(gains):+.3f} to {max(gains):+.3f}")
    return cells


if __name__ == "__main__":
    row("Set", "Whole entities", "Scattered references")
    for folder in map(Path, sys.argv[1:]):
        row(folder.name, *changes(folder))
