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
    below = np.cumsum(np.bincount(_points(best) + 1 + WINDOW, minlength=POINTS + 2 * WINDOW + 1)) / (len(best) + 1)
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


def chance_by_decoys(targets: Floats, decoys: Floats, odds: Floats) -> Floats:
    """The chance that a row truly matches its best in another source, from that pair's log odds.

    `targets` is its source's curve across, and `decoys` the other source's within. Rows without a match score their
    best as the decoys do, and the chance is one less the local false discovery rate. Any duplicates among the decoys
    only lower it.
    """
    low = int(np.clip((decoys[:, ABOVE] ** 2 > 1 - LOW_SHARE).sum(), 1, POINTS - 1))
    unmatched = (1 - targets[low, ABOVE] ** 2) / (1 - decoys[low, ABOVE] ** 2 + 1e-6)
    chance = 1 - np.minimum(min(unmatched, 1) * np.exp(4 * (decoys[:, DENSITY] - targets[:, DENSITY])), 1)
    rising = chance[: chance.argmax() + 1]
    rising[::-1] = np.minimum.accumulate(rising[::-1])  # a bump among the low scores is noise
    return chance[_points(odds)]


def _points(odds: Floats) -> Ints:
    return np.rint((np.clip(odds, -FAR, FAR) + FAR) / STEP).astype(int)
