"""The context features of Chen, Kalashnikov and Mehrotra, section 4.1."""

from dataclasses import dataclass

import numpy as np

from graphres.core.arrays import Floats, Ints, Plain
from graphres.core.references import Labels
from graphres.ensemble.groups import Groups, alike
from graphres.learning import classifiers
from graphres.learning.estimators import Fit, linear

#: The number of clusters in the VCS, and the fanout of the edge's ends.
CONTEXTS = ("clusters", "fanout")
#: A regressor sees this many rows at most.
MOST = 3000


def closeness(found: Floats, expected: Floats, span: Floats) -> Floats:
    """The form of both features: 1 where a system finds what is expected, and 0 where it is the whole span away."""
    return 1 - np.abs(found - expected) / span


@dataclass(frozen=True)
class Context:
    """How close each system is to the estimated truth, from 0 to 1, for each group and system."""

    clusters: Floats
    fanout: Floats

    @classmethod
    def given(cls, groups: Groups, clusters: Floats, fanouts: Floats) -> "Context":
        """From K*, for each VCS, and N*, for each group."""
        span = np.maximum(groups.vcs_sizes - 1, 1)[:, None]
        clusters = np.clip(clusters[groups.vcs, None], 1, span + 1)
        by_clusters = closeness(groups.cluster_counts[groups.vcs], clusters, span)
        by_fanout = closeness(groups.fanouts, np.clip(fanouts[:, None], 0, span), span)
        return cls(by_clusters.astype(np.float32), by_fanout.astype(np.float32))

    @classmethod
    def estimated(cls, groups: Groups, regressions: Plain) -> "Context":
        clusters = classifiers.log_odds(regressions["clusters"], groups.cluster_counts)
        return cls.given(groups, clusters, classifiers.log_odds(regressions["fanout"], groups.fanouts))

    def of_pairs(self, left: Ints, right: Ints) -> tuple[Floats, Floats]:
        """f1 and f2, each (pairs, systems)."""
        return (self.clusters[left] + self.clusters[right]) / 2, (self.fanout[left] + self.fanout[right]) / 2


def regress(groups: Groups, labels: Labels, coverage: float, fit: Fit) -> Plain:
    """Learn K* from the systems' numbers of clusters, and N* from their fanouts.

    The targets are exact in a VCS that is labelled whole. Elsewhere a true fanout is the labelled one over the
    `coverage`, and a VCS has as many entities as references of such fanouts make.
    """
    known = np.flatnonzero(labels.entities >= 0)
    if not len(known):  # labelled pairs tell neither, so the systems' mean stands in
        systems = groups.clusters.shape[1]
        return dict.fromkeys(CONTEXTS, linear(np.ones(systems) / systems, 0))
    group = groups.of[known]
    vcs = groups.vcs[group]
    entity = alike(vcs, labels.entities[known])[0]
    labelled, sizes = np.bincount(vcs), np.bincount(groups.vcs, groups.sizes)
    fanout = (np.bincount(entity)[entity] - 1) / np.where(labelled[vcs] == sizes[vcs], 1, coverage)
    fanout = np.minimum(fanout, sizes[vcs] - 1)
    seen = np.flatnonzero(labelled)
    clusters = np.bincount(vcs, 1 / (fanout + 1))[seen] * sizes[seen] / labelled[seen]
    return {
        "clusters": _fit_sample(fit, groups.cluster_counts[seen], clusters),
        "fanout": _fit_sample(fit, groups.fanouts[group], fanout),
    }


def _fit_sample(fit: Fit, x: Ints, y: Floats) -> Plain:
    step = len(y) // MOST + 1
    return fit(x[::step].astype(np.float64), y[::step], np.ones(len(y[::step])))
