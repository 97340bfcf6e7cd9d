"""The graph that a method clusters: groups, split where constraints tell their references apart."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from graphres.clustering.components import components
from graphres.clustering.correlation import correlate
from graphres.core.arrays import Bools, Floats, Ints, first_of
from graphres.core.constraints import Constraints
from graphres.ensemble.groups import Groups, alike, scrambled
from graphres.ensemble.pairs import Pairs, pair_up

#: The probability that references of these groups match.
Predictor = Callable[[Ints, Ints], Floats]
CHUNK = 50_000


@dataclass(frozen=True)
class ScoredGraph:
    #: Each reference's node.
    of: Ints
    #: Each node's group, and its number of references.
    groups: Ints
    sizes: Ints
    pairs: Pairs
    probability: Floats
    #: On nodes.
    constraints: Constraints
    #: Whether the pairs stand for all that share a cluster, or are only the stored candidates.
    complete: bool = True

    def correlated(self, threshold: float, *, average: bool = False) -> Ints:
        """Each node's cluster by correlation clustering, or by average linkage. A pair that was not scored repels."""
        pairs = self.pairs
        # A sampled pair speaks for the others only if it attracts: else a few weak ones would pass for a strong one.
        gain = self.probability * pairs.counts * np.where(self.probability > threshold, pairs.multiplicity, 1)
        return self.maximised(gain, threshold, average=average)

    def maximised(self, gain: Floats, repulsion: float, *, average: bool = False) -> Ints:
        """A known entity, whose references hold the same tags, takes part as one node. Any other must-link comes
        last, so that it joins two clusters whole and does not just move its own end."""
        left, right, rules = self.pairs.left, self.pairs.right, self.constraints
        known = self._known_links()
        found = correlate(
            len(self.sizes),
            left,
            right,
            gain,
            repulsion=repulsion,
            sizes=self.sizes,
            constraints=replace(rules, left=rules.left[known], right=rules.right[known]),
            average=average,
            refine=not average,
        )
        return found if known.all() else self.closed(found[left] == found[right])

    @property
    def known(self) -> Ints:
        """Each node's known entity. One that is in none is alone."""
        links = self._known_links()
        return components(len(self.sizes), self.constraints.left[links], self.constraints.right[links])

    def _known_links(self) -> Bools:
        rules, held = self.constraints, _held(self.constraints, len(self.sizes))
        return (held[rules.left] == held[rules.right]) & (held[rules.left] != 0)

    def closed(self, matches: Bools) -> Ints:
        """The transitive closure of these pairs. Where a constraint forbids it, the weakest of them are cut."""
        size, constraints = len(self.sizes), self.constraints
        left, right = self.pairs.left[matches], self.pairs.right[matches]
        found = components(size, np.r_[left, constraints.left], np.r_[right, constraints.right])
        clashing = _clashing(found, constraints)
        if not clashing.any():
            return found
        cut = clashing[left]
        gain = ((self.probability[matches] ** 2 + 1e-3) * self.pairs.counts[matches])[cut]
        parts = correlate(size, left[cut], right[cut], gain, sizes=self.sizes, constraints=constraints, average=True)
        return np.where(clashing, parts, found)

    def entities(self, clusters: Ints) -> Ints:
        return first_of(clusters[self.of])


def build(
    groups: Groups, predict: Predictor, constraints: Constraints, floor: float, *, whole_vcs: bool = False
) -> ScoredGraph:
    """A group whose own references match with a probability below `floor` is taken apart."""
    evidence, several = groups.evidence, np.flatnonzero(groups.sizes > 1)
    loose = np.zeros(len(groups), bool)
    loose[several] = predict(several, several) < floor
    of, firsts = groups.of, groups.firsts
    if len(several):
        alone = np.where(loose[of], np.arange(len(of)), -1)
        of, firsts = alike(of, alone, *_marks(constraints, len(of)))
    group, sizes = groups.of[firsts], np.bincount(of)
    if len(firsts) == len(groups):
        pairs = groups.vcs_pairs if whole_vcs else groups.pairs
    else:
        columns = np.column_stack([groups.clusters, groups.vcs]) if whole_vcs else groups.clusters
        pairs = pair_up(columns[group], sizes, of[evidence.left], of[evidence.right])
    probability = predict(group[pairs.left], group[pairs.right])
    return ScoredGraph(of, group, sizes, pairs, probability, constraints.renumbered(of))


def _marks(constraints: Constraints, size: int) -> tuple[Ints, Ints]:
    """Two columns that are equal for references that the constraints treat alike."""
    linked = components(size, constraints.left, constraints.right)
    return np.where(np.bincount(linked)[linked] > 1, linked, -1), _held(constraints, size)


def _held(constraints: Constraints, size: int) -> Ints:
    """A hash of the set of tags and values that each node holds, or 0 for none."""
    entries = scrambled(constraints.tags.astype(np.int64) << 32 | constraints.values)
    once, held = alike(constraints.holders, entries)[1], np.zeros(size, np.uint64)
    np.add.at(held, constraints.holders[once], entries[once])
    return held


def _clashing(clusters: Ints, constraints: Constraints) -> Bools:
    """The nodes whose cluster holds two values of a tag."""
    holders, clashing = clusters[constraints.holders], np.zeros(len(clusters), bool)
    first = first_of(holders.astype(np.int64) << 32 | constraints.tags)
    clashing[holders[constraints.values != constraints.values[first]]] = True
    return clashing[clusters]


def in_chunks(predict: Predictor) -> Predictor:
    """The same predictor, holding the features of only a few pairs at a time."""

    def chunked(left: Ints, right: Ints) -> Floats:
        starts = range(0, len(left), CHUNK)
        return np.concatenate([np.empty(0), *(predict(left[at : at + CHUNK], right[at : at + CHUNK]) for at in starts)])

    return chunked
