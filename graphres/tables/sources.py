"""Whether each source has duplicates of its own."""

import numpy as np

from graphres.core.arrays import Floats, Ints
from graphres.tables.table import Table

#: A source is as likely clean as not where its rows match each other this much less often than other sources' rows.
CLEAN_RATIO = 0.25
#: An estimate stays below what the user says.
SUREST = 0.9


def cleanliness(table: Table, left: Ints, right: Ints, probability: Floats) -> Floats:
    """For each source, from 0 to 1, how sure it is that the source has no duplicates.

    If references fell into sources at random, two rows of one source would match as often as two of different ones.
    """
    count, a, b, sure = len(table.told_clean), table.sources[left], table.sources[right], probability**4
    sizes = np.bincount(table.sources, minlength=count)
    within = np.bincount(a, sure * (a == b), count)
    across = np.bincount(a, sure * (a != b), count) + np.bincount(b, sure * (a != b), count)
    expected = across * (sizes - 1) / (2 * np.maximum(sizes.sum() - sizes, 1))
    ratio = (within + 0.5) / (expected + 0.5)
    estimate = SUREST / (1 + (ratio / CLEAN_RATIO) ** 2) * (count > 1)
    return np.where(np.isnan(table.told_clean), estimate, table.told_clean)
