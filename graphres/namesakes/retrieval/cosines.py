"""Cosines between the rows of `Vectors`: each row's nearest, and every view of given pairs. Memory is linear."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphres.core.arrays import Floats, Ints, distinct, kernel, pair_codes, pair_ends
from graphres.namesakes.retrieval.bags import Vectors

#: In a block of up to this many rows, all pairs are compared. In a larger one a row meets only the nearest in order
#: of those that hold a frequent term, so that time stays linear.
EXACT = 3000
LEAST_WINDOW = 100


class Overlap(NamedTuple):
    """(pairs, views) each, NaN where a row has no terms in a view."""

    cosine: Floats
    #: The share of the left row's squared length that lies in terms of the right row, and the reverse.
    left: Floats
    right: Floats


def nearest(vectors: Vectors, shares: Floats, blocks: Ints, k: int) -> tuple[Ints, Ints]:
    """The pairs, sorted, in which one row is among the other's k nearest by the cosines weighted with `shares`."""
    matrix = vectors.matrix
    scale = np.sqrt(np.maximum(shares, 0) / np.maximum(vectors.squares, 1e-12)).astype(np.float32)
    data = _scaled(matrix.indptr, matrix.indices, matrix.data, vectors.view_of, scale)
    holders = sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape).tocsc()
    sizes = np.bincount(blocks)
    window = np.maximum(EXACT**2 // sizes.clip(1), LEAST_WINDOW)[blocks]
    found = _nearest(matrix.indptr, matrix.indices, data, holders.indptr, holders.indices, holders.data, window, k)
    rows, places = np.nonzero(found >= 0)
    return pair_ends(distinct(pair_codes(rows, found[rows, places])))


def overlap(vectors: Vectors, left: Ints, right: Ints) -> Overlap:
    """Fastest when equal values of `left` are together."""
    matrix = vectors.matrix
    ends = np.array(left, np.int32), np.array(right, np.int32)
    sums = _overlap(matrix.indptr, matrix.indices, matrix.data, vectors.view_of, len(vectors.views), *ends)
    squares = np.where(vectors.squares > 0, vectors.squares, np.nan)
    ours, theirs = squares[left], squares[right]
    cosine = sums[0] / np.sqrt(ours * theirs)
    return Overlap(cosine, sums[1] / ours + 0 * theirs, sums[2] / theirs + 0 * ours)


@kernel
def _scaled(starts: Ints, columns: Ints, data: Floats, view_of: Ints, scale: Floats) -> Floats:
    scaled = np.empty(len(data), np.float32)
    for row in range(len(scale)):
        for at in range(starts[row], starts[row + 1]):
            scaled[at] = data[at] * scale[row, view_of[columns[at]]]
    return scaled


@kernel
def _nearest(
    starts: Ints, columns: Ints, data: Floats, firsts: Ints, holders: Ints, weights: Floats, window: Ints, k: int
) -> Ints:
    """(rows, k) neighbours, -1 for none, from a matrix by rows and by columns. Each pair is summed once."""
    size = len(starts) - 1
    found, strength = np.full((size, k), -1, np.int32), np.zeros((size, k), np.float32)
    sums, met = np.zeros(size, np.float32), np.empty(size + 1, np.int32)
    own = firsts[:-1].copy()
    for row in range(size):
        count = 0
        for at in range(starts[row], starts[row + 1]):
            column, weight = columns[at], data[at]
            own[column] += 1
            if weight > 1e-6:
                for entry in range(own[column], min(firsts[column + 1], own[column] + window[row])):
                    other = np.uint32(holders[np.uint32(entry)])
                    met[count] = other
                    count += sums[other] == 0
                    sums[other] += weight * weights[np.uint32(entry)] + np.float32(1e-20)
        for place in range(count):
            other = met[place]
            for end, neighbour in ((row, np.int64(other)), (np.int64(other), row)):
                at = k
                while at and sums[other] > strength[end, at - 1]:
                    at -= 1
                    if at + 1 < k:
                        found[end, at + 1], strength[end, at + 1] = found[end, at], strength[end, at]
                if at < k:
                    found[end, at], strength[end, at] = neighbour, sums[other]
            sums[other] = 0
    return found


@kernel
def _overlap(starts: Ints, columns: Ints, data: Floats, view_of: Ints, views: int, left: Ints, right: Ints) -> Floats:
    """(3, pairs, views): over the terms that a pair shares, the sums of products, and of each side's squares."""
    sums = np.zeros((3, len(left), views), np.float32)
    dense, spread = np.zeros(len(view_of), np.float32), -1
    for pair in range(len(left)):
        if left[pair] != spread:
            for at in range(starts[spread], starts[spread + 1]) if spread >= 0 else range(0):
                dense[columns[at]] = 0
            spread = left[pair]
            for at in range(starts[spread], starts[spread + 1]):
                dense[columns[at]] = data[at]
        for at in range(starts[right[pair]], starts[right[pair] + 1]):
            column = np.uint32(columns[np.uint32(at)])
            if dense[column] != 0:
                ours, theirs, view = dense[column], data[at], view_of[column]
                sums[0, pair, view] += ours * theirs
                sums[1, pair, view] += ours * ours
                sums[2, pair, view] += theirs * theirs
    return sums
