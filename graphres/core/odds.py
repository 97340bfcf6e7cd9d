"""Between probabilities and log odds."""

import numpy as np

from graphres.core.arrays import Floats


def sigmoid(log_odds: Floats) -> Floats:
    """Written with tanh, which cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)


def logit(probability: Floats, margin: float = 1e-6) -> Floats:
    """Finite: a probability is first kept `margin` away from 0 and 1."""
    probability = np.clip(probability, margin, 1 - margin)
    return np.log(probability / (1 - probability))
