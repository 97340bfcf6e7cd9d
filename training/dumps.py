"""Run the base systems on labelled sets and keep their outputs, to fit and measure the ensemble without them.

    python training/dumps.py DATA OUTPUT [SET ...] [--weights DIR] [--modes no-labels,bare,labels,few,combine]

DATA has a folder for each set, with references.*, truth.csv, split.csv and SOURCE.md. The base systems must not have
seen the set: --weights has a folder of weights for each family of sets, fitted without that family.
The set `made-up` is generated.
"""

import argparse
import gzip
import os
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import polars as pl
from tables.cases import MADE_UP, made_up_case

from graphres.core import plain, progress, shipped
from graphres.core.arrays import Bools, Ints, first_of, numbered
from graphres.core.candidate_graph import CandidateGraph
from graphres.core.constraints import Constraints
from graphres.core.references import Labels
from graphres.ensemble.groups import alike
from graphres.ensemble.overlaps import bcubed
from graphres.inputs.tables import read_table
from graphres.stages.loading import read_run, settings_from
from graphres.stages.proposing import Proposals, built_ins
from graphres.stages.rules import block_numbers, hard_rules, total
from graphres.stages.run import Run
from graphres.store.memory import evidence_of

#: Sets from one origin are left out together.
FAMILIES = ("nyc", "autofj", "arnetminer", "weps")
#: What a set's SOURCE.md may say, and the settings that tell graphres so.
FACTS = {
    "Each source is duplicate-free.": {"one_to_one": True},
    "The left source has no duplicates": {"no_duplicates_in": ("left",)},
}
#: `bare` is not told of sources without duplicates, `few` has 200 labelled references, `combine` other tools' clusters.
MODES = ("no-labels", "bare", "labels", "few", "combine")
FEW = 200
#: The made-up tables, none of which the table matcher was trained on.
SEEDS = range(10_001, 10_101)


@dataclass(frozen=True)
class Dump:
    """One run of the base systems. Each array has a row for each reference, in key order."""

    name: str
    family: str
    mode: str
    #: tables, pages or papers.
    job: str
    #: pairwise, across (only pairs from two sources are known) or bcubed (the mean over blocks).
    metric: str
    graph: CandidateGraph
    #: The hard rules.
    rules: Constraints
    truth: Ints
    #: The references that are scored, and those whose truth the run was given.
    tested: Bools
    labelled: Bools
    sources: Ints

    @property
    def labels(self) -> Labels:
        return Labels(np.where(self.labelled, self.truth, -1).astype(np.int32))

    @property
    def constraints(self) -> Constraints:
        entities = self.labels.entities
        return self.rules + Constraints.equal_match(entities) + Constraints.unequal_differ(entities)

    def score(self, entities: Ints) -> float:
        """The set's metric on the tested references."""
        found, truth = first_of(entities[self.tested]), first_of(self.truth[self.tested])
        if self.metric == "bcubed":
            return float(bcubed(found, truth, alike(self.graph.blocks[self.tested])[0]).mean())
        apart = self.sources[self.tested] if self.metric == "across" else np.arange(len(found))

        def pairs(*columns: Ints) -> int:
            every, within = (np.bincount(alike(*columns, *more)[0]) for more in ([], [apart]))
            return int((every**2).sum() - (within**2).sum())

        return 2 * pairs(found, truth) / max(pairs(found) + pairs(truth), 1)

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{self.name}.{self.mode}.json.gz").write_bytes(gzip.compress(plain.dumps(asdict(self)).encode(), 1))

    @classmethod
    def read(cls, file: Path) -> "Dump":
        stored = plain.loads(gzip.decompress(file.read_bytes()))
        graph = {key: tuple(value) if isinstance(value, list) else value for key, value in stored["graph"].items()}
        return cls(**stored | {"graph": CandidateGraph(**graph), "rules": Constraints(**stored["rules"])})


def read_all(folders: list[Path], *modes: str) -> list[Dump]:
    files = sorted(file for folder in folders for mode in modes for file in folder.glob(f"*.{mode}.json.gz"))
    return [Dump.read(file) for file in files]


def family_of(name: str) -> str:
    return next((family for family in FAMILIES if name.startswith(family)), name)


def dump_of(name: str, family: str, mode: str, run: Run, truth: Ints, tested: Bools | None = None) -> Dump:
    """Propose with the run's base systems. `truth` and `tested` follow the order of its references' keys."""
    references, settings = run.references, run.settings
    with progress.journal(quiet=True):
        run.propose()
    proposed = run.proposals
    job = "pages" if references.documents is not None else "papers" if "namesakes" in proposed.owners else "tables"
    return Dump(
        name,
        family,
        mode,
        job,
        "pairwise" if references.blocks is None else "bcubed",
        evidence_of(proposed.outputs, block_numbers(references)),
        total(hard_rules(references, settings)),
        truth,
        np.ones(len(truth), bool) if tested is None else tested,
        run.labels.entities >= 0,
        np.zeros(len(truth), np.int32) if references.sources is None else numbered(references.sources),
    )


def dump_set(folder: Path, mode: str) -> Dump | None:
    """None where the mode does not apply. With labels, a set of names has the first of its folds tested."""
    source = next(folder.glob("references.*"))
    rows, systems = read_table(source), sorted(folder.glob("systems/*.csv")) if mode == "combine" else []
    truth = read_table(folder / "truth.csv").join(read_table(folder / "split.csv"), on="id").sort("id")
    by_name, about = "test" not in truth["split"], (folder / "SOURCE.md").read_text(encoding="utf-8")
    facts = {key: value for fact, told in FACTS.items() if fact in about for key, value in told.items()}
    if (mode == "bare" and not facts) or (mode == "combine" and not systems):
        return None
    settings: dict[str, object] = {"block": "name"} if by_name else {}
    if "source" in rows.columns and mode != "combine":
        settings |= {"source": "source"} | ({} if mode == "bare" else facts)
    tested = truth["split"] == (truth["split"].min() if by_name else "test")
    labels = truth.filter(~tested).select("id", "entity") if mode in ("labels", "few", "combine") else None
    if labels is not None and mode == "few":
        labels = labels.sort(pl.col("entity").rank("dense") * 7919 % 1009, "entity")
        labels = labels.filter(pl.col("entity").is_in(labels["entity"].head(FEW).implode()))
    if by_name and mode not in ("labels", "combine"):
        tested = ~truth["id"].is_in([] if labels is None else labels["id"].implode())
    ids = rows.select("id", *["name"] * by_name)
    run = read_run([ids if systems else source], settings_from(None, settings), labels=labels, systems=systems)
    names = truth.join(ids, on="id", maintain_order="left").select(pl.concat_str("entity", *["name"] * by_name))
    dump = dump_of(folder.name, family_of(folder.name), mode, run, numbered(names.to_series()), tested.to_numpy())
    targets = read_table(folder.parent / "targets.csv")
    return Dump(**vars(dump) | {"metric": dict(targets.select("set", "metric").rows())[folder.name]})


def dump_made_up(seed: int) -> Dump:
    """Made-up tables are rich in relatives, which are alike and not the same. The public ones have few."""
    case = made_up_case(seed)
    references, settings = case.task.references, case.task.settings
    run = Run(references, settings, case.task.labels, built_ins(["tables"]), Proposals.given(references))
    return dump_of(f"{MADE_UP}-{seed}", MADE_UP, MODES[0], run, case.truth.astype(np.int32))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--weights", type=Path)
    parser.add_argument("--modes", default=MODES[0])
    args = parser.parse_args()
    for name in args.sets or [MADE_UP, *sorted(path.parent.name for path in args.data.glob("*/truth.csv"))]:
        if name == MADE_UP:
            for seed in SEEDS:
                dump_made_up(seed).write(args.output)
            continue
        if args.weights:  # a process keeps the weights that it has read
            command = [sys.executable, __file__, args.data, args.output, name, "--modes", args.modes]
            subprocess.run(
                command, env=os.environ | {shipped.VARIABLE: str(args.weights / family_of(name))}, check=True
            )
            continue
        for mode in args.modes.split(","):
            if dump := dump_set(args.data / name, mode):
                dump.write(args.output)
                print(f"{name}, {mode}: {len(dump.graph.left):,} candidates", flush=True)


if __name__ == "__main__":
    main()
