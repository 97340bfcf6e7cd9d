"""What the labels say about pairs of groups, and with which others a group is held out."""

import numpy as np

from graphres.core.arrays import Floats, Ints
from graphres.core.references import Labels
from graphres.ensemble.groups import Groups
from graphres.ensemble.pairs import Pairs
from graphres.learning.folds import label_units
from graphres.learning.partial_labels import LabelledPairs, labelled_pairs


def examples(groups: Groups, pairs: Pairs, labels: Labels) -> LabelledPairs:
    votes = groups.joined(pairs.left, pairs.right).sum(axis=1) / max(groups.clusters.shape[1], 1)
    return labelled_pairs(labels, pairs.left, pairs.right, votes, groups.of, pairs.multiplicity)


def balanced(groups: Groups, pairs: Pairs, known: LabelledPairs, crowd: Floats) -> LabelledPairs:
    """The examples, weighted so that the pairs of the largest cluster or block are not all that matters.

    `crowd` is the number of references that each group is paired with or expected to match. With blocks, references
    count alike and blocks nearly so, as in B-cubed. Without, the weight is between that and counting pairs.
    """
    left, right, blocks = pairs.left[known.at], pairs.right[known.at], groups.candidates.blocks
    if not blocks.any():
        return known.weighted(known.weight / np.sqrt(crowd[left] + crowd[right]))
    block_sizes = np.bincount(blocks)[blocks[groups.firsts[left]]]
    return known.weighted(known.weight / (crowd[left] + crowd[right]) / np.sqrt(block_sizes))


def units(groups: Groups, labels: Labels) -> Ints:
    """For each group, the block or the entity that it is held out with, or -1."""
    unit = np.full(len(groups), -1)
    np.maximum.at(unit, groups.of, label_units(labels, groups.candidates.blocks))
    return unit
