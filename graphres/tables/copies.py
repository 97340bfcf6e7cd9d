"""From a table's rows back to all its references: the third and later of identical rows follow the first two."""

from dataclasses import dataclass

import numpy as np

from graphres.core.arrays import Ints, first_of, pair_codes
from graphres.tables.table import Table


@dataclass(frozen=True)
class Copies:
    table: Table
    #: The references that the table does not hold, and for each, the two rows that speak for it.
    references: Ints
    firsts: Ints
    seconds: Ints

    @classmethod
    def of(cls, table: Table) -> "Copies":
        left_out = np.ones(len(table.originals), bool)
        left_out[table.references] = False
        references, originals = np.flatnonzero(left_out), table.originals[table.references]
        later = np.flatnonzero(originals != np.arange(len(table)))[::-1]
        second = np.zeros(len(table), np.int64)
        second[originals[later]] = later
        return cls(table, references, table.originals[references], second[table.originals[references]])

    @property
    def codes(self) -> Ints:
        """For each copy, the pair that speaks for it."""
        return pair_codes(self.firsts, self.seconds)

    def clusters(self, of_rows: Ints) -> Ints:
        clusters = np.arange(len(self.table.originals))
        clusters[self.table.references] = self.table.references[of_rows]
        follows = of_rows[self.firsts] == of_rows[self.seconds]
        clusters[self.references[follows]] = self.table.references[of_rows[self.firsts[follows]]]
        return clusters

    def partners(self) -> Ints:
        """For each copy, an earlier one. They form a binary tree, so that none has many candidates or a long path."""
        order = np.argsort(self.firsts, kind="stable")
        start = first_of(self.firsts[order])
        nth = np.arange(len(order)) - start
        partners = np.empty(len(order), np.int64)
        earlier = self.references[order][start + np.maximum(nth - 2, 0) // 2]
        partners[order] = np.where(nth < 2, self.table.references[self.firsts[order]], earlier)
        return partners
