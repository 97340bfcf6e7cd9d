"""The context that `auto` learns from: decisions, fanouts, scores, and the neighbourhoods that a first vote gives."""

import numpy as np

from graphres.core.arrays import Bools, Floats, Ints, kernel
from graphres.ensemble.graph import Scorer, in_chunks
from graphres.ensemble.groups import Groups


class Features:
    def __init__(self, groups: Groups, prior: Scorer) -> None:
        pairs, sizes = groups.pairs, groups.sizes
        self.groups, self.prior = groups, prior
        vote = groups.joined(pairs.left, pairs.right).mean(axis=1)
        if groups.candidates.calibrated:
            vote = (vote + in_chunks(groups, prior, pairs.left, pairs.right)) / 2
        self.near = pairs.matrix(vote, len(groups))
        reach = pairs.matrix(vote * pairs.multiplicity, len(groups))
        #: The references that each group is expected to match, its own among them.
        self.degree = reach @ sizes + sizes
        self.norm = (reach * self.near) @ sizes + sizes
        self.best = np.zeros(len(groups))
        np.maximum.at(self.best, np.repeat(np.arange(len(groups)), np.diff(self.near.indptr)), self.near.data)
        self.sharpness = self.norm / self.degree
        self.fanouts = np.log1p(groups.fanouts, dtype=np.float32)

    def __call__(self, left: Ints, right: Ints, joined: Bools) -> Floats:
        """float32 (pairs, features), the same for either order of a pair. The first are the systems' decisions."""
        groups, near = self.groups, self.near

        def ends(values: Floats) -> list[Floats]:
            return [np.minimum(values[left], values[right]), np.maximum(values[left], values[right])]

        fewer, more = ends(self.fanouts)
        shared = _shared(near.indptr, near.indices, near.data, groups.sizes, left, right)
        scores = groups.scores(left, right)
        columns = [
            *(joined, joined * fewer, ~joined * fewer, ~joined * more, joined.mean(axis=1)),
            self.prior(left, right, joined),
            shared / np.sqrt(self.norm[left] * self.norm[right]),
            *(shared / degree for degree in ends(self.degree)),
            *np.log(ends(self.degree)),
            *ends(self.best),
            *ends(self.sharpness),
            *np.log(ends(groups.sizes)),
            left == right,
            np.log(np.maximum(groups.vcs_sizes[left], groups.vcs_sizes[right])),
            *(scores, np.isnan(scores)),
        ]
        return np.hstack([c[:, None] if c.ndim == 1 else c for c in columns], dtype=np.float32)


@kernel
def _shared(starts: Ints, others: Ints, near: Floats, sizes: Ints, left: Ints, right: Ints) -> Floats:
    """The references that both ends are expected to match. Fastest when equal left ends come in a run."""
    shared, row = np.zeros(len(left)), np.zeros(len(sizes))
    for pair in range(len(left)):
        a, b = left[pair], right[pair]
        if pair == 0 or left[pair - 1] != a:
            row[a] = sizes[a]
            for at in range(starts[a], starts[a + 1]):
                row[others[at]] = near[at] * sizes[others[at]]
        total = row[b]
        for at in range(starts[b], starts[b + 1]):
            total += row[others[at]] * near[at]
        shared[pair] = total
        if pair + 1 == len(left) or left[pair + 1] != a:
            row[a] = 0
            for at in range(starts[a], starts[a + 1]):
                row[others[at]] = 0
    return shared
