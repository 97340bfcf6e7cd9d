"""A reference's key: its id, SOURCE:ID where sources share ids, or else a hash of its row."""

import numpy as np
import polars as pl

from graphres.core.arrays import FEW_ROWS, Ints, mixed, text_hashes
from graphres.core.errors import InputError
from graphres.inputs.headers import folded
from graphres.inputs.values import LIST, trimmed


def given_ids(column: pl.Series, origin: str, advice: str = "") -> pl.Series:
    """The ids without the spaces around them. None may be empty."""
    if column.dtype == LIST:
        raise InputError(f"{origin}: the id column {column.name!r} holds lists.")
    ids = trimmed(column)
    if ids.has_nulls():
        raise InputError(
            f"{origin}: column {column.name!r} is empty in {ids.null_count():,} of {len(ids):,} records, first in "
            f"record {ids.is_null().arg_true()[0] + 1:,}. Every record needs an id.{advice}"
        )
    return ids


def row_keys(table: pl.DataFrame) -> pl.Series:
    """HASH-1, and HASH-2 for the same row again.

    Stored decisions refer to these keys, so the recipe must never change. It is a sum over the filled cells, so the
    order of the columns, an empty column, the letter case of a header and spaces around a value make no difference.
    """
    total = np.zeros(table.height, np.uint64)
    salts = text_hashes(pl.Series([folded(name) for name in table.columns], dtype=pl.String))
    for column, salt in zip(table, salts, strict=True):
        cells = trimmed(column)
        total += mixed(text_hashes(cells) ^ salt) * cells.is_not_null().to_numpy()
    digits = pl.Series(np.frombuffer(total.astype(">u8").tobytes().hex().encode(), "S16")).cast(pl.String)
    repeat = pl.int_range(1, pl.len() + 1).over("hash")
    return pl.DataFrame({"hash": total, "digits": digits}).select(pl.format("{}-{}", "digits", repeat)).to_series()


def order(keys: pl.Series) -> Ints:
    """The int32 rows that sort the keys. Sorting their first 8 bytes as numbers first is up to ten times as fast."""
    if len(keys) < FEW_ROWS:
        return keys.arg_sort().to_numpy().astype(np.int32)
    heads = (keys + "\0" * 8).cast(pl.Binary).bin.head(8).bin.reinterpret(dtype=pl.UInt64, endianness="big").to_numpy()
    rows = np.argsort(heads).astype(np.int32)
    equal = np.flatnonzero(np.diff(heads[rows]) == 0)
    tied = np.zeros(len(rows), bool)
    tied[equal] = tied[equal + 1] = True
    rows[tied] = rows[tied][keys[rows[tied]].arg_sort().to_numpy()]
    return rows


def qualify(sources: pl.Series, ids: pl.Series) -> pl.Series:
    return sources.fill_null("") + ":" + ids


def repeats(keys: pl.Series) -> tuple[int, int] | None:
    """The first two rows, from 0, that hold the first key to occur twice."""
    again = (~keys.is_first_distinct()).arg_true()
    return ((keys == keys[again[0]]).arg_true()[0], again[0]) if len(again) else None


def refuse_repeats(keys: pl.Series, origin: str) -> None:
    if rows := repeats(keys):
        raise InputError(
            f"{origin}: the id {keys[rows[0]]!r} is repeated, in records {rows[0] + 1:,} and {rows[1] + 1:,}. "
            "List each reference once."
        )
