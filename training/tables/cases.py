"""The tables that the networks are trained on: made-up ones, and public ones cut to the shapes that users bring."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from made_up_tables.language import log_uniform
from made_up_tables.people import People, Register
from made_up_tables.tables import MadeUp, made_up

from graphres.core.protocol import Task
from graphres.core.settings import Settings
from graphres.inputs.references import read_references
from graphres.stages.proposing import task_for

MADE_UP = "made-up"
#: Sets from one origin are left out together.
SIBLINGS = ("nyc", "autofj")
#: The share of made-up tables in each range of sizes.
SIZES = {(6, 30): 0.36, (30, 250): 0.34, (250, 2500): 0.3}
#: A public table is taken whole up to this many rows, and in this many smaller cuts.
WHOLE, CUTS = 20_000, 12


@dataclass
class Case:
    name: str
    #: The public set and its siblings, or `MADE_UP`.
    family: str
    task: Task
    #: Each reference's entity.
    truth: np.ndarray
    #: Whether the truth holds only for pairs from two sources.
    across: bool = False


def case_of(name: str, family: str, rows: pl.DataFrame, across: bool = False, **told: object) -> Case:
    sourced = "source" in rows.columns and rows["source"].n_unique() > 1
    settings = Settings(source="source", ignore=("entity",), **told) if sourced else Settings(ignore=("entity",))
    rows = rows if sourced else rows.drop("source", strict=False)
    references = read_references([rows.with_row_index("id").cast(pl.String)], settings)
    truth = references.fields["entity"].rank("dense").to_numpy()
    return Case(name, family, task_for(references, settings), truth, across)


def made_up_case(seed: int) -> Case:
    rng = random.Random(-seed)
    size = int(log_uniform(rng, *rng.choices(list(SIZES), list(SIZES.values()))[0]))
    if seed % 150 == 0:
        return _from_made_up(seed, made_up(seed, 12_000))
    if seed % 12 == 0:  # no duplicate is an exact copy
        shape = rng.choice(["rare", "some", "pairs", "many"])
        return _from_made_up(seed, made_up(seed, 2 * size, rng.choice([Register, People]), shape, rng.randint(1, 3)))
    return _from_made_up(seed, made_up(seed, size, shape="some" if size < 30 and seed % 3 == 0 else None))


def large_cases() -> Iterator[Case]:
    for seed, (domain, size) in enumerate([(People, 160_000), (Register, 100_000), (People, 60_000)]):
        yield _from_made_up(-seed, made_up(1_000_000 + seed, size, domain, "some", faults=seed % 2))


def _from_made_up(seed: int, made: MadeUp) -> Case:
    first = made.rows["source"].min()
    told = {"linked": {"one_to_one": True}, "listed": {"no_duplicates_in": (first,)}}.get(made.shape, {})
    return case_of(f"{made.domain} {made.shape} {seed}", MADE_UP, made.rows, **told)


def public_sets(data: Path) -> dict[str, bool]:
    """Each table, and whether it is labelled only across its sources."""
    targets = pl.read_csv(data / "targets.csv").filter(pl.col("metric") != "bcubed")
    return dict(zip(targets["set"], targets["metric"] == "across", strict=True))


def family_of(name: str) -> str:
    return next((family for family in SIBLINGS if name.startswith(family + "-")), name)


def public_cases(folder: Path, across: bool) -> Iterator[Case]:
    references, truth = (pl.read_csv(folder / name, infer_schema=False) for name in ("references.csv", "truth.csv"))
    rows = references.join(truth, on="id", maintain_order="left").drop("id")
    about, rng, family = (folder / "SOURCE.md").read_text(), random.Random(folder.name), family_of(folder.name)
    told: dict[str, object] = {"one_to_one": True} if "Each source is duplicate-free" in about else {}
    told |= {"no_duplicates_in": ("left",)} if "The left source has no duplicates" in about else {}
    yield case_of(folder.name, family, _neighbourhood(rows, WHOLE, rng), across, **told)
    if told:
        yield case_of(f"{folder.name} untold", family, _neighbourhood(rows, WHOLE // 3, rng))
    for cut in range(CUTS):
        part = _reshaped(_neighbourhood(rows, int(log_uniform(rng, 30, 2000)), rng), across, rng)
        known = "source" in part.columns and ("one_to_one" in told or "left" in part["source"]) and rng.random() < 0.5
        if not across or part["source"].n_unique() > 1:
            yield case_of(f"{folder.name} cut {cut}", family, part, across, **(told if known else {}))


def _neighbourhood(rows: pl.DataFrame, size: int, rng: random.Random) -> pl.DataFrame:
    """Whole entities that stand together in the order of a column, so that look-alikes stay with each other."""
    if len(rows) <= size:
        return rows
    column = max(rows.drop("entity").columns, key=lambda name: rows[name].n_unique() * rng.uniform(0.6, 1))
    entities = rows.group_by("entity").agg(pl.len(), key=pl.col(column).str.to_lowercase().min()).sort("key", "entity")
    ends = entities["len"].clip(upper_bound=max(size // 4, 5)).cum_sum()
    start = rng.randint(0, max(ends[-1] - size, 0))
    chosen = rows.join(
        entities.filter(ends.is_between(start, start + size)), on="entity", how="semi", maintain_order="left"
    )
    return chosen.filter(pl.int_range(pl.len()).over("entity") < max(size // 4, 5))


def _reshaped(rows: pl.DataFrame, across: bool, rng: random.Random) -> pl.DataFrame:
    nth, lot = pl.int_range(pl.len()).over("entity"), pl.col("entity").rank("dense") * 37 % 100
    rows = rows.filter((nth == 0) | ((lot < rng.choice([0, 5, 30, 100, 100, 100])) & (nth < rng.choice([2, 4, 999]))))
    fields = [name for name in rows.columns if name not in ("entity", "source")]
    if rng.random() < 0.3 and not across:
        rows = rows.drop("source", strict=False)
    if rng.random() < 0.25:
        return rows.rename({name: f"x{at}" for at, name in enumerate(fields)})
    if rng.random() < 0.1:
        return rows.select(pl.exclude(fields), record=pl.concat_str(fields, separator=" ", ignore_nulls=True))
    return rows
