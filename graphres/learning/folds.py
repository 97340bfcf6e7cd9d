"""Folds for cross-validation. Labels are held out by whole blocks or whole entities, never by single pairs."""

import numpy as np

from graphres.core.arrays import Ints, first_of
from graphres.core.references import Labels

#: With fewer labelled blocks than this, entities are held out instead.
FEWEST_BLOCKS = 8


def label_units(labels: Labels, blocks: Ints | None = None) -> Ints:
    """For each reference, what it is held out with, numbered from 0: its block or its entity. -1 without a label.

    A reference that is only in labelled pairs goes with the left end of one of them.
    """
    units = np.where(labels.entities >= 0, first_of(labels.entities), -1)
    for ends in (labels.left, labels.right):
        free = units[ends] < 0
        units[ends[free]] = np.where(units[labels.left] < 0, labels.left, units[labels.left])[free]
    known = units >= 0
    if blocks is not None:
        counts = np.bincount(blocks[known], minlength=1)
        if np.count_nonzero(counts) >= FEWEST_BLOCKS and 2 * counts.max() <= counts.sum():
            units = np.where(known, blocks, -1)
    units[known] = np.unique(units[known], return_inverse=True)[1]
    return units


def deal(units: Ints, count: int, ties: Ints | None = None) -> Ints:
    """Each row's fold, or -1 where its unit is. Units are dealt out largest first, so that the folds are about equal.

    `ties` has a number for each unit, which orders those of one size.
    """
    sizes = np.bincount(units[units >= 0], minlength=1)
    place = np.argsort(np.lexsort((np.arange(len(sizes)) if ties is None else ties, -sizes)))
    return np.where(units >= 0, place[units] % count, -1)


def of_pairs(values: Ints, left: Ints, right: Ints) -> Ints:
    """A pair's fold or unit: that of its left end or, if that has none, of its right."""
    return np.where(values[left] < 0, values[right], values[left])
