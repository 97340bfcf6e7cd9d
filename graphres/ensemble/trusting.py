"""How far each system is to be trusted, as a figure to show: from 0 to 1."""

import numpy as np

from graphres.arrays import Floats, Ints, first_of
from graphres.ensemble import reliability
from graphres.ensemble.groups import Groups
from graphres.ensemble.leader import leader_of
from graphres.references import Labels

#: With fewer labelled references that have a labelled match, the consensus is the better yardstick.
ENOUGH = 50


def overlaps(found: Ints, truth: Ints) -> tuple[Ints, Ints, Ints]:
    """For each reference, the sizes of its cluster's part of its entity, of its cluster, and of its entity."""
    both = first_of(found.astype(np.int64) << 32 | truth)
    return np.bincount(both)[both], np.bincount(found)[found], np.bincount(truth)[truth]


def bcubed(found: Ints, truth: Ints) -> float:
    if not len(found):
        return 1.0
    both, ours, theirs = overlaps(found, truth)
    return float(2 / (1 / (both / ours).mean() + 1 / (both / theirs).mean()))


def overall(groups: Groups, labels: Labels) -> Floats:
    evidence, known = groups.evidence, np.flatnonzero(labels.entities >= 0)
    truth = labels.entities[known]
    if (np.bincount(truth)[truth] > 1).sum() >= ENOUGH:
        return np.array([bcubed(clusters, truth) for clusters in evidence.clusters[known].T])
    if name := leader_of(evidence):
        truth = evidence.clusters[:, evidence.systems.index(name)]
    else:
        truth = reliability.consensus(groups)
    return np.array([bcubed(clusters, truth) for clusters in evidence.clusters.T])


def in_context(groups: Groups, trust: Floats, left: int, right: int) -> Floats:
    """A system is trusted less where its clusters at the two ends are far from the size that the systems expect."""
    sizes = np.log1p(groups.fanouts[[left, right]])
    expected = sizes @ trust**4 / max((trust**4).sum(), 1e-9)
    return trust * np.exp(-0.5 * np.abs(sizes - expected[:, None])).mean(axis=0)
