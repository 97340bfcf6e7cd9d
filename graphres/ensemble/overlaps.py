"""How two clusterings of the same references overlap."""

import numpy as np

from graphres.core.arrays import Floats, Ints, first_of


def overlaps(found: Ints, truth: Ints) -> tuple[Ints, Ints, Ints]:
    """For each reference, the sizes of its cluster's part of its entity, of its cluster, and of its entity."""
    both = first_of(found.astype(np.int64) << 32 | truth)
    return np.bincount(both)[both], np.bincount(found)[found], np.bincount(truth)[truth]


def bcubed(found: Ints, truth: Ints, blocks: Ints) -> Floats:
    """The B-cubed F of each block. Blocks are numbered from 0 without gaps."""
    both, ours, theirs = overlaps(found, truth)
    return 2 / np.bincount(blocks) / (1 / np.bincount(blocks, both / ours) + 1 / np.bincount(blocks, both / theirs))
