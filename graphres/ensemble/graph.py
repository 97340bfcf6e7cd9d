"""The graph that a method clusters: groups, split where constraints tell their references apart."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from graphres.clustering.components import components
from graphres.clustering.correlation import correlate
from graphres.core.arrays import Bools, Floats, Ints, first_of
from graphres.core.constraints import Constraints
from graphres.ensemble.groups import Groups, alike, scrambled
from graphres.ensemble.pairs import Pairs, pair_up

#: The probability that references of these groups match, given the systems' decisions on them.
Scorer = Callable[[Ints, Ints, Bools], Floats]
#: A scorer holds the features of this many pairs at a time.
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
    #: Figures of the whole dataset that bear on every confidence. Each is 0 in a usual one, and if it is missing.
    profile: tuple[float, ...] = ()

    def correlated(self, threshold: float, *, average: bool = False) -> Ints:
        """Each node's cluster by correlation clustering, or by average linkage. A pair that was not scored repels."""
        pairs = self.pairs
        # A sampled pair speaks for the others only if it attracts: else a few weak ones would pass for a strong one.
        gain = self.probability * pairs.counts * np.where(self.probability > threshold, pairs.multiplicity, 1)
        found = correlate(
            len(self.sizes),
            pairs.left,
            pairs.right,
            gain,
            repulsion=threshold,
            sizes=self.sizes,
            constraints=self.known_only,
            average=average,
            refine=not average,
        )
        return self.with_must_links(found)

    @cached_property
    def known_only(self) -> Constraints:
        """The constraints with only the must-links of known entities, whose references hold the same tags.

        A known entity takes part in the clustering as one node. Any other must-link comes last, so that it joins two
        clusters whole and does not just move its own end.
        """
        rules = self.constraints
        if not len(rules.left):
            return rules
        held = _held(rules, len(self.sizes))
        known = (held[rules.left] == held[rules.right]) & (held[rules.left] != 0)
        return replace(rules, left=rules.left[known], right=rules.right[known])

    @property
    def known_entities(self) -> Ints:
        """Each node's known entity. One that is in none is alone."""
        return components(len(self.sizes), self.known_only.left, self.known_only.right)

    def with_must_links(self, clusters: Ints) -> Ints:
        """Clusters that were found under `known_only`, joined by the other must-links."""
        if len(self.known_only.left) == len(self.constraints.left):
            return clusters
        return self.closed(clusters[self.pairs.left] == clusters[self.pairs.right])

    def closed(self, matches: Bools) -> Ints:
        """The transitive closure of these pairs. Where a constraint forbids it, the weakest of them are cut."""
        size, constraints = len(self.sizes), self.constraints
        left, right = self.pairs.left[matches], self.pairs.right[matches]
        found = components(size, np.r_[left, constraints.left], np.r_[right, constraints.right])
        clashing = clashing_nodes(found, constraints)
        if not clashing.any():
            return found
        cut = clashing[left]
        gain = ((self.probability[matches] ** 2 + 1e-3) * self.pairs.counts[matches])[cut]
        parts = correlate(size, left[cut], right[cut], gain, sizes=self.sizes, constraints=constraints, average=True)
        return np.where(clashing, parts, found)

    def entities(self, clusters: Ints) -> Ints:
        return first_of(clusters[self.of])


def build(
    groups: Groups, score: Scorer, constraints: Constraints, floor: float, *, whole_vcs: bool = False
) -> ScoredGraph:
    """A group whose own references match with a probability below `floor` is taken apart."""
    candidates, several = groups.candidates, np.flatnonzero(groups.sizes > 1)
    loose = np.zeros(len(groups), bool)
    loose[several] = in_chunks(groups, score, several, several) < floor
    of, firsts = groups.of, groups.firsts
    if len(several):
        alone = np.where(loose[of], np.arange(len(of)), -1)
        of, firsts = alike(of, alone, *_marks(constraints, len(of)))
    group, sizes = groups.of[firsts], np.bincount(of)
    if len(firsts) == len(groups):
        pairs = groups.vcs_pairs if whole_vcs else groups.pairs
    else:
        columns = np.column_stack([groups.clusters, groups.vcs]) if whole_vcs else groups.clusters
        pairs = pair_up(columns[group], sizes, of[candidates.left], of[candidates.right])
    probability = in_chunks(groups, score, group[pairs.left], group[pairs.right])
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


def clashing_nodes(clusters: Ints, constraints: Constraints) -> Bools:
    """The nodes whose cluster holds two values of a tag."""
    holders, clashing = clusters[constraints.holders], np.zeros(len(clusters), bool)
    if not len(holders):
        return clashing
    first = first_of(holders.astype(np.int64) << 32 | constraints.tags)
    clashing[holders[constraints.values != constraints.values[first]]] = True
    return clashing[clusters]


def in_chunks(groups: Groups, score: Scorer, left: Ints, right: Ints) -> Floats:
    chunks = ((left[at : at + CHUNK], right[at : at + CHUNK]) for at in range(0, len(left), CHUNK))
    return np.concatenate([np.empty(0), *(score(*ends, groups.joined(*ends)) for ends in chunks)])
