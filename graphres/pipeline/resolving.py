"""A whole run, top to bottom: propose, store, train, decide. Only the store differs between Neo4j and memory."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from graphres.arrays import Bools, Ints
from graphres.graph.memory import MemoryStore
from graphres.graph.store import Store
from graphres.model import Model
from graphres.opinions import Opinions
from graphres.pipeline import deciding
from graphres.pipeline.changes import Changes
from graphres.pipeline.proposing import Proposed, aligned, propose, task_for
from graphres.pipeline.rules import all_constraints
from graphres.progress import say
from graphres.records import Records
from graphres.references import Labels, References
from graphres.settings import Settings
from graphres.systems.protocol import System, Task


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
class Draft:
    """A run that has been proposed, and waits to be stored and decided."""

    request: Request
    task: Task
    proposed: Proposed
    question: deciding.Question
    parts: list[Ints]

    @property
    def records(self) -> Records:
        request = self.request
        added = np.zeros(len(request.references), bool) if request.added is None else request.added
        return Records(request.references, self.proposed.notes, request.labels, added, self.proposed.opinions)

    def settle(self, store: Store) -> "Result":
        model = self.request.model or self._train(store, self.proposed.opinions)
        return Result(self, model, deciding.decide(store, self.parts, self.question, model.ensemble))

    def _train(self, store: Store, opinions: Opinions) -> Model:
        ensemble = deciding.train(store, opinions, self.task, self.proposed.voters)
        owned = {name for names in self.proposed.owners.values() for name in names}
        given = tuple(name for name in opinions.systems if name not in owned)
        return Model(opinions.systems, opinions.scorers, opinions.calibrated, given, self.proposed.learned, ensemble)


@dataclass(frozen=True)
class Result:
    draft: Draft
    model: Model
    #: Each reference's `entity` and `confidence`, and perhaps its entity's `name`.
    members: pl.DataFrame
    changes: Changes | None = None


def draft(request: Request, decisions: Labels | None = None, previous: pl.Series | None = None, run: int = 0) -> Draft:
    references, settings, model = request.references, request.settings, request.model
    decisions = Labels.none(len(references)) if decisions is None else decisions
    constraints = all_constraints(references, settings, request.labels, decisions)
    task = task_for(references, settings, request.labels.with_pairs(decisions))
    proposed = propose(task, request.systems, request.earlier, None if model is None else model.learned)
    if model is not None:
        proposed = replace(proposed, opinions=aligned(proposed.opinions, model))
    _describe(request, proposed)
    question = deciding.Question(references, constraints, settings.threshold, proposed.notes, previous, run)
    return Draft(request, task, proposed, question, deciding.plan(proposed.opinions, question))


def in_memory(request: Request) -> Result:
    run = draft(request)
    if "traits" not in run.proposed.notes.columns:
        run = replace(run, question=replace(run.question, notes=None))
    return run.settle(MemoryStore(run.proposed.opinions))


def _describe(request: Request, proposed: Proposed) -> None:
    if proposed.kinds and request.systems:
        say("Columns: " + ", ".join(f"{column} ({kind})" for column, kind in proposed.kinds.items()))
    if len(proposed.opinions.left):
        return
    if not proposed.opinions.systems:
        why = "no column is evidence and no --system was given"
    else:
        why = "no system puts two references " + ("of one block " if request.settings.block else "") + "together"
    say(f"There are no candidates, because {why}. Each reference is an entity of its own, labels and rules aside.")
