"""Rebuild docs/experiments.md from the labelled public data.

    python benchmarks/experiments.py [SET ...] [--data DIR] [--cache DIR] [--only PART]

The sets that are named, or else all, are run again. The page takes the others from the cache.
"""

import argparse
import sys
import time
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl
from experiments_page import COUNTS, NAME_SETS, TABLE_SETS, page

import graphres
from graphres.core import folders, plain
from graphres.inputs.tables import read_table
from graphres.namesakes.choice import CHEN
from graphres.stages.loading import read_run, settings_from

ROOT = Path(__file__).resolve().parent.parent
#: Cross-validating more takes minutes, so a set is cut to whole entities or names of about this many references.
MOST, MOST_NAMESAKES = 10_000, 2_500
FOLDS = 3


class DataSet:
    """Each public method is one part of the experiments, and returns plain data."""

    def __init__(self, folder: Path) -> None:
        self.name, self.path = folder.name, next(folder.glob("references.*"))
        self.systems = {path.stem: read_table(path) for path in sorted(folder.glob("systems/*.csv"))}
        self.truth = read_table(folder / "truth.csv").join(read_table(folder / "split.csv"), on="id").sort("id")
        self.blocks: dict[str, Any] = {"block": "name"} if self.name in NAME_SETS else {}
        linked = "Each source is duplicate-free." in (folder / "SOURCE.md").read_text(encoding="utf-8")
        self.settings = self.blocks | ({"source": "source", "one_to_one": True} if linked else {})

    @cached_property
    def references(self) -> pl.DataFrame:
        return read_table(self.path)

    @property
    def ids(self) -> pl.DataFrame:
        return self.references.select("id", *self.blocks.values())

    def chen(self) -> dict[str, Any]:
        """The paper's base systems learn nothing, so they run once. As there, the methods see only their clusters."""
        names = CHEN[NAME_SETS[self.name]]
        run = read_run([self.references], settings_from(None, self.blocks | {"base_systems": names}))
        run.propose()
        outputs = run.proposals.outputs
        clusters = {
            name: pl.DataFrame({"id": run.references.keys, "cluster": column})
            for name, column in zip(outputs.systems, outputs.clusters.T, strict=True)
        }
        return {
            str(count): self._compare(self.ids, {name: clusters[name] for name in names[:count]}, count == 10)
            for count in COUNTS
        }

    def given(self) -> dict[str, Any]:
        return self._compare(self.ids, self.systems)

    def built_in(self) -> dict[str, Any]:
        return self._compare(self.references, {}, most=MOST_NAMESAKES if self.blocks else MOST)

    def peers(self) -> dict[str, float]:
        """Pairwise F on the test entities."""
        train, test = (self.truth.filter(split=split).drop("split") for split in ("train", "test"))
        runs = {
            "no labels": (self.references, self.settings),
            "labels": (self.references, self.settings | {"labels": train}),
            "combined": (self.ids, {"labels": train, "systems": self.systems}),
        }
        results = {
            name: graphres.resolve(rows, in_memory=True, quiet=True, **how) for name, (rows, how) in runs.items()
        }
        return {name: graphres.evaluate(result, test).pairwise.f for name, result in (self.systems | results).items()}

    def _compare(
        self, rows: pl.DataFrame, systems: dict[str, pl.DataFrame], ablations: bool = False, most: int = MOST
    ) -> dict[str, Any]:
        unit, step = pl.col(self.blocks.get("block", "entity")), max(len(self.truth) // most, 1)
        truth = self.truth.join(self.ids, on="id").filter(unit.rank("dense") % step == 0).select("id", "entity")
        systems = {name: table.join(truth, on="id", how="semi") for name, table in systems.items()}
        rows, settings = rows.join(truth, on="id", how="semi"), self.blocks if systems else self.settings
        options = {"systems": systems, "folds": FOLDS, "ablations": ablations, "quiet": True}
        return asdict(graphres.compare(rows, truth, **options, **settings))


def main() -> None:
    every = [*NAME_SETS, *TABLE_SETS]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(every))
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--cache", type=Path, default=folders.cache() / "experiments")
    parser.add_argument("--only", action="append", choices=["chen", "given", "built_in", "peers", "page"])
    parser.add_argument("--output", type=Path, default=ROOT / "docs" / "experiments.md")
    arguments = parser.parse_args()
    if unknown := set(arguments.sets) - set(every):
        parser.error(f"there is no set {min(unknown)}")
    arguments.cache.mkdir(parents=True, exist_ok=True)
    files = {
        (name, part): arguments.cache / f"{name}.{part}.json"
        for name in every
        for part in (("chen", "built_in") if name in NAME_SETS else ("peers", "given", "built_in"))
    }
    for (name, part), file in files.items():
        if name in (arguments.sets or every) and part in (arguments.only or [part]):
            started = time.process_time()
            file.write_text(plain.dumps(getattr(DataSet(arguments.data / name), part)()), encoding="utf-8")
            print(f"{name}, {part}: {time.process_time() - started:.0f} CPU seconds", file=sys.stderr, flush=True)
    if missing := sorted({name for (name, _), file in files.items() if not file.exists()}):
        sys.exit(f"The page is as it was, since these have not been run whole: {' '.join(missing)}")
    results = {key: plain.loads(file.read_bytes()) for key, file in files.items()}
    arguments.output.write_text(page(results), encoding="utf-8")


if __name__ == "__main__":
    main()
