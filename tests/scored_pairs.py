"""A system that gives chosen probabilities, for tests of what is done with doubts."""

import numpy as np

from graphres import Proposal
from graphres.clustering.components import components


class ScoredPairs:
    name = "tool"

    def __init__(self, pairs):
        self.pairs = pairs

    def propose(self, task):
        places = {key: at for at, key in enumerate(task.references.keys)}
        left, right, scores = map(np.array, zip(*[(places[a], places[b], p) for a, b, p in self.pairs], strict=True))
        clusters = components(len(places), left[scores > 0.5], right[scores > 0.5])
        return Proposal({"tool": clusters}, left, right, {"tool": scores}, calibrated=("tool",))
