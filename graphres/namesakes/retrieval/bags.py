"""Bags of terms, and their weighting into one sparse matrix with a range of columns for each view of a reference.

A column belongs to one block, so a block's vectors do not depend on the blocks that it is handled with.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphres.core.arrays import Floats, Ints, kernel, mixed
from graphres.namesakes.retrieval.background import Background

#: A reference keeps this many of the terms that it shares in one view, the heaviest.
MOST_TERMS = 250
#: A name counts as if it had this many more references, so that among few a shared term is still rare.
UNSEEN = 10


class Bag(NamedTuple):
    """Reference `rows[i]`, which rise, holds the term `keys[i]` with the weight `amounts[i]`, or else 1."""

    rows: Ints
    keys: Ints
    amounts: Floats | None = None


class View(NamedTuple):
    """One way to look at a reference."""

    bag: str
    #: Its share in the similarity by which candidates are found.
    share: float
    #: The powers of a term's inverse frequency under this name, and under other names.
    local: float = 1.0
    background: float = 1.0
    #: If some views have this, two references are one person's only if they share a term in one of them.
    ties: bool = False


class Counts(NamedTuple):
    #: References by terms: summed amounts.
    matrix: sparse.csr_array
    #: Each column's term and block.
    keys: Ints
    blocks: Ints


@dataclass(frozen=True)
class Vectors:
    """A row for each reference, of length 1 in each view that it has terms in; or for each cluster, their sum."""

    views: tuple[str, ...]
    #: Only the terms that two references share. Rows are in the order of their blocks.
    matrix: sparse.csr_array
    #: The view of each column.
    view_of: Ints
    #: (rows, views): the squared length of the terms that are not in the matrix, and of all terms.
    private: Floats
    squares: Floats

    @classmethod
    def of(cls, views: tuple[str, ...], matrix: sparse.csr_array, view_of: Ints, private: Floats) -> "Vectors":
        shared = _squares(matrix.indptr, matrix.indices, matrix.data, view_of, len(views))
        return cls(views, matrix, view_of, private, private + shared)

    def weights(self, by_view: Mapping[str, float]) -> Floats:
        """A weight for each view, 0 for those that are not named."""
        return np.array([by_view.get(view, 0) for view in self.views], np.float32)

    def only(self, views: Collection[str]) -> "Vectors":
        """These vectors without the terms of the other views, which then agree in nothing. They compare faster."""
        kept = np.flatnonzero(np.array([view in views for view in self.views])[self.view_of])
        return replace(self, matrix=self.matrix[:, kept], view_of=self.view_of[kept])

    def summed(self, members: sparse.csr_array) -> "Vectors":
        """The vectors of clusters, given a matrix of clusters by references."""
        return Vectors.of(self.views, members @ self.matrix, self.view_of, members @ self.private)


def count(bag: Bag, blocks: Ints) -> Counts:
    """`blocks` gives each reference's block, and rises."""
    amounts = np.ones(len(bag.rows), np.float32) if bag.amounts is None else bag.amounts.astype(np.float32)
    starts = np.searchsorted(bag.rows, np.arange(len(blocks) + 1, dtype=bag.rows.dtype))
    data, columns, offsets, keys, owners = _tally(starts, np.array(bag.keys), amounts, blocks.astype(np.int32))
    return Counts(sparse.csr_array((data, columns, offsets), shape=(len(blocks), len(keys))), keys, owners)


def weigh(counts: dict[str, Counts], views: dict[str, View], blocks: Ints, background: Background) -> Vectors:
    """TF-IDF with a damped term frequency, and an IDF under this name times one under other names."""
    sizes = np.bincount(blocks)
    matrices, private = [], []
    for view in views.values():
        matrix, keys, owners = counts[view.bag]
        holders = np.bincount(matrix.indices, minlength=len(keys))
        rarity = (np.log((sizes[owners] + UNSEEN) / holders) / np.log(sizes[owners] + UNSEEN)) ** view.local
        if view.background:
            rarity *= background.rarity(view.bag, keys) ** view.background
        arrays = (matrix.indptr, matrix.indices, matrix.data, rarity.astype(np.float32), holders > 1)
        data, columns, offsets, unshared = _unit_rows(*arrays)
        matrices.append(sparse.csr_array((data, columns, offsets), shape=(len(blocks), int((holders > 1).sum()))))
        private.append(unshared)
    view_of = np.repeat(np.arange(len(views), dtype=np.uint8), [matrix.shape[1] for matrix in matrices])
    return Vectors.of(tuple(views), sparse.hstack(matrices, format="csr"), view_of, np.column_stack(private))


@kernel
def _tally(starts: Ints, keys: Ints, amounts: Floats, blocks: Ints) -> tuple[Floats, Ints, Ints, Ints, Ints]:
    """CSR arrays, and each column's key and block. Columns are numbered as they first appear."""
    data, columns = np.empty(len(keys), np.float32), np.empty(len(keys), np.int32)
    offsets = np.zeros(len(starts), np.int32)
    terms, owners = np.empty(len(keys), np.uint64), np.empty(len(keys), np.int32)
    last_entry = np.empty(len(keys), np.int32)
    slots = 16
    while slots < 1.3 * len(keys):
        slots *= 2
    table, width, filled = np.full(slots, -1, np.int32), 0, 0
    for row in range(len(blocks)):
        salt = mixed(np.uint64(blocks[row]))
        for at in range(starts[row], starts[row + 1]):
            slot = np.int64((keys[at] ^ salt) & np.uint64(slots - 1))
            while table[slot] >= 0 and (terms[table[slot]] != keys[at] or owners[table[slot]] != blocks[row]):
                slot = (slot + 1) & (slots - 1)
            if table[slot] < 0:
                table[slot], terms[width], owners[width], last_entry[width] = width, keys[at], blocks[row], -1
                width += 1
            column = table[slot]
            if last_entry[column] < offsets[row]:
                last_entry[column], columns[filled], data[filled] = filled, column, 0
                filled += 1
            data[last_entry[column]] += amounts[at]
        offsets[row + 1] = filled
    return data[:filled].copy(), columns[:filled].copy(), offsets, terms[:width].copy(), owners[:width].copy()


@kernel
def _unit_rows(
    starts: Ints, columns: Ints, amounts: Floats, rarity: Floats, shared: Ints
) -> tuple[Floats, Ints, Ints, Floats]:
    """CSR arrays of each row's heaviest shared terms, scaled by its whole length, and the squared length left over."""
    place = np.cumsum(shared) - 1
    data, kept = np.empty(len(columns), np.float32), np.empty(len(columns), np.int32)
    offsets, private = np.zeros(len(starts), np.int32), np.zeros(len(starts) - 1, np.float32)
    for row in range(len(private)):
        first, filled, square = offsets[row], offsets[row], 0.0
        for at in range(starts[row], starts[row + 1]):
            weight = rarity[columns[at]] * (amounts[at] if amounts[at] <= 1 else 1 + np.log(amounts[at]))
            square += weight * weight
            if shared[columns[at]] and weight > 0:
                data[filled], kept[filled] = weight, place[columns[at]]
                filled += 1
        floor = _floor(data[first:filled])
        left, end, filled = square, filled, first
        for at in range(first, end):
            if data[at] >= floor and filled - first < 2 * MOST_TERMS:
                left -= data[at] * data[at]
                data[filled], kept[filled] = data[at] / np.sqrt(square), kept[at]
                filled += 1
        offsets[row + 1], private[row] = filled, max(left, 0) / square if square else 0
    return data[: offsets[-1]].copy(), kept[: offsets[-1]].copy(), offsets, private


@kernel
def _floor(weights: Floats) -> float:
    """A weight that about MOST_TERMS of these reach, by bisection."""
    low, high = 0.0, 8.0
    for _ in range(10 if len(weights) > MOST_TERMS else 0):
        middle, above = (low + high) / 2, 0
        for weight in weights:
            above += weight >= middle
        low, high = (middle, high) if above >= MOST_TERMS else (low, middle)
    return low


@kernel
def _squares(starts: Ints, columns: Ints, data: Floats, view_of: Ints, views: int) -> Floats:
    squares = np.zeros((len(starts) - 1, views), np.float32)
    for row in range(len(squares)):
        for at in range(starts[row], starts[row + 1]):
            squares[row, view_of[columns[at]]] += data[at] * data[at]
    return squares
