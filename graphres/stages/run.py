"""One run of `resolve`, from its input to its result. Only the store differs between Neo4j and memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from graphres.core.arrays import Bools, Plain
from graphres.core.constraints import Constraints
from graphres.core.model import Model
from graphres.core.progress import say
from graphres.core.protocol import System, Task
from graphres.core.records import Records
from graphres.core.references import Labels, References
from graphres.core.settings import Settings
from graphres.ensemble import versions as ensemble_versions
from graphres.stages import deciding, versions
from graphres.stages.proposing import Proposals, aligned, propose, task_for
from graphres.stages.rules import all_constraints
from graphres.store.state import UserNodes
from graphres.store.store import Store


@dataclass
class Run:
    """Reading makes it, and `propose` and `decide` fill it in."""

    references: References
    settings: Settings
    labels: Labels
    #: The systems to run.
    systems: Sequence[System]
    #: Other tools' results at first, and then those of `systems` too.
    proposals: Proposals
    #: The paths, or the query, that the references came from, and how to find a query's nodes again.
    inputs: list[str] = field(default_factory=list)
    nodes: UserNodes | None = None
    #: A hash of the input and the settings, by which a later run knows that it would repeat this one.
    fingerprint: str | None = None

    #: From an earlier model: the parts that systems apply in place of fitting, and the model if all of it applies.
    learned: dict[str, Plain] = field(default_factory=dict)
    pretrained: Model | None = None

    #: From a stored dataset: this run's number, the decisions, each reference's entity id, and which came by `add`.
    number: int = 0
    decisions: Labels | None = None
    previous: pl.Series | None = None
    added: Bools | None = None

    #: The result. `members` has each reference's `entity` and `confidence`, and perhaps its entity's `name`.
    model: Model = field(init=False)
    members: pl.DataFrame = field(init=False)

    @cached_property
    def task(self) -> Task:
        labels = self.labels if self.decisions is None else self.labels.with_pairs(self.decisions)
        return task_for(self.references, self.settings, labels)

    @cached_property
    def constraints(self) -> Constraints:
        decisions = Labels.none(len(self.references)) if self.decisions is None else self.decisions
        return all_constraints(self.references, self.settings, self.labels, decisions)

    @property
    def records(self) -> Records:
        added = np.zeros(len(self.references), bool) if self.added is None else self.added
        return Records(self.references, self.proposals.notes, self.labels, added, self.proposals.outputs)

    @property
    def described(self) -> bool:
        """Whether entities are described by their traits, as those of namesakes are."""
        return "traits" in self.proposals.notes.columns

    def follow(self, number: int, decisions: Labels, previous: pl.Series) -> None:
        """Make this a later run of a stored dataset."""
        self.number, self.decisions, self.previous = number, decisions, previous
        for derived in ("task", "constraints"):
            vars(self).pop(derived, None)

    def apply(self, model: Model, origin: str) -> None:
        """Use as much of the model as still holds, and name the rest."""
        changed = versions.outdated(model, self.systems)
        self.learned = {name: part for name, part in model.learned.items() if name not in changed}
        self.pretrained = None if changed else versions.with_current_ensemble(model)
        if self.pretrained is None:
            parts = "".join(f"{name!r} and " for name in changed) + "the ensemble"
            say(
                f"{origin} was fitted with other weights or features than this graphres has, so what it learned for "
                f"{parts} cannot carry over, and is fitted again on these references. If labels taught it, make it "
                "again with --labels and --save-model."
            )

    def propose(self) -> None:
        _ = self.constraints  # a contradiction shows before the long work
        self.proposals = propose(self.task, self.systems, self.proposals, self.learned)
        if self.pretrained is not None:
            self.proposals = replace(self.proposals, outputs=aligned(self.proposals.outputs, self.pretrained))
        if self.systems and self.proposals.kinds:
            say(self.proposals.column_table())
        if len(self.references) and not len(self.proposals.outputs.left):
            say(
                f"There are no candidates, because {self._why_no_candidates()}. "
                "Each reference is an entity of its own, labels and rules aside."
            )

    def decide(self, store: Store, named: bool = True) -> None:
        """Train the ensemble unless it is given, and find the entities. `named` gives each a name."""
        self.model = self.pretrained or self._train(store)
        if not len(self.references):
            self.members = pl.DataFrame(schema={"entity": pl.String, "confidence": pl.Float64, "name": pl.String})
            return
        notes = self.proposals.notes if named else None
        to_decide = deciding.DecideInput(
            self.references, self.constraints, self.settings.threshold, notes, self.previous, self.number
        )
        batches = deciding.plan(self.proposals.outputs, to_decide)
        self.members = deciding.decide(store, batches, to_decide, self.model.ensemble)

    def _train(self, store: Store) -> Model:
        proposals, outputs = self.proposals, self.proposals.outputs
        owned = {name for names in proposals.owners.values() for name in names}
        return Model(
            systems=outputs.systems,
            scorers=outputs.scorers,
            calibrated=outputs.calibrated,
            given=tuple(name for name in outputs.systems if name not in owned),
            learned=proposals.learned,
            versions=proposals.versions,
            ensemble=deciding.train(store, outputs, self.task, proposals.voters),
            ensemble_version=ensemble_versions.current(),
        )

    def _why_no_candidates(self) -> str:
        if not self.proposals.outputs.systems:
            return "no column is evidence and no --system was given"
        return "no system puts two references " + ("of one block " if self.settings.block else "") + "together"
