"""What partial labels say about pairs, weighted so that the labelled pairs stand for all of them.

When a share s of entities is labelled, labelled pairs hold s of the matches but s squared of the non-matches; when
references are labelled at random, s squared of both. The pairs with one labelled end tell which it is: among likely
matches they are rare in the first case, and as common as chance in the second.
"""

from dataclasses import dataclass, replace

import numpy as np

from graphres.core.arrays import Bools, Floats, Ints, pair_codes
from graphres.core.references import Labels

#: A learner sees about this many examples at most.
MOST = 60_000
#: Above this coverage, the labels show that entities are labelled whole.
WHOLE = 0.97
#: Pairs are put in this many strata by how likely a match they are believed to be.
STRATA = 20
#: Labels link sources if over this share of their entities of several references span sources.
LINKED = 0.75
EM_STEPS, MOST_NON_MATCH_WEIGHT = 200, 1000


@dataclass(frozen=True)
class LabelledPairs:
    """A row for each pair and each verdict that the labels give on it."""

    #: Positions in the pairs.
    at: Ints
    same: Bools
    #: The pairs of references that the row stands for.
    weight: Floats
    #: The share of labelled references' matches that are labelled too: 1 when entities are labelled whole.
    coverage: float
    #: How many times a non-match with both ends labelled must count beside a match, if only such pairs are used.
    non_match_weight: float

    def __len__(self) -> int:
        return len(self.at)

    def where(self, keep: Bools | Ints) -> "LabelledPairs":
        return replace(self, at=self.at[keep], same=self.same[keep], weight=self.weight[keep])

    def weighted(self, weight: Floats) -> "LabelledPairs":
        return replace(self, weight=weight)

    def thinned(self, most: int = MOST) -> "LabelledPairs":
        """A systematic sample in proportion to weight, which keeps every heavy row. The mean weight becomes 1."""
        weight = self.weight
        if len(self) > most:
            step = weight.sum() / most
            for _ in range(5):  # heavy rows use up one place each, not their weight's worth
                step *= np.minimum(weight / step, 1).sum() / most
            drawn = np.diff(np.floor(np.cumsum(np.minimum(weight / step, 1))), prepend=0) > 0
            weight = np.maximum(weight, step) * drawn
        kept = self.weighted(weight).where(weight > 0)
        return kept.weighted(kept.weight / kept.weight.mean()) if len(kept) else kept


def labelled_pairs(
    labels: Labels, left: Ints, right: Ints, belief: Floats, node: Ints | None = None, multiplicity: Floats | float = 1
) -> LabelledPairs:
    """The examples among these pairs, which are sorted, with left <= right. `belief` rises from 0 to 1 with a match.

    The ends are references or, given each reference's `node`, nodes of several. A sampled pair stands for
    `multiplicity` like it. An unlabelled reference may belong to a labelled entity, so it is no example of a
    non-match, unless the labels themselves show that next to none does.
    """
    node = np.arange(len(labels.entities)) if node is None else node
    matches, others, half = (counts * multiplicity for counts in _counts(labels, left, right, node))
    coverage, non_match_weight = _sampling(np.rint(belief * STRATA).astype(np.int64), matches, others, half)
    others = others + half / 2 if coverage > WHOLE else others * non_match_weight

    at, found = find_codes(pair_codes(left, right), pair_codes(node[labels.left], node[labels.right]))
    np.add.at(matches, at[found & labels.same], 1)
    np.add.at(others, at[found & ~labels.same], 1)
    weight = np.r_[matches, others]
    rows = np.flatnonzero(weight)
    return LabelledPairs(rows % max(len(left), 1), rows < len(left), weight[rows], coverage, non_match_weight)


def compared_apart(labels: Labels, sources: Ints | None) -> Ints:
    """A number for each reference. The labels can be taken to speak of a pair only if its two numbers differ.

    Labels whose entities span sources were made by linking the sources. Nobody may have looked for duplicates within
    one, so two of its references with different labels are no example of a non-match.
    """
    known = np.flatnonzero(labels.entities >= 0)
    if sources is not None:
        entities = labels.entities[known]
        both = np.unique(entities.astype(np.int64) << 32 | (sources[known] + 1))
        several, spanning = np.bincount(entities) > 1, np.bincount(both >> 32) > 1
        if spanning.sum() > LINKED * several.sum():
            return sources
    return np.arange(len(labels.entities))


def find_codes(known: Ints, wanted: Ints) -> tuple[Ints, Bools]:
    """Where the wanted values are among the sorted known ones, and whether they are there at all."""
    at = np.minimum(np.searchsorted(known, wanted), len(known) - 1)
    return at, known[at] == wanted if len(known) else np.zeros(len(wanted), bool)


def reference_pairs(sizes: Ints, left: Ints, right: Ints) -> Floats:
    """The pairs of references between nodes of these sizes, or inside one."""
    one, other = sizes[left].astype(np.float64), sizes[right]
    return np.where(left == right, one * (one - 1) / 2, one * other)


def _counts(labels: Labels, left: Ints, right: Ints, node: Ints) -> tuple[Floats, Floats, Floats]:
    """For each pair of nodes, its pairs of references that match, that do not, and that have one labelled end."""
    from scipy import sparse

    known, sizes = np.flatnonzero(labels.entities >= 0), np.bincount(node)
    shape = (len(sizes), labels.entities.max(initial=0) + 1)
    held = sparse.csr_array((np.ones(len(known)), (node[known], labels.entities[known])), shape)
    labelled = np.bincount(node[known], minlength=len(sizes))
    both, matches = reference_pairs(labelled, left, right), np.zeros(len(left))
    at = np.flatnonzero(both)
    shared = (held[left[at]] * held[right[at]]).sum(axis=1)
    matches[at] = np.where(left[at] == right[at], (shared - labelled[left[at]]) / 2, shared)
    half = reference_pairs(sizes, left, right) - both - reference_pairs(sizes - labelled, left, right)
    return matches, both - matches, half


def _sampling(strata: Ints, matches: Floats, others: Floats, half: Floats) -> tuple[float, float]:
    """The coverage, and how many times a labelled non-match must count."""
    if not half.any():
        return 1.0, 1.0
    if not (matches.any() and others.any()):
        return float((matches.sum() + 1) / (matches.sum() + half.sum() / 2 + 2)), 1.0
    kinds = np.column_stack([np.bincount(strata, counts) for counts in (matches, others, half)])
    # Each match brings `per_match` half-labelled pairs with it, and each non-match `per_other`. Fit both by EM.
    rates = np.ones(2)
    for _ in range(EM_STEPS):
        expected = kinds[:, :2] * rates + [1e-9, 1e-3]
        rates = (expected / expected.sum(axis=1, keepdims=True)).T @ kinds[:, 2] / kinds[:, :2].sum(axis=0)
    per_match, per_other = rates
    weight = np.clip((2 + per_other) / (2 + per_match), 1, MOST_NON_MATCH_WEIGHT)
    return float(2 / (2 + per_match + 2 / matches.sum())), float(weight)
