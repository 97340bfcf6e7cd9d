"""A probability as a sum of log odds, a term for each system, and the trust that follows from the terms.

A system's trust is its share of the systems' terms, whichever way they point: how much of the answer rests on it.
"""

from collections.abc import Sequence

import numpy as np

from graphres.core.arrays import Floats, Ints
from graphres.core.candidate_graph import CandidateGraph
from graphres.core.odds import logit
from graphres.ensemble.edges import CONTEXT
from graphres.ensemble.graph import Scorer
from graphres.ensemble.groups import Groups

#: For each system or score, and for the context, its log odds for each pair.
Terms = dict[str, Floats]
#: A dataset's trust is taken on about this many candidates.
SAMPLE = 1000
#: A vote can be unanimous, and log odds must be finite.
MARGIN = 1e-3


def terms_by_flipping(groups: Groups, score: Scorer, left: Ints, right: Ints) -> Terms:
    """A system's term is half of what the log odds lose if it decides the other way. The rest is the context's."""
    joined, terms = groups.joined(left, right), {}
    odds = logit(score(left, right, joined), MARGIN)
    for system, name in enumerate(groups.candidates.systems):
        flipped = joined ^ (np.arange(joined.shape[1]) == system)
        terms[name] = (odds - logit(score(left, right, flipped), MARGIN)) / 2
    return terms | {CONTEXT: logit(score(left, right, joined)) - sum(terms.values())}


def shares(terms: Terms, systems: Sequence[str]) -> Floats:
    """Each system's trust over all the pairs of these terms. They sum to 1, unless no system has a term."""
    sizes = np.array([np.abs(terms.get(name, 0.0)).sum() for name in systems])
    return sizes / max(sizes.sum(), 1e-12)


def sample(candidates: CandidateGraph) -> Ints:
    """Candidates on which the systems disagree, since only there does trust matter. If there are none, any."""
    joined = candidates.clusters[candidates.left] == candidates.clusters[candidates.right]
    disputed = np.flatnonzero(joined.any(axis=1) & ~joined.all(axis=1))
    at = disputed if len(disputed) else np.arange(len(joined))
    return at[:: len(at) // SAMPLE + 1]
