"""How well a query's fields agree with a row's, whatever else the dataset holds."""

import numpy as np

from graphres.core.arrays import Ints
from graphres.core.protocol import Similarity
from graphres.tables.comparison import Comparer
from graphres.tables.features import CONTAINED, EQUAL, MISSING
from graphres.tables.pair_classifier import pools_of
from graphres.tables.table import Table

#: Every word weighs this much, so that no figure depends on the dataset's frequencies.
WORD_WEIGHT = 10.0
#: The weight of an attribute that names the entity, of another that identifies it, and of any other.
ROLE_WEIGHTS = np.array([3.0, 1.5, 0.5])
#: The likeness of a part, such as the given name, that only one of the two has; and the most for unequal values.
ABSENT_PART, UNEQUAL = 0.5, 0.98
CHUNK = 4096


def similarity(table: Table, left: Ints, right: Ints) -> Similarity:
    layout, counted = table.layout, table.dataset.frequencies
    flat = counted._replace(
        surprisals=np.full_like(counted.surprisals, WORD_WEIGHT), trigrams=np.ones_like(counted.trigrams)
    )
    comparer, scores, agreed = Comparer.of(layout, flat), [np.empty(0)], []
    starts, sizes = comparer.fields[:-1], np.diff(comparer.fields)
    for low in range(0, len(left), CHUNK):
        ends = left[low : low + CHUNK], right[low : low + CHUNK]
        compared = comparer.compare(table.records, *ends)
        own = [comparer.compare(table.records, end, end).levels != MISSING for end in ends]
        levels, fields = compared.levels, compared.fields
        # A slip costs the share of the word's letters that it changes, which is half of what its match lacks.
        graded = np.minimum(fields["likeness"] + fields["slip"] * fields["likeness"] / 2, UNEQUAL)
        likeness = np.where(levels == EQUAL, 1, np.where(levels == MISSING, ABSENT_PART * (own[0] | own[1]), graded))
        parts = np.add.reduceat((own[0] | own[1]).astype(int), starts, axis=1)
        whole = np.add.reduceat(likeness, starts, axis=1) / np.maximum(parts, 1)
        spelled = np.minimum(np.maximum.reduceat(fields["spelling"], starts, axis=1), UNEQUAL)
        both = np.logical_or.reduceat(levels != MISSING, starts, axis=1)
        whole = np.where(sizes > 1, np.maximum(whole, spelled), np.maximum(whole, (whole + spelled) / 2))
        weights = ROLE_WEIGHTS[pools_of(layout)[starts]] * both
        scores.append((whole * weights).sum(axis=1) / np.maximum(weights.sum(axis=1), 1e-9))
        agreeing = both & np.logical_and.reduceat((levels >= CONTAINED) | (levels == MISSING), starts, axis=1)
        agreed += [[layout.attributes[at].name for at in np.flatnonzero(row)] for row in agreeing]
    return Similarity(np.concatenate(scores), agreed)
