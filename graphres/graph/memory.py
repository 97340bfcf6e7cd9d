"""The store of `--in-memory`: it derives from arrays what Cypher derives from the graph, and keeps no result."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import polars as pl

from graphres.arrays import Floats, Ints
from graphres.clustering.components import components
from graphres.evidence import Evidence
from graphres.graph.store import evidence_from
from graphres.opinions import Opinions


def evidence_of(opinions: Opinions, blocks: Ints | None = None) -> Evidence:
    """The evidence on whole VCSs. `blocks` is a number for each reference."""
    vcs = components(len(opinions), opinions.left, opinions.right)
    evidence = evidence_from(opinions, vcs, np.empty(0), np.zeros_like(vcs) if blocks is None else blocks)
    fanouts = np.empty_like(evidence.clusters)
    for system, clusters in enumerate(evidence.clusters.T):
        fanouts[:, system] = np.bincount(clusters)[clusters] - 1
    return replace(evidence, fanouts=fanouts)


@dataclass(frozen=True)
class MemoryPart:
    opinions: Opinions
    blocks: Ints

    def pull(self) -> Evidence:
        return evidence_of(self.opinions, self.blocks)

    def push(self, probability: Floats, members: pl.DataFrame) -> None:
        """There is nowhere to keep them."""


@dataclass(frozen=True)
class MemoryStore:
    doing: ClassVar[str] = "Deciding"
    opinions: Opinions

    def part(self, positions: Ints, blocks: Ints) -> nullcontext[MemoryPart]:
        return nullcontext(MemoryPart(self.opinions.take(positions), blocks))
