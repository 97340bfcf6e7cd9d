"""What deciding needs of a store. Neo4j and memory give the same evidence, and so the same entities."""

from contextlib import AbstractContextManager
from typing import ClassVar, Protocol

import numpy as np
import polars as pl

from graphres.core.arrays import Floats, Ints, first_of
from graphres.core.candidate_graph import CandidateGraph
from graphres.core.system_outputs import SystemOutputs


class StoredBatch(Protocol):
    """Some references of a stored dataset."""

    def pull(self) -> CandidateGraph: ...

    def push(self, probability: Floats, members: pl.DataFrame) -> None:
        """Store each candidate's probability, and each reference's `entity`, `confidence` and entity's `name`."""


class Store(Protocol):
    #: What the user is told that deciding does.
    doing: ClassVar[str]

    def part(self, positions: Ints, blocks: Ints) -> AbstractContextManager[StoredBatch]:
        """Whole VCSs, to pull and push inside a `with`, on any thread or, if there is a cluster, any worker."""


def evidence_from(outputs: SystemOutputs, vcs: Ints, fanouts: Ints, blocks: Ints) -> CandidateGraph:
    """Number clusters, VCSs and blocks by their first reference, whatever the store calls them."""
    vcs = first_of(vcs)
    clusters = np.empty(outputs.clusters.shape, np.int32)
    for system, names in enumerate(outputs.clusters.T):
        clusters[:, system] = first_of(names + vcs)  # an edit can leave a cluster in two VCSs, and then it is two
    return CandidateGraph(
        outputs.systems,
        clusters,
        fanouts.astype(np.int32),
        vcs,
        first_of(blocks),
        outputs.left,
        outputs.right,
        outputs.scorers,
        outputs.calibrated,
        outputs.scores,
    )
