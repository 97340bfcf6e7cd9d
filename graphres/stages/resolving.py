"""A whole run, top to bottom: propose, store, train, decide. Only the store differs between Neo4j and memory."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from graphres.core.arrays import Bools, Ints
from graphres.core.model import Model
from graphres.core.progress import say
from graphres.core.protocol import System, Task
from graphres.core.records import Records
from graphres.core.references import Labels, References
from graphres.core.settings import Settings
from graphres.core.system_outputs import SystemOutputs
from graphres.stages import deciding
from graphres.stages.changes import Changes
from graphres.stages.proposing import Proposed, aligned, propose, task_for
from graphres.stages.rules import all_constraints
from graphres.store.memory import MemoryStore
from graphres.store.store import Store


@dataclass(frozen=True)
class Request:
    references: References
    settings: Settings
    labels: Labels
    #: The systems to run, and what others have proposed already.
    systems: Sequence[System]
    earlier: Proposed
    #: A model to apply in place of training.
    model: Model | None = None
    added: Bools | None = None


@dataclass(frozen=True)
class PendingRun:
    """A run that has been proposed, and waits to be stored and decided."""

    request: Request
    task: Task
    proposed: Proposed
    to_decide: deciding.DecideInput
    parts: list[Ints]

    @property
    def records(self) -> Records:
        request = self.request
        added = np.zeros(len(request.references), bool) if request.added is None else request.added
        return Records(request.references, self.proposed.notes, request.labels, added, self.proposed.outputs)

    def settle(self, store: Store) -> "Result":
        model = self.request.model or self._train(store, self.proposed.outputs)
        return Result(self, model, deciding.decide(store, self.parts, self.to_decide, model.ensemble))

    def _train(self, store: Store, outputs: SystemOutputs) -> Model:
        ensemble = deciding.train(store, outputs, self.task, self.proposed.voters)
        owned = {name for names in self.proposed.owners.values() for name in names}
        given = tuple(name for name in outputs.systems if name not in owned)
        return Model(outputs.systems, outputs.scorers, outputs.calibrated, given, self.proposed.learned, ensemble)


@dataclass(frozen=True)
class Result:
    pending: PendingRun
    model: Model
    #: Each reference's `entity` and `confidence`, and perhaps its entity's `name`.
    members: pl.DataFrame
    changes: Changes | None = None


def pending(
    request: Request, decisions: Labels | None = None, previous: pl.Series | None = None, run: int = 0
) -> PendingRun:
    references, settings, model = request.references, request.settings, request.model
    decisions = Labels.none(len(references)) if decisions is None else decisions
    constraints = all_constraints(references, settings, request.labels, decisions)
    task = task_for(references, settings, request.labels.with_pairs(decisions))
    proposed = propose(task, request.systems, request.earlier, None if model is None else model.learned)
    if model is not None:
        proposed = replace(proposed, outputs=aligned(proposed.outputs, model))
    _describe(request, proposed)
    to_decide = deciding.DecideInput(references, constraints, settings.threshold, proposed.notes, previous, run)
    return PendingRun(request, task, proposed, to_decide, deciding.plan(proposed.outputs, to_decide))


def in_memory(request: Request) -> Result:
    run = pending(request)
    if "traits" not in run.proposed.notes.columns:
        run = replace(run, to_decide=replace(run.to_decide, notes=None))
    return run.settle(MemoryStore(run.proposed.outputs))


def _describe(request: Request, proposed: Proposed) -> None:
    if proposed.kinds and request.systems:
        say("Columns: " + ", ".join(f"{column} ({kind})" for column, kind in proposed.kinds.items()))
    if len(proposed.outputs.left):
        return
    if not proposed.outputs.systems:
        why = "no column is evidence and no --system was given"
    else:
        why = "no system puts two references " + ("of one block " if request.settings.block else "") + "together"
    say(f"There are no candidates, because {why}. Each reference is an entity of its own, labels and rules aside.")
