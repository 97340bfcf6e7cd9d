"""How much say each system gets when there are no labels, from how the systems agree."""

import numpy as np

from graphres.core.arrays import Bools, Floats, Ints
from graphres.ensemble.groups import Groups, alike

#: Systems this close, as a share of the distance between the farthest two, are one family...
KIN = 0.35
#: ...whose members together have at most this many votes. Exact copies have one.
FAMILY = 2.0
#: A system whose agreement with the others is at least this share of the best one's is fully reliable.
SOUND = 0.6
#: The mean fanout above which an unreliable system is left out altogether.
OVERMERGING = 1000


def vote_weights(groups: Groups, among: Bools) -> tuple[Floats, Floats]:
    """For each system, its share of a vote and its reliability, each from 0 to 1. Both are 0 outside `among`."""
    share, reliability = np.zeros((2, len(among)))
    among = among & groups.fanouts.any(axis=0)  # one that joins nothing has no opinion
    if among.any():
        distance = _distances(groups, np.flatnonzero(among))
        single = 1 / (distance < 1e-9).sum(axis=1)
        kin = np.exp(-((distance / (KIN * min(distance.max(), 0.5) + 1e-9)) ** 4))
        share[among] = single / np.maximum(1, kin @ single / FAMILY)
        reliability[among] = _reliability(distance, (1 - kin) * share[among])
    return share, reliability


def overmerging(groups: Groups) -> list[int]:
    """The systems that chain thousands of references together, and that no other system bears out."""
    huge = groups.candidates.fanouts.sum(axis=0) > OVERMERGING * len(groups.candidates)
    if not huge.any():
        return []
    return np.flatnonzero(huge & (vote_weights(groups, np.ones_like(huge))[1] < 0.02)).tolist()


def _distances(groups: Groups, systems: Ints) -> Floats:
    """One less the F of two systems' pairs. A pair weighs less in a large entity, so that references count alike."""
    pairs = groups.pairs
    joined = groups.joined(pairs.left, pairs.right)[:, systems]
    size = np.median(groups.fanouts[:, systems], axis=1) + 1
    row, firsts = alike(*np.packbits(joined, axis=1).T)
    weight = np.bincount(row, pairs.counts * pairs.multiplicity / (size[pairs.left] + size[pairs.right]))
    both = np.einsum("p,ps,pt->st", weight, joined[firsts], joined[firsts])
    return 1 - (2 * both + 1e-12) / (both.diagonal() + both.diagonal()[:, None] + 1e-12)


def _reliability(distance: Floats, witnesses: Floats) -> Floats:
    """A system is reliable if reliable systems agree with it. Its own family is no witness."""
    agreement = np.ones(len(distance))
    for _ in range(5):
        agreement = (witnesses * (1 - distance)) @ agreement / (witnesses @ agreement + 1e-12) + 1e-3
    return np.minimum(1, agreement / agreement.max() / SOUND) ** 2
