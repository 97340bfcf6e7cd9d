"""How far each system is to be trusted, as a figure to show: from 0 to 1."""

from collections.abc import Callable

import numpy as np

from graphres.core.arrays import Floats, Ints, first_of
from graphres.core.references import Labels
from graphres.ensemble.groups import Groups

#: With fewer labelled references that have a labelled match, the consensus is the better yardstick.
ENOUGH = 50


def overlaps(found: Ints, truth: Ints) -> tuple[Ints, Ints, Ints]:
    """For each reference, the sizes of its cluster's part of its entity, of its cluster, and of its entity."""
    both = first_of(found.astype(np.int64) << 32 | truth)
    return np.bincount(both)[both], np.bincount(found)[found], np.bincount(truth)[truth]


def bcubed(found: Ints, truth: Ints, blocks: Ints) -> Floats:
    """The B-cubed F of each block. Blocks are numbered from 0 without gaps."""
    both, ours, theirs = overlaps(found, truth)
    return 2 / np.bincount(blocks) / (1 / np.bincount(blocks, both / ours) + 1 / np.bincount(blocks, both / theirs))


def overall(clusters: Ints, labels: Labels, consensus: Callable[[], Ints]) -> Floats:
    """The B-cubed F of each column of `clusters`."""
    known = np.flatnonzero(labels.entities >= 0)
    truth = labels.entities[known]
    enough = (np.bincount(truth)[truth] > 1).sum() >= ENOUGH
    clusters, truth = (clusters[known], truth) if enough else (clusters, consensus())
    return np.array([bcubed(found, truth, np.zeros_like(truth)).sum() for found in clusters.T])


def in_context(groups: Groups, trust: Floats, left: int, right: int) -> Floats:
    """A system is trusted less where its clusters at the two ends are far from the size that the systems expect."""
    sizes = np.log1p(groups.fanouts[[left, right]])
    expected = sizes @ trust**4 / max((trust**4).sum(), 1e-9)
    return trust * np.exp(-0.5 * np.abs(sizes - expected[:, None])).mean(axis=0)
