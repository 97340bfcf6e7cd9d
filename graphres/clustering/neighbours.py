"""Each node's strongest edges."""

import numpy as np
import polars as pl

from graphres.core.arrays import Bools, Floats, Ints


def ranks(size: int, left: Ints, right: Ints, weight: Floats) -> tuple[Ints, Ints]:
    """Each edge's place among the edges at its left end and at its right end; 0 is the strongest.

    Ties go to the lower neighbour, and NaN comes last.
    """
    ends = np.r_[left, right]
    halves = pl.DataFrame({"end": ends, "weight": -np.r_[weight, weight], "other": np.r_[right, left]})
    order = halves.select(pl.arg_sort_by("end", "weight", "other")).to_series().to_numpy()
    degree = np.bincount(ends, minlength=size)
    place = np.empty(len(ends), np.int32)
    place[order] = np.arange(len(ends)) - np.repeat(np.cumsum(degree) - degree, degree)
    return place[: len(left)], place[len(left) :]


def mutual_knn(size: int, left: Ints, right: Ints, weight: Floats, k: int) -> Bools:
    """The edges on which each end is among the other's k strongest (Stein and Meyer zu Eissen, section 2)."""
    if np.bincount(np.r_[left, right]).max(initial=0) <= k:
        return np.ones(len(left), bool)
    return np.maximum(*ranks(size, left, right, weight)) < k
