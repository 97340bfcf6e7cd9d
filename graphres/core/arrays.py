"""Flat arrays, the currency between stages. A pair is ordered in one place: `pair_codes`."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphres.core.compiling import kernel as kernel

Ints = NDArray[Any]
Floats = NDArray[Any]
Bools = NDArray[np.bool_]
#: JSON values and numpy arrays, nested in dicts and lists: what a model file or another machine can take.
Plain = dict[str, Any]
#: Below this many rows, starting a thread or a polars query costs more than the work.
FEW_ROWS = 2_000


def no_rows() -> Ints:
    return np.empty(0, np.int32)


def places(positions: Ints, size: int) -> Ints:
    """For each of `size` rows, its place in `positions`, or -1."""
    place = np.full(size, -1, np.int32)
    place[positions] = np.arange(len(positions))
    return place


def spans(starts: Ints, counts: Ints) -> Ints:
    """The ranges of these starts and lengths, joined."""
    return np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())


def pair_codes(left: Ints, right: Ints) -> Ints:
    """One int64 for each unordered pair. Codes sort by the smaller end, then the larger."""
    return np.minimum(left, right).astype(np.int64) << 32 | np.maximum(left, right)


def pair_ends(codes: Ints) -> tuple[Ints, Ints]:
    return (codes >> 32).astype(np.int32), (codes & 0xFFFFFFFF).astype(np.int32)


def distinct(values: Ints) -> Ints:
    """The values once each, sorted. Several times as fast as `np.unique`, which hashes."""
    ordered = np.sort(values)
    return ordered[np.r_[True, ordered[1:] != ordered[:-1]]] if len(ordered) else ordered


def numbered(values: pl.Series) -> Ints:
    """0, 1, 2... for the distinct values in sorted order, and -1 for null, as int32."""
    return (values.rank("dense").cast(pl.Int32).fill_null(0) - 1).to_numpy()


def first_of(groups: Ints) -> Ints:
    """For each row, the first row that has its value: a canonical name for a cluster, as int32."""
    if len(groups) < FEW_ROWS:
        _, first, inverse = np.unique(np.asarray(groups), return_index=True, return_inverse=True)
        return first[inverse].astype(np.int32)
    rows = pl.DataFrame({"group": groups}).select(pl.int_range(pl.len(), dtype=pl.Int32).alias("row"), "group")
    return rows.select(pl.col("row").first().over("group")).to_series().to_numpy(writable=True)


def text_bytes(texts: pl.Series) -> tuple[Ints, Ints]:
    """All the texts as one uint8 array of UTF-8, and the n + 1 offsets into it. Null is empty."""
    filled = texts.fill_null("") if texts.has_nulls() else texts
    offsets = np.zeros(len(texts) + 1, np.int64)
    np.cumsum(filled.str.len_bytes().to_numpy(), out=offsets[1:])
    return np.frombuffer(filled.str.join("").cast(pl.Binary).item(), np.uint8), offsets


def text_hashes(texts: pl.Series) -> Ints:
    """A uint64 for each text that is the same on every machine and in every release, unlike polars' own."""
    return _hash_spans(*text_bytes(texts))


@kernel
def stable_order(keys: Ints, bound: int) -> Ints:
    """The positions that sort these keys, which are below `bound`. A counting sort."""
    starts = np.zeros(bound + 1, np.int64)
    for key in keys:
        starts[key + 1] += 1
    starts = np.cumsum(starts)
    order = np.empty(len(keys), np.int64)
    for at in range(len(keys)):
        order[starts[keys[at]]] = at
        starts[keys[at]] += 1
    return order


@kernel
def mixed(value: Any) -> Any:
    """Scramble a uint64, or an array of them (the SplitMix64 finaliser)."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@kernel
def _hash_spans(data: Ints, offsets: Ints) -> Ints:
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for text in range(len(hashes)):
        value = np.uint64(0xCBF29CE484222325)
        for at in range(offsets[text], offsets[text + 1]):
            value = (value ^ np.uint64(data[at])) * np.uint64(0x100000001B3)
        hashes[text] = mixed(value)
    return hashes
