"""Measure how well `confidence` is calibrated: of the references given about 0.9, about nine in ten should be right.

    python training/calibration.py [SET ...] [--data DIR] [--modes combine,...] [--fit]

A reference is right if more than half of its entity is its true entity or, alone, if it truly has no match. Only
references whose labels the run has not seen are scored. --fit prints the weights for graphres/ensemble/confidence.py.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl

from graphres.commands.job import Job
from graphres.core.arrays import numbered
from graphres.ensemble import confidence, methods
from graphres.ensemble.groups import Groups
from graphres.ensemble.trusting import overlaps
from graphres.learning.classifiers import fit_logistic
from graphres.stages.resolving import draft
from graphres.stages.rules import block_numbers
from graphres.store.memory import evidence_of

#: Whether a mode combines the set's systems, in place of reading its fields, and whether it has labels.
MODES = {
    "combine": (True, True),
    "combine-no-labels": (True, False),
    "labels": (False, True),
    "no-labels": (False, False),
}
BANDS = (0.5, 0.7, 0.85, 0.95, 0.99)


def resolve(folder: Path, combine: bool, labelled: bool) -> pl.DataFrame:
    """The scored references, each with its confidence, the signs that it came from, and whether it is right."""
    truth, split = (pl.read_csv(folder / name, infer_schema=False) for name in ("truth.csv", "split.csv"))
    truth, source = truth.join(split, on="id").sort("id"), next(folder.glob("references.*"))
    by_name, settings = "test" not in truth["split"], {}
    if by_name:
        settings = {"block": "name"}
    elif not combine and "duplicate-free." in (folder / "SOURCE.md").read_text():
        settings = {"source": "source", "one_to_one": True}
    if combine:
        read = pl.read_parquet if source.suffix == ".parquet" else pl.read_ndjson
        source = read(source).select("id", "name") if by_name else truth.select("id")
    unseen = truth["split"].is_in(["test", *sorted(set(truth["split"]))[:2]] if by_name else ["test"]) | (not labelled)
    labels = truth.filter(~unseen).select("id", "entity") if labelled else None
    run = draft(Job(sorted(folder.glob("systems/*.csv")) if combine else (), labels, overrides=settings).read([source]))

    blocks = block_numbers(run.request.references)
    groups = Groups(evidence_of(run.proposed.outputs, blocks))
    model = methods.train(groups, run.task.labels, rules=run.task.rules)
    graph, clusters = methods.clustered(groups, model, run.question.constraints, 0.5)
    both, ours, theirs = overlaps(
        graph.entities(clusters), numbered(truth["entity"] + "|" + pl.Series(blocks).cast(str))
    )
    scored = {
        "confidence": confidence.confidence(graph, clusters, methods.source(model))[graph.of],
        "signs": confidence.signs(graph, clusters)[graph.of],
        "alone": ours == 1,
        "right": np.where(ours == 1, theirs == 1, 2 * both > ours),
    }
    return pl.DataFrame(scored).with_columns(source=pl.lit(methods.source(model))).filter(unseen)


def bands(scored: pl.DataFrame) -> pl.DataFrame:
    weight = pl.col("weight")
    band = pl.Series("band", np.searchsorted(BANDS, scored["confidence"].to_numpy()))
    means = ((pl.col(name) * weight).sum() / weight.sum() for name in ("confidence", "right"))
    return scored.with_columns(band).group_by("band").agg(*means, weight.sum(), pl.len()).sort("band")


def error(scored: pl.DataFrame) -> float:
    """The expected calibration error."""
    table = bands(scored)
    return ((table["confidence"] - table["right"]).abs() * table["weight"]).sum() / table["weight"].sum()


def print_weights(scored: pl.DataFrame) -> None:
    for (source, alone), part in sorted(scored.partition_by("source", "alone", as_dict=True).items()):
        signs, weight = part["signs"].to_numpy()[:, 1:], (part["weight"] / part["weight"].mean()).to_numpy()
        fitted = fit_logistic(signs, part["right"].to_numpy().astype(int), weight)
        print(source, "alone" if alone else "member", np.r_[fitted["bias"], fitted["weights"]].round(2).tolist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--modes", default=",".join(MODES))
    parser.add_argument("--fit", action="store_true")
    args = parser.parse_args()
    runs = defaultdict(list)
    for mode in args.modes.split(","):
        for name in args.sets or sorted(path.parent.name for path in args.data.glob("*/truth.csv")):
            runs[mode].append(resolve(args.data / name, *MODES[mode]).with_columns(weight=1 / pl.len()))
            print(f"{mode:18} {name:16} calibration error {error(runs[mode][-1]):.3f}", flush=True)
        print(f"{mode}, each set counting alike:")
        for _, given, right, _, count in bands(pl.concat(runs[mode])).rows():
            print(f"  given {given:.3f}, right {right:.3f} ({count:,} references)")
    if args.fit:
        print_weights(pl.concat([scored for each in runs.values() for scored in each]))


if __name__ == "__main__":
    main()
