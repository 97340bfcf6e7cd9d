"""The store of `--in-memory`: it derives from arrays what Cypher derives from the graph, and keeps no result."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import polars as pl

from graphres.clustering.components import components
from graphres.core.arrays import Floats, Ints
from graphres.core.candidate_graph import CandidateGraph
from graphres.core.system_outputs import SystemOutputs
from graphres.store.store import evidence_from


def evidence_of(outputs: SystemOutputs, blocks: Ints | None = None) -> CandidateGraph:
    """The evidence on whole VCSs. `blocks` is a number for each reference."""
    vcs = components(len(outputs), outputs.left, outputs.right)
    evidence = evidence_from(outputs, vcs, np.empty(0), np.zeros_like(vcs) if blocks is None else blocks)
    fanouts = np.empty_like(evidence.clusters)
    for system, clusters in enumerate(evidence.clusters.T):
        fanouts[:, system] = np.bincount(clusters)[clusters] - 1
    return replace(evidence, fanouts=fanouts)


@dataclass(frozen=True)
class MemoryBatch:
    outputs: SystemOutputs
    blocks: Ints

    def pull(self) -> CandidateGraph:
        return evidence_of(self.outputs, self.blocks)

    def push(self, probability: Floats, members: pl.DataFrame) -> None:
        """There is nowhere to keep them."""


@dataclass(frozen=True)
class MemoryStore:
    doing: ClassVar[str] = "Deciding"
    outputs: SystemOutputs

    def part(self, positions: Ints, blocks: Ints) -> nullcontext[MemoryBatch]:
        return nullcontext(MemoryBatch(self.outputs.take(positions), blocks))
