"""Cross-validate every base system and method (Chen, Kalashnikov and Mehrotra, section 5).

Labels teach here and are never imposed, so no method gets a part of the answer that a base system does not. A held-out
reference is scored against all labelled ones: a false merge across two folds counts like any other.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import polars as pl

from graphres.clustering.components import components
from graphres.core import progress
from graphres.core.arrays import Bools, Floats, Ints, numbered
from graphres.core.errors import InputError
from graphres.core.references import Labels
from graphres.ensemble import methods
from graphres.ensemble.groups import Groups
from graphres.evaluation.comparison import METHOD, SYSTEM, VARIANT, Entry
from graphres.evaluation.folds import Folds
from graphres.evaluation.metrics import summed, tally
from graphres.evaluation.truth import Truth
from graphres.stages import deciding
from graphres.stages.proposing import propose, task_for
from graphres.stages.rules import block_numbers, hard_rules, total
from graphres.stages.run import Run
from graphres.store.memory import evidence_of

WITH_CONTEXT = ("extended-ere", "weighted-ere")
EXPERTS = "weighted-experts"


@dataclass(frozen=True)
class Trial:
    method: str
    #: The context feature that is left out.
    without: str | None = None

    @property
    def name(self) -> str:
        name = methods.PAPER_NAMES.get(self.method, self.method)
        return name if self.without is None else f"{name} without {self.without}"


@dataclass(frozen=True)
class Plan:
    #: Empty for all that apply.
    methods: Sequence[str]
    ablations: bool
    #: The keywords of `methods.train` that choose the regressor and the meta-classifier.
    learners: dict[str, str]

    @classmethod
    def checked(cls, names: Sequence[str], ablations: bool, regressor: str | None, classifier: str | None) -> "Plan":
        learners: dict[str, str] = {}
        for role, name, known in (
            ("regressor", regressor, methods.REGRESSORS),
            ("classifier", classifier, methods.CLASSIFIERS),
        ):
            if name is not None and name not in known:
                raise InputError(f"There is no {role} {name!r}. Choose from {', '.join(known)}.")
            learners |= {} if name is None else {role: name}
        return cls([methods.canonical(name) for name in names], ablations, learners)

    def trials(self, applicable: Sequence[str]) -> list[Trial]:
        chosen = sorted(dict.fromkeys(self.methods or applicable), key=lambda method: method == "auto")
        varied = [method for method in chosen if method in WITH_CONTEXT and self.ablations]
        return [*map(Trial, chosen), *(Trial(method, context) for method in varied for context in methods.CONTEXTS)]


def cross_validate(run: Run, folds: Folds, plan: Plan) -> list[Entry]:
    bench = _Bench(run, folds)
    results: dict[tuple[str, str, str | None], list[Floats]] = defaultdict(list)
    shared = None if run.systems else _Outputs(bench, Labels.none(len(run.references)))
    for fold in range(folds.count):
        held = folds.fold == fold
        labels = Labels(np.where(held, -1, run.labels.entities).astype(np.int32))
        with progress.stage(f"Fold {fold + 1} of {folds.count}") as stage, progress.journal(quiet=True):
            for key, found in (shared or _Outputs(bench, labels)).clusterings(labels, held, plan):
                results[key].append(bench.sums(found, held))
            stage.summary = f"{held.sum():,} references held out"
    if lacking := [name for (name, _, _), sums in results.items() if len(sums) < folds.count]:
        progress.say(f"Left out, since they could not run in every fold: {', '.join(lacking)}.")
    return [
        Entry(name, kind, np.sum(sums, axis=0), method)
        for (name, kind, method), sums in results.items()
        if len(sums) == folds.count
    ]


class _Bench:
    """What no fold changes."""

    def __init__(self, run: Run, folds: Folds) -> None:
        references, entities = run.references, run.labels.entities
        self.run, self.folds, self.size = run, folds, len(references)
        self.task = task_for(references, replace(run.settings, method="auto"))
        self.rules = total(hard_rules(references, run.settings))
        self.blocks = block_numbers(references)
        known = np.flatnonzero(entities >= 0)
        truth = Truth.of(self.size, known, pl.Series(entities[known]))
        self.truth = truth.within(self.blocks) if folds.split == "block" else truth

    def sums(self, found: Ints, held: Bools) -> Floats:
        truth = self.truth.among(held) if self.folds.split == "block" else self.truth
        sums = summed(tally(found, truth)[held], self.folds.unit[held])
        return np.pad(sums, ((0, len(self.folds.units) - len(sums)), (0, 0)))

    def whole(self, part: Ints, entities: Ints) -> Ints:
        """A clustering of a part, with every other reference alone."""
        found = np.arange(self.size)
        found[part] = part[entities]
        return found


class _Outputs:
    """The base systems' outputs, having learned from these labels."""

    def __init__(self, bench: _Bench, labels: Labels) -> None:
        self.bench, run = bench, bench.run
        self.proposed = propose(replace(bench.task, labels=labels), run.systems, run.proposals)
        self.outputs = self.proposed.outputs
        if not self.outputs.systems:
            raise InputError("There is nothing to compare: no column is evidence, and no --system was given.")
        self._groups: dict[bytes, Groups] = {}

    def clusterings(
        self, labels: Labels, held: Bools, plan: Plan
    ) -> Iterator[tuple[tuple[str, str, str | None], Ints]]:
        bench = self.bench
        for name, clusters in zip(self.outputs.systems, self.outputs.clusters.T, strict=True):
            yield (name, SYSTEM, None), clusters
        sample = deciding.training_sample(self.outputs, bench.blocks, labels)
        part = np.flatnonzero(np.isin(self.pieces, self.pieces[held]))
        taught, tested = self.groups(sample), self.groups(part)
        known, rules = labels.take(sample), bench.task.rules.take(sample, bench.size)
        sources = bench.task.references.sources
        train = partial(
            methods.train,
            taught,
            known,
            rules=rules,
            voters=self.proposed.voters,
            whole=self.outputs,
            sources=None if sources is None else numbered(sources[sample]),
            **plan.learners,
        )
        constraints, threshold = bench.rules.take(part, bench.size), bench.task.settings.threshold
        for trial in plan.trials(methods.applicable(taught.candidates, known)):
            if trial.method == EXPERTS and bench.run.systems:
                found = self.by_experts(held)
            else:
                model = train(method=trial.method, without=trial.without)
                found = bench.whole(part, methods.decide(tested, model, constraints, threshold).entities)
            yield (trial.name, VARIANT, None) if trial.without else (trial.name, METHOD, trial.method), found

    @cached_property
    def pieces(self) -> Ints:
        """Parts that can be decided apart. Only those with a held-out reference need deciding."""
        outputs, rules = self.outputs, self.bench.rules
        return components(len(outputs), np.r_[outputs.left, rules.left], np.r_[outputs.right, rules.right])

    def groups(self, positions: Ints) -> Groups:
        """The last two are kept, since training and deciding often meet the same references in every fold."""
        key = positions.tobytes()
        found = self._groups.pop(key, None)
        if found is None:
            found = Groups(evidence_of(self.outputs.take(positions), self.bench.blocks[positions]))
        self._groups = dict([*list(self._groups.items())[-1:], (key, found)])
        return found

    def by_experts(self, held: Bools) -> Ints:
        """This method asks the base systems for more candidates, so they run again on the held-out blocks."""
        bench, proposed = self.bench, self.proposed
        part = np.flatnonzero(np.isin(bench.blocks, bench.blocks[held]))
        task = task_for(bench.task.references.take(part), replace(bench.task.settings, method=EXPERTS))
        outputs = propose(task, bench.run.systems, None, proposed.learned, proposed.statistics).outputs
        evidence = evidence_of(outputs, bench.blocks[part])
        model = methods.train(evidence, task.labels, EXPERTS)
        outcome = methods.decide(evidence, model, bench.rules.take(part, bench.size), task.settings.threshold)
        return bench.whole(part, outcome.entities)
