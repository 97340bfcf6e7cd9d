"""How many rows have a match, seen from how each row's best candidate scores.

On an unfamiliar table the pair classifier ranks well, but its log odds may all be too high or too low. Where the true
matches begin then shows in the spread of the best scores: across sources, and beside that within a source, which for a
source without duplicates is how mere look-alikes score.
"""

import numpy as np

from graphres.core.arrays import Floats, Ints

#: Log odds are cut off here, and a row without a candidate counts as this far below even.
FAR = 10.0
#: Curves have a point for every `STEP` of log odds, and densities are taken over this many points.
STEP, WINDOW = 0.5, 5
POINTS = int(2 * FAR / STEP) + 1
#: The two curves of a source, and what is read off each.
ACROSS, WITHIN = range(2)
ABOVE, DENSITY, SLOPE = range(3)
#: A summary tells the share of rows whose best candidate is above each of these log odds.
THRESHOLDS = (-3.0, 0.0, 3.0)
#: Rows that score as low as this share of the decoys have no match. They show how many rows have none (Storey 2002).
LOW_SHARE = 0.5


def curve(best: Floats) -> Floats:
    """float32 (POINTS, 3): at each log odds, the share of rows whose best is above, and the density and its slope."""
    points = np.rint((np.clip(best, -FAR, FAR) + FAR) / STEP).astype(int)
    below = np.cumsum(np.bincount(points + 1 + WINDOW, minlength=POINTS + 2 * WINDOW + 1)) / (len(best) + 1)
    slack, at = 0.5 / (len(best) + 1) + 0.001, np.arange(POINTS) + WINDOW
    lower, upper = below[at] - below[at - WINDOW] + slack, below[at + WINDOW] - below[at] + slack
    return np.column_stack(
        [np.sqrt(below[-1] - below[at]), np.log(lower + upper) / 4, np.log(upper / lower) / 3]
    ).astype(np.float32)


def source_curves(best: Floats, sources: Ints, count: int) -> Floats:
    """(sources, 2, POINTS, 3), from each row's best log odds across and within."""
    order = np.argsort(sources, kind="stable")
    parts = np.split(best[order], np.searchsorted(sources[order], np.arange(1, count)))
    return np.array([[curve(part[:, ACROSS]), curve(part[:, WITHIN])] for part in parts])


def rates(best: Floats) -> list[float]:
    """On a log scale, for each of `THRESHOLDS`."""
    return [np.log(((best > threshold).sum() + 1) / (len(best) + 3) + 0.003) / 3 for threshold in THRESHOLDS]


def chance_by_decoys(curves: Floats, own: Ints, searched: Ints, odds: Floats) -> Floats:
    """The chance that a row of source `own` truly matches its best in source `searched`, from that pair's log odds.

    Rows without a match score their best as that source's rows score among themselves. Those are decoys, and the
    chance is one less the local false discovery rate. Any duplicates among the decoys only lower it.
    """
    targets, decoys = curves[:, ACROSS], curves[:, WITHIN]
    point = np.rint((np.clip(odds, -FAR, FAR) + FAR) / STEP).astype(int)
    low = (decoys[:, :, ABOVE] ** 2 > 1 - LOW_SHARE).sum(axis=1).clip(1, POINTS - 1)[searched]
    unmatched = (1 - targets[own, low, ABOVE] ** 2) / (1 - decoys[searched, low, ABOVE] ** 2 + 1e-6)
    ratio = np.exp(4 * (decoys[searched, point, DENSITY] - targets[own, point, DENSITY]))
    return 1 - np.minimum(np.minimum(unmatched, 1) * ratio, 1)
