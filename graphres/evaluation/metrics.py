"""Pairwise, B-cubed and purity. docs/evaluation.md defines them.

Each figure is a ratio of two sums over references. So one tally for each reference gives the figures of the whole, of
a block or of a fold, in time that follows the number of references and never the number of pairs.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from graphres.core.arrays import Floats, Ints, numbered
from graphres.evaluation.truth import Truth

MEASURES = {"pairwise": "Pairwise", "bcubed": "B-cubed", "purity": "Purity"}
ALPHA = 1 / 3
#: The columns of a tally. A pair counts at both of its ends.
COUNT, HITS, CLAIMED, DUE, PRECISION, RECALL, PURITY, INVERSE_PURITY, MEMBERSHIPS = range(9)


@dataclass(frozen=True)
class Score:
    precision: float
    recall: float
    f: float
    f_alpha: float


@dataclass(frozen=True)
class Scores:
    pairwise: Score
    bcubed: Score
    #: Its recall is inverse purity.
    purity: Score

    @classmethod
    def of(cls, figures: Floats) -> "Scores":
        return cls(*(Score(*row) for row in figures.tolist()))

    def __getitem__(self, measure: str) -> Score:
        return getattr(self, measure)


def tally(found: Ints, truth: Truth) -> Floats:
    """(references, 9). A reference that the truth leaves out has zeros, and counts for nothing in its cluster.

    B-cubed is the extended one of Amigó and others (2009), which is the plain one unless entities overlap.
    """
    covered, rows = truth.covered, np.zeros((truth.size, 9))
    clusters, held = numbered(pl.Series(found[covered])), truth.table[covered]
    kinds = _kinds(held)
    examples = held[np.unique(kinds, return_index=True)[1]]
    shared = examples @ examples.T
    cells, members = _counted(clusters, kinds), _counted(clusters, np.arange(len(covered)))
    sizes = np.bincount(clusters)[clusters]
    hits = _picked(cells @ shared.sign(), clusters, kinds)
    due = (shared.sign() @ np.bincount(kinds))[kinds]
    shared.data = 1 / shared.data
    overlaps = members @ held
    largest_part = overlaps.max(axis=0).toarray() / held.sum(axis=0).clip(1)
    rows[covered] = np.column_stack(
        [
            np.ones(len(covered)),
            hits - 1,
            sizes - 1,
            due - 1,
            hits / sizes,
            _picked(cells @ shared, clusters, kinds) / due,
            overlaps.max(axis=1).toarray()[clusters] / sizes,
            held @ largest_part,
            held.sum(axis=1),
        ]
    )
    return rows


def summed(rows: Floats, groups: Ints) -> Floats:
    """The tallies of each group, by its number."""
    return _counted(groups, np.arange(len(groups))) @ rows


def figures(sums: Floats, alpha: float = ALPHA) -> Floats:
    """From (..., 9) sums to (..., 3, 4): precision, recall, F and F-alpha of each measure. Nothing of nothing is 1."""
    precision = _ratio(sums[..., [HITS, PRECISION, PURITY]], sums[..., [CLAIMED, COUNT, COUNT]], 1)
    recall = _ratio(sums[..., [HITS, RECALL, INVERSE_PURITY]], sums[..., [DUE, COUNT, MEMBERSHIPS]], 1)
    means = [_ratio((1 + weight) * precision * recall, recall + weight * precision, 0) for weight in (1, alpha)]
    return np.stack([precision, recall, *means], axis=-1)


def _ratio(above: Floats, below: Floats, otherwise: float) -> Floats:
    return np.divide(above, below, out=np.full(above.shape, float(otherwise)), where=below > 0)


def _counted(rows: Ints, columns: Ints) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)))


def _picked(matrix: sparse.csr_array, rows: Ints, columns: Ints) -> Floats:
    """Unless the indices are sorted, each look-up scans its whole row."""
    return matrix.sorted_indices()[rows, columns]


def _kinds(held: sparse.csr_array) -> Ints:
    """Number the references so that those with the same entities share a number."""
    kinds, counts = held.indices[held.indptr[:-1]].astype(np.int64), np.diff(held.indptr)
    sets: dict[bytes, int] = {}
    for row in np.flatnonzero(counts > 1):
        entities = held.indices[held.indptr[row] : held.indptr[row + 1]].tobytes()
        kinds[row] = held.shape[1] + sets.setdefault(entities, len(sets))
    return numbered(pl.Series(kinds))
