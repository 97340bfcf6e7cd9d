"""Which labelled references are held out together: whole blocks or whole entities, never single pairs."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from graphres.core.arrays import Ints, first_of, numbered, text_hashes
from graphres.core.errors import InputError
from graphres.core.references import Labels, References
from graphres.learning import folds

SPLITS = ("block", "entity")
FOLDS = 5
#: Split by entity, each fold is cut into groups, to make about this many for the t-test.
GROUPS = 20


@dataclass(frozen=True)
class Folds:
    split: str
    count: int
    #: For each reference, its fold and its unit, or -1. A unit is a block or, split by entity, a group of a fold.
    fold: Ints
    unit: Ints
    units: list[str]


def deal(references: References, labels: Labels, count: int | None, split: str | None, leave_one_out: bool) -> Folds:
    """Deal the labelled blocks or entities out to the folds, the largest first, so that folds are about equal."""
    _check(references, labels, count, split, leave_one_out)
    known = labels.entities >= 0
    names = (
        pl.Series([], dtype=pl.String) if references.blocks is None else references.blocks.set(pl.Series(~known), None)
    )
    units = names.drop_nulls().unique().sort().to_list()
    split = split or ("block" if leave_one_out or len(units) > 1 else "entity")
    groups = numbered(names if split == "block" else pl.Series(first_of(labels.entities)).set(pl.Series(~known), None))
    held = np.flatnonzero(groups >= 0)
    _, firsts, sizes = np.unique(groups[held], return_index=True, return_counts=True)
    count = len(sizes) if leave_one_out else count or min(FOLDS, len(sizes))
    if not 2 <= count <= len(sizes):
        raise InputError(
            f"{max(count, 2)} folds need as many labelled {'blocks' if split == 'block' else 'entities'}, and there "
            f"are {len(sizes)}. Label more" + (", or pass --split entity." if split == "block" else ".")
        )
    ties = text_hashes(references.keys[held[firsts]])
    fold = folds.deal(groups, count, ties)
    if split == "block":
        return Folds(split, count, fold, groups, units)
    parts = min(-(-GROUPS // count) * count, len(sizes))
    unit = folds.deal(groups, parts, ties)
    return Folds(split, count, fold, unit, [f"group {number + 1}" for number in range(parts)])


def _check(references: References, labels: Labels, count: int | None, split: str | None, leave_one_out: bool) -> None:
    if len(labels.same):
        raise InputError(
            "compare needs labels as id and entity. Pairs cannot be scored as clusters, or held out whole."
        )
    if split not in (None, *SPLITS):
        raise InputError(f"There is no split {split!r}. Choose block or entity.")
    if count is not None and (count < 2 or leave_one_out):
        raise InputError("Give either --folds, of 2 or more, or --leave-one-out.")
    if leave_one_out and split == "entity":
        raise InputError("--leave-one-out holds out one block at a time. To split by entity, use --folds.")
    if references.blocks is None and (leave_one_out or split == "block"):
        raise InputError("To hold out blocks, name their column with --block.")
