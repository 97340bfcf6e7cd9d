"""Whether each source has duplicates of its own."""

import numpy as np

from graphres.core.arrays import Floats, Ints
from graphres.core.odds import sigmoid
from graphres.tables.table import Table

#: A source is as likely clean as not where its rows match each other this much less often than other sources' rows.
CLEAN_RATIO = 0.3
#: An estimate stays below what the user says.
SUREST = 0.9
#: A list has no duplicates to speak of if fewer than this share of its rows have a match.
FEW = 0.03
#: The pairs that count are sure by their log odds, or else are the best so many for each row.
SURE, BEST_SHARE = 1.5, 0.1
#: A pair counts half when its log odds are this far below those of an end's best. Namesakes are, and duplicates not.
NEAR_BEST = 1.0


def cleanliness(table: Table, left: Ints, right: Ints, odds: Floats) -> Floats:
    """For each source, from 0 to 1, how sure it is that the source has no duplicates.

    If references fell into sources at random, two rows of one source would match as often as two of different ones.
    """
    count, a, b = len(table.told_clean), table.sources[left], table.sources[right]
    if count == 1:
        return np.nan_to_num(table.told_clean)
    best = np.full(len(table), -np.inf, odds.dtype)
    np.maximum.at(best, np.r_[left, right], np.tile(odds, 2))
    sure = _sure(odds, len(table)) * sigmoid(2 * (odds - np.maximum(best[left], best[right]) + NEAR_BEST))
    sizes = np.bincount(table.sources, minlength=count)
    within = np.bincount(a, sure * (a == b), count)
    across = np.bincount(a, sure * (a != b), count) + np.bincount(b, sure * (a != b), count)
    expected = across * (sizes - 1) / (2 * np.maximum(sizes.sum() - sizes, 1))
    ratio = (within + 0.5) / (expected + 0.5)
    estimate = SUREST / (1 + (ratio / CLEAN_RATIO) ** 3)
    return np.where(np.isnan(table.told_clean), estimate, table.told_clean)


def clean_list(rate: float) -> float:
    """The same for a table's only source, from its summary's share of rows with a match."""
    return SUREST * float(np.exp(3 * rate) < FEW)


def _sure(odds: Floats, rows: int) -> Floats:
    """Where sources word things very differently, few pairs are sure, and the best ones must do."""
    count = min(int(BEST_SHARE * rows), len(odds) - 1)
    level = np.partition(odds, len(odds) - 1 - count)[-1 - count] if count > 0 else SURE
    return sigmoid(2 * (odds - np.clip(level, -1.0, SURE)))
