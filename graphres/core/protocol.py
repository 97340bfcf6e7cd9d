"""What a base system is. One object may speak for several systems that share their work."""

from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

import polars as pl

from graphres.core.arrays import Bools, Floats, Ints, Plain, no_rows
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
    #: Which references have just arrived, by `add` or `match`. None in a run on a whole dataset.
    arrivals: Bools | None = None
    #: False if nobody will read the proposal's `notes`.
    noted: bool = True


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
    #: Whether each compared column `identifies` the entity, is `shared` with its relatives, or `describes` the row.
    roles: dict[str, str] = field(default_factory=dict)
    #: The columns that are one attribute: for its name, each way that it is spelled, as columns to join with spaces.
    attributes: dict[str, list[list[str]]] = field(default_factory=dict)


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


@dataclass(frozen=True)
class Relation:
    """How two references that are not the same are related, by the names of attributes."""

    shared: tuple[str, ...]
    differing: tuple[str, ...]

    def __str__(self) -> str:
        shared, differing = _listed(self.shared), _listed(self.differing)
        return f"related, but not the same: they share the {shared}, and differ in {differing}"


@runtime_checkable
class Relating(Protocol):
    def relations(self, task: Task) -> list[Relation | None]:
        """For each pair in `task.left` and `task.right`, taken to be two entities: how they are related, if at all."""

    def possible_relatives(self, task: Task) -> tuple[Ints, Ints]:
        """The pairs of the task's references that are worth asking `relations` about."""


@dataclass(frozen=True)
class Closest:
    #: Pairs of a query and another reference, as positions.
    left: Ints
    right: Ints
    #: For each pair, how well the fields that the query gives agree with the other's, from 0 to 1.
    scores: Floats
    #: For each pair, the attributes that agree.
    agreed: list[list[str]]
    #: For each pair, whether the other has every field that the query gives, with the same value.
    identical: Bools
    #: For each pair, whether the names agree.
    named: Bools


@runtime_checkable
class Screening(Protocol):
    def closest(self, task: Task) -> Closest | None:
        """Each arrival with its closest other references, and the pairs in `task.left` and `task.right`.

        No figure depends on how many references the dataset has.
        """


@runtime_checkable
class Conforming(Protocol):
    def in_dataset_columns(self, task: Task) -> pl.DataFrame:
        """The fields of arrivals, with what they hold in columns of their own moved to the dataset's."""


def _listed(names: tuple[str, ...]) -> str:
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)
