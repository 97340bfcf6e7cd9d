"""What the labels say about pairs of groups, and with which others a group is held out."""

import numpy as np

from graphres.core.arrays import Ints
from graphres.core.references import Labels
from graphres.ensemble.groups import Groups
from graphres.ensemble.pairs import Pairs
from graphres.learning.folds import label_units
from graphres.learning.partial_labels import LabelledPairs, labelled_pairs


def examples(groups: Groups, pairs: Pairs, labels: Labels) -> LabelledPairs:
    votes = groups.joined(pairs.left, pairs.right).sum(axis=1) / max(groups.clusters.shape[1], 1)
    return labelled_pairs(labels, pairs.left, pairs.right, votes, groups.of, pairs.multiplicity)


def units(groups: Groups, labels: Labels) -> Ints:
    """For each group, the block or the entity that it is held out with, or -1."""
    unit = np.full(len(groups), -1)
    np.maximum.at(unit, groups.of, label_units(labels, groups.candidates.blocks))
    return unit
