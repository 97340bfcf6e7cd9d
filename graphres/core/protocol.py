"""What a base system is. One object may speak for several systems that share their work."""

from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

import polars as pl

from graphres.core.arrays import Floats, Ints, Plain, no_rows
from graphres.core.constraints import Constraints
from graphres.core.references import Labels, References
from graphres.core.settings import Settings


@dataclass(frozen=True)
class Task:
    references: References
    settings: Settings
    labels: Labels
    #: Blocks, one-to-one and the other hard rules. Labels and decisions are not in here.
    rules: Constraints
    #: From an earlier proposal: apply it, and fit nothing.
    learned: Plain | None = None
    #: From the proposal on the whole dataset, when `references` are only a part of it.
    statistics: Plain | None = None
    #: Pairs that must be scored and returned, candidates or not.
    left: Ints = field(default_factory=no_rows)
    right: Ints = field(default_factory=no_rows)


@dataclass(frozen=True)
class Proposal:
    #: For each system's name, an integer for each reference. Equal numbers are one cluster.
    clusters: dict[str, Ints]
    #: Candidates, as positions. graphres adds the ones that keep each cluster connected.
    left: Ints = field(default_factory=no_rows)
    right: Ints = field(default_factory=no_rows)
    #: For each name, a score for each candidate, higher for a match. One that learned from labels is cross-fitted.
    scores: dict[str, Floats] = field(default_factory=dict)
    #: The scores that are calibrated probabilities of a match. Without labels, the ensemble leans on these.
    calibrated: tuple[str, ...] = ()
    #: What was fitted. It goes into the model file, and carries over to other data.
    learned: Plain = field(default_factory=dict)
    #: Frequencies and the like, of this dataset alone: a few MB at most, and no reference's values.
    statistics: Plain = field(default_factory=dict)
    #: For each reference, any of `caption`, `title`, `url`, `excerpt` (text) and `traits` (a list, most telling first).
    notes: pl.DataFrame | None = None
    #: The kind that each column was taken for.
    kinds: dict[str, str] = field(default_factory=dict)


class System(Protocol):
    name: str

    def propose(self, task: Task) -> Proposal: ...


@runtime_checkable
class Searchable(Protocol):
    """A system that can find the stored neighbours of a new reference, as `add` and `match` need."""

    def search_keys(self, task: Task) -> tuple[Ints, Ints]:
        """Positions and uint64 keys, any number for each reference. References that share a rare key are neighbours.

        The task has `learned` and `statistics`. A reference's keys depend on no other reference in it.
        """


@dataclass(frozen=True)
class Clue:
    """What one field, or one retrieval model, says about a pair."""

    field: str
    left: str
    right: str
    verdict: str
    #: Log odds for a match (positive) or against it, where the system has such a figure.
    weight: float | None = None


@runtime_checkable
class Explainable(Protocol):
    def explain(self, task: Task) -> list[Clue]:
        """The evidence on the one pair in `task.left` and `task.right`."""
