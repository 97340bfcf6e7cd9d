"""The true entities, and any tool's clustering set beside them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import polars as pl
from scipy import sparse

from graphres.core.arrays import Bools, Ints, distinct, numbered
from graphres.core.errors import InputError
from graphres.core.progress import say
from graphres.core.references import References
from graphres.core.settings import Settings
from graphres.inputs import lookup
from graphres.inputs.headers import find, listed
from graphres.inputs.keys import qualify
from graphres.inputs.references import read_references
from graphres.inputs.systems import CLUSTER_COLUMNS, as_proposal
from graphres.inputs.values import as_list, trimmed


@dataclass(frozen=True)
class Truth:
    """Reference `members[i]`, one of `size`, is in `entities[i]`. It may be in several entities, or in none."""

    size: int
    members: Ints
    entities: Ints
    #: What the truth calls the entity of each membership.
    names: pl.Series

    @classmethod
    def of(cls, size: int, members: Ints, names: pl.Series) -> "Truth":
        rows = pl.DataFrame({"member": members, "name": names}).unique().sort("member", "name")
        return cls(size, rows["member"].to_numpy(), numbered(rows["name"]), rows["name"])

    @cached_property
    def covered(self) -> Ints:
        return distinct(self.members)

    @cached_property
    def table(self) -> sparse.csr_array:
        """(references, entities), one for each membership."""
        shape = (self.size, self.entities.max(initial=0) + 1)
        return sparse.csr_array((np.ones(len(self.members)), (self.members, self.entities)), shape)

    def among(self, keep: Bools) -> "Truth":
        rows = keep[self.members]
        return Truth(self.size, self.members[rows], self.entities[rows], self.names.filter(rows))

    def within(self, blocks: Ints) -> "Truth":
        """The truth with each entity cut at the blocks' borders."""
        return Truth(self.size, self.members, cut(self.entities, blocks[self.members]), self.names)

    def same(self, left: Ints, right: Ints) -> Bools:
        return (self.table[left] * self.table[right]).sum(axis=1) > 0


def cut(groups: Ints, blocks: Ints) -> Ints:
    return numbered(pl.Series(blocks.astype(np.int64) << 32 | groups))


def memberships(table: pl.DataFrame, id_column: str | None, origin: str, block: str | None = None) -> pl.DataFrame:
    """A row for each membership: `id`, `entity`, and perhaps `source` and `block`. An empty entity says nothing."""
    column = find(table.columns, "entity", *CLUSTER_COLUMNS, "label")
    if column is None or (not lookup.is_result(table) and lookup.pairs_in(table, id_column, origin)):
        raise InputError(f"{origin} needs the columns id and entity. It has {listed(table.columns)}.")
    rows = pl.DataFrame(lookup.ids_in(table, column, id_column, origin) | {"entity": as_list(table[column])})
    rows = with_block(rows, table, block).explode("entity")
    rows = rows.with_columns(entity=lookup.group_names(rows["entity"], rows["id"])).drop_nulls("entity")
    if rows.is_empty():
        raise InputError(f"{origin} gives no reference an entity: its column {column!r} is empty.")
    return rows


def with_block(rows: pl.DataFrame, table: pl.DataFrame, block: str | None) -> pl.DataFrame:
    """The rows that were read from this table, with its block column if it has one."""
    column = find(table.columns, block) if block and "id" in rows.columns else None
    return rows if column is None else rows.with_columns(block=trimmed(table[column]))


def truth_on(references: References, rows: pl.DataFrame, origin: str) -> Truth:
    return Truth.of(len(references), lookup.positions(rows, "id", references, origin), rows["entity"])


def clustering_on(references: References, result: pl.DataFrame, origin: str) -> tuple[Ints, pl.Series]:
    """Each reference's cluster, and the result's name for it or else the id of its first reference."""
    found = as_proposal("result", result, references, origin).clusters["result"]
    names = references.keys[found]
    if "cluster" in result.columns:
        named = result.drop_nulls("cluster")
        names = names.scatter(lookup.positions(named, "id", references, origin), named["cluster"])
    return found, names


def named_references(
    result: pl.DataFrame, truth: pl.DataFrame, origins: tuple[str, str]
) -> tuple[References, pl.DataFrame, pl.DataFrame]:
    """The references that either table names, and both tables with their ids spelled alike."""
    choices = product(_spellings(result), _spellings(truth))
    result, truth = min(choices, key=lambda tables: len(_absent(*tables)))
    absent, total = _absent(result, truth), truth["id"].n_unique()
    if len(absent) == total and len(result):
        raise InputError(
            f"{origins[0]} and {origins[1]} have no id in common. The first has ids such as {_ids(result)[0]!r}, "
            f"and the second {absent[0]!r}."
        )
    if len(absent) and "cluster" in result.columns:
        lacking = f"{len(absent):,} of the {total:,} references in {origins[1]}"
        say(f"{origins[0]} lacks {lacking}, such as {absent[0]!r}. Each counts as a cluster of its own.")
    ids = pl.concat([_ids(result), absent]).unique().to_frame()
    given = [table.select("id", "block").drop_nulls() for table in (result, truth) if "block" in table.columns]
    if given:
        ids = ids.join(pl.concat(given).unique("id", keep="first"), on="id", how="left")
    return read_references(ids, Settings(block="block" if given else None)), result, truth


def _ends(table: pl.DataFrame) -> dict[str, str]:
    return {"id": "source"} if "id" in table.columns else {"left": "left_source", "right": "right_source"}


def _ids(table: pl.DataFrame) -> pl.Series:
    return pl.concat([table[end].alias("id") for end in _ends(table)])


def _absent(result: pl.DataFrame, truth: pl.DataFrame) -> pl.Series:
    return truth["id"].filter(~truth["id"].is_in(_ids(result).implode())).unique(maintain_order=True)


def _spellings(table: pl.DataFrame) -> list[pl.DataFrame]:
    """The table with bare ids, unless its sources share some, and with SOURCE:ID."""
    ends = _ends(table)
    if not set(ends.values()) <= set(table.columns):
        return [table]
    full = table.with_columns(qualify(table[source], table[end]).alias(end) for end, source in ends.items())
    return [full] if _ids(full).n_unique() > _ids(table).n_unique() else [table, full]
