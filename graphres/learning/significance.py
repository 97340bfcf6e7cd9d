"""How surely held-out results favour one model over another."""

from math import erf

import numpy as np

from graphres.core.arrays import Floats

#: The normal distribution is stretched by this much, so that a lead of about 1.3 standard errors counts in full.
STRETCH = 1.25


def standard_errors(gains: Floats) -> float:
    """How far the sum of independent gains is above what random signs would give."""
    return float(gains.sum() / (np.sqrt((gains**2).sum()) + 1e-12))


def sureness(lead: float) -> float:
    """The normal probability of a lead in standard errors, rounded off to nothing or to all near the ends."""
    return float(np.clip(0.5 + 0.5 * STRETCH * erf(lead / 2**0.5), 0, 1))
