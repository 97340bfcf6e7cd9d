"""What the labels say about pairs of groups, and how to split that into folds."""

from dataclasses import dataclass

import numpy as np

from graphres.core.arrays import Bools, Floats, Ints
from graphres.core.references import Labels
from graphres.ensemble.groups import Groups, alike, scrambled
from graphres.ensemble.pairs import Pairs, reference_pairs

#: A learner sees about this many examples at most.
MOST = 60_000
#: Above this coverage, the labels show that entities are labelled whole.
WHOLE = 0.97
#: With fewer labelled blocks, entities are held out instead.
FEWEST_BLOCKS = 8


@dataclass(frozen=True)
class LabelledPairs:
    """A row for each pair of groups and each verdict that the labels give on it."""

    #: Positions in the pairs.
    at: Ints
    same: Bools
    #: The pairs of references that the row stands for.
    weight: Floats
    #: The share of labelled references' matches that are labelled too: 1 when entities are labelled whole.
    coverage: float

    def __len__(self) -> int:
        return len(self.at)

    def where(self, keep: Bools | Ints) -> "LabelledPairs":
        return LabelledPairs(self.at[keep], self.same[keep], self.weight[keep], self.coverage)

    def weighted(self, weight: Floats) -> "LabelledPairs":
        return LabelledPairs(self.at, self.same, weight, self.coverage)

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


def examples(groups: Groups, pairs: Pairs, labels: Labels) -> LabelledPairs:
    """An unlabelled reference may belong to a labelled entity, so it is no example of a non-match, unless the labels
    themselves show that next to none does."""
    from scipy import sparse

    known = np.flatnonzero(labels.entities >= 0)
    shape = (len(groups), labels.entities.max(initial=0) + 1)
    held = sparse.csr_array((np.ones(len(known)), (groups.of[known], labels.entities[known])), shape)
    labelled = np.bincount(groups.of[known], minlength=len(groups))
    both = reference_pairs(labelled, pairs.left, pairs.right)
    at = np.flatnonzero(both)
    left, right = pairs.left[at], pairs.right[at]
    matches = np.zeros(len(pairs))
    matches[at] = (held[left] * held[right]).sum(axis=1)
    matches[at] = np.where(left == right, (matches[at] - labelled[left]) / 2, matches[at])
    half = pairs.counts - both - reference_pairs(groups.sizes - labelled, pairs.left, pairs.right)
    matches, others, half = matches * pairs.stands, (both - matches) * pairs.stands, half * pairs.stands
    coverage, correction = _sampling(groups, pairs, matches, others, half)
    others = others + half / 2 if coverage > WHOLE else others * correction

    at, found = pairs.find(groups.of[labels.left], groups.of[labels.right])
    np.add.at(matches, at[found & labels.same], 1)
    np.add.at(others, at[found & ~labels.same], 1)
    weight = np.r_[matches, others]
    rows = np.flatnonzero(weight)
    return LabelledPairs(rows % max(len(pairs), 1), rows < len(pairs), weight[rows], coverage)


def _sampling(groups: Groups, pairs: Pairs, matches: Floats, others: Floats, half: Floats) -> tuple[float, float]:
    """The coverage, and how many times a labelled non-match must count.

    When a share s of entities is labelled, labelled pairs hold s of the matches but s squared of the non-matches;
    when references are labelled at random, s squared of both. The pairs with one labelled end tell which it is:
    among pairs that most systems join they are rare in the first case, and as common as chance in the second.
    """
    if not half.any():
        return 1.0, 1.0
    if not (matches.any() and others.any()):
        return (matches.sum() + 1) / (matches.sum() + half.sum() / 2 + 2), 1.0
    touched = np.flatnonzero(matches + others + half)
    votes = groups.joined(pairs.left[touched], pairs.right[touched]).sum(axis=1)
    kinds = np.column_stack([np.bincount(votes, counts[touched]) for counts in (matches, others, half)])
    # Each match brings `per_match` half-labelled pairs with it, and each non-match `per_other`. Fit both by EM.
    rates = np.ones(2)
    for _ in range(200):
        expected = kinds[:, :2] * rates + [1e-9, 1e-3]
        rates = (expected / expected.sum(axis=1, keepdims=True)).T @ kinds[:, 2] / kinds[:, :2].sum(axis=0)
    per_match, per_other = rates
    return 2 / (2 + per_match + 2 / matches.sum()), float(np.clip((2 + per_other) / (2 + per_match), 1, 1000))


def units(groups: Groups, labels: Labels) -> Ints:
    """For each group, the part of the labels that it is held out with, or -1: its block, or else its entity."""
    entities = labels.entities.astype(np.int64)
    paired = entities[labels.left] < 0, entities[labels.right] < 0
    for ends, free in zip((labels.left, labels.right), paired, strict=True):
        entities[ends[free]] = len(entities) + labels.entities.max(initial=0) + labels.left[free].astype(np.int64)
    known = np.flatnonzero(entities >= 0)
    blocks, firsts = alike(groups.evidence.blocks[known])
    unit = np.full(len(groups), -1)
    np.maximum.at(unit, groups.of[known], blocks if len(firsts) >= FEWEST_BLOCKS else alike(entities[known])[0])
    return unit


def folds(groups: Groups, labels: Labels, count: int) -> Ints:
    """For each group, its fold, or -1 if it has no label."""
    unit = units(groups, labels)
    fold_of_unit = np.argsort(scrambled(np.arange(unit.max(initial=0) + 1))) % count
    return np.where(unit < 0, -1, fold_of_unit[unit])
