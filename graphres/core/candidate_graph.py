"""What the graph hands to the ensemble, and what the ensemble hands back."""

from dataclasses import dataclass

from graphres.core.arrays import Floats, Ints


@dataclass(frozen=True)
class CandidateGraph:
    """The base systems' outputs on n references, in key order, and m candidates among them.

    Cluster, VCS and block numbers are int32 from 0 to n - 1 and mean nothing beyond which references share one.
    """

    systems: tuple[str, ...]
    #: (n, systems). No cluster spans two VCSs.
    clusters: Ints
    #: (n, systems): the size of the reference's cluster less one.
    fanouts: Ints
    #: (n,): the connected components of the candidates.
    vcs: Ints
    #: (n,): all zero when the references have no blocks.
    blocks: Ints
    #: (m,) each, left < right, sorted by left and then right.
    left: Ints
    right: Ints
    #: The names of the columns of `scores`, and those among them that are calibrated probabilities of a match.
    scorers: tuple[str, ...]
    calibrated: tuple[str, ...]
    #: (m, scorers) float32, NaN where a system gave none.
    scores: Floats

    def __len__(self) -> int:
        return len(self.vcs)


@dataclass(frozen=True)
class Outcome:
    #: (n,) int32: the position of the first reference of each one's entity.
    entities: Ints
    #: (n,): the probability that a reference belongs with most of its entity or, alone, that it has no match.
    confidence: Floats
    #: (m,): the probability that a candidate is a match.
    probability: Floats
