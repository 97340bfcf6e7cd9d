"""Rebuild docs/experiments.md from the labelled public data.

    python benchmarks/experiments.py DATA --dumps DIR [DIR ...] --weights DIR [--only PART] [--cache DIR]

The dumps are those of training/dumps.py, and the weights those of training/meta_classifier.py --weights. A PART is
`default` or a set of names, and is run again. The page takes the other parts from the cache.
"""

import argparse
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import polars as pl
from experiments_default import measure
from experiments_page import COUNTS, NAME_SETS, page

import graphres
from graphres.core import folders, plain
from graphres.inputs.tables import read_table
from graphres.namesakes.choice import CHEN
from graphres.stages.loading import read_run, settings_from

ROOT = Path(__file__).resolve().parent.parent
FOLDS = 3


def chen(folder: Path) -> dict[str, Any]:
    """The paper's base systems learn nothing, so they run once. As there, the methods see only their clusters."""
    names, references = CHEN[NAME_SETS[folder.name]], read_table(next(folder.glob("references.*")))
    run = read_run([references], settings_from(None, {"block": "name", "base_systems": names}))
    run.propose()
    outputs, ids, truth = run.proposals.outputs, references.select("id", "name"), read_table(folder / "truth.csv")
    clusters = {
        name: pl.DataFrame({"id": run.references.keys, "cluster": column})
        for name, column in zip(outputs.systems, outputs.clusters.T, strict=True)
    }
    results = {}
    for count in COUNTS:
        systems = {name: clusters[name] for name in names[:count]}
        options = {"folds": FOLDS, "ablations": count == COUNTS[1], "block": "name", "quiet": True}
        results[str(count)] = asdict(graphres.compare(ids, truth, systems=systems, **options))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--dumps", type=Path, nargs="+", required=True)
    parser.add_argument("--weights", type=Path, required=True)
    parser.add_argument("--only", action="append", choices=[*NAME_SETS, "default", "page"])
    parser.add_argument("--cache", type=Path, default=folders.cache() / "experiments")
    parser.add_argument("--output", type=Path, default=ROOT / "docs" / "experiments.md")
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    files = {part: arguments.cache / f"{part}.json" for part in (*NAME_SETS, "default")}
    for part, file in files.items():
        if part in (arguments.only or files):
            result = chen(arguments.data / part) if part in NAME_SETS else measure(arguments.dumps, arguments.weights)
            file.write_text(plain.dumps(result), encoding="utf-8")
            print(f"{part} is done", file=sys.stderr, flush=True)
    if missing := [part for part, file in files.items() if not file.exists()]:
        sys.exit(f"The page is as it was, since these have not been run: {' '.join(missing)}")
    results = {part: plain.loads(file.read_bytes()) for part, file in files.items()}
    arguments.output.write_text(page(results), encoding="utf-8")


if __name__ == "__main__":
    main()
