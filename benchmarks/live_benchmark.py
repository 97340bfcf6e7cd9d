"""How well a dataset is kept alive, on labelled tables.

live_benchmark.py batches SET       one half and then ten batches, beside one run
live_benchmark.py review SET...     50 answers to `review`, beside 200 random labelled pairs

A SET is a folder with references.csv and truth.csv.
"""

import sys
from pathlib import Path

import made_up
import polars as pl
from measuring import row, scratch

import graphres


def read(folder: Path) -> tuple[pl.DataFrame, pl.Series, dict]:
    table, truth = (pl.read_csv(folder / name, infer_schema=False) for name in ("references.csv", "truth.csv"))
    linked = "Each source is duplicate-free." in (folder / "SOURCE.md").read_text()
    options = {"quiet": True} | ({"source": "source", "one_to_one": True} if linked else {})
    return table, table.select("id").join(truth, on="id", maintain_order="left")["entity"], options


def batches(folder: Path) -> None:
    table, truth, options = read(folder)
    half, kept, stable = len(table) // 2, 0, 0
    before = graphres.resolve(table[:half], dataset=folder.name, **options).table
    for batch in table[half:].iter_slices(-(-(len(table) - half) // 10)):
        graphres.add(batch, dataset=folder.name, quiet=True)
        after = graphres.export(dataset=folder.name)
        flows = pl.DataFrame({"old": before["entity"], "new": after["entity"][: len(before)]}).unique()
        plain = flows.filter(pl.col("old").is_unique(), pl.col("new").is_unique())
        kept, stable, before = kept + (plain["old"] == plain["new"]).sum(), stable + len(plain), after
    once = graphres.resolve(table, in_memory=True, **options).table
    scores = (f"{made_up.pairwise_f1(result['entity'], truth):.3f}" for result in (once, after))
    row(folder.name, *scores, f"{kept / stable:.2%}")


def review(folder: Path) -> None:
    table, truth, options = read(folder)
    true = dict(zip(table["id"], truth, strict=True))
    first = graphres.resolve(table, dataset=folder.name, **options).table
    # Pairs of random references are nearly all plain non-matches, so the random ones are drawn from the candidates.
    pairs = graphres.export(dataset=folder.name, pairs=True).sample(200, seed=0)
    labels = pairs.select(
        "left", "right", same=pl.col("left").replace_strict(true) == pl.col("right").replace_strict(true)
    )
    labelled = graphres.resolve(table, labels=labels, in_memory=True, **options).table
    graphres.review(
        lambda doubt: "yes" if true[doubt.left] == true[doubt.right] else "no", limit=50, dataset=folder.name
    )
    results = (first, labelled, graphres.export(dataset=folder.name))
    row(folder.name, *(f"{made_up.wrong_pairs(result['entity'], truth):,}" for result in results))


if __name__ == "__main__":
    with scratch():
        if sys.argv[1] == "batches":
            row("Set", "F1 of one run", "F1 after the batches", "Ids kept")
        else:
            row("Set", "Wrong pairs at first", "After 200 random pairs", "After 50 answers")
        for folder in sys.argv[2:]:
            {"batches": batches, "review": review}[sys.argv[1]](Path(folder))
