"""The result of `compare`: each method's figures on held-out references, and what a t-test says of the differences."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from graphres.core.arrays import Floats
from graphres.evaluation.metrics import MEASURES, Scores, figures

SIGNIFICANCE = 0.05
SYSTEM, HINDSIGHT, METHOD, VARIANT = "system", "hindsight", "method", "variant"
KINDS = {
    SYSTEM: "Base systems",
    HINDSIGHT: "Chosen in hindsight",
    METHOD: "Methods",
    VARIANT: "With a context feature left out",
}


@dataclass(frozen=True)
class Entry:
    name: str
    #: A base `system`, one chosen in `hindsight`, a `method` of `resolve`, or a `variant` of one with less context.
    kind: str
    #: (units, 9): the tallies of each unit's references while they were held out.
    sums: Floats
    #: What `--method` calls it.
    method: str | None = None


@dataclass(frozen=True)
class Comparison:
    #: `block` or `entity`.
    split: str
    folds: int
    #: What the t-test pairs up: the blocks, or else groups of entities.
    units: list[str]
    #: The key of MEASURES whose F picks the best system and is tested.
    measure: str
    tried: list[Entry]

    @cached_property
    def best_system(self) -> Entry:
        return max(self.systems, key=self.f)

    @cached_property
    def systems(self) -> list[Entry]:
        return [entry for entry in self.tried if entry.kind == SYSTEM]

    @cached_property
    def best_by_unit(self) -> list[Entry]:
        return [self.systems[at] for at in np.argmax([self.by_unit(entry) for entry in self.systems], axis=0)]

    @cached_property
    def entries(self) -> list[Entry]:
        """The base systems, BestBase and BestIndiv (Chen and others, sections 5.1.3 and 5.2.2), then the methods."""
        each = np.array([entry.sums[unit] for unit, entry in enumerate(self.best_by_unit)])
        hindsight = [Entry("BestBase", HINDSIGHT, self.best_system.sums), Entry("BestIndiv", HINDSIGHT, each)]
        return [*self.systems, *hindsight, *(entry for entry in self.tried if entry.kind != SYSTEM)]

    def __getitem__(self, name: str) -> Entry:
        """By name or by `--method`. A method goes before a base system of its name."""
        for entry in reversed(self.entries):
            if name in (entry.name, entry.method):
                return entry
        raise KeyError(name)

    def scores(self, entry: Entry) -> Scores:
        """The mean over blocks or, split by entity, the figures of all folds together."""
        return Scores.of(figures(entry.sums).mean(axis=0) if self.split == "block" else figures(entry.sums.sum(axis=0)))

    def f(self, entry: Entry) -> float:
        return self.scores(entry)[self.measure].f

    def gain(self, entry: Entry) -> float:
        return self.f(entry) - self.f(self.best_system)

    def by_unit(self, entry: Entry) -> Floats:
        return figures(entry.sums)[:, list(MEASURES).index(self.measure), 2]

    def p_value(self, entry: Entry, other: Entry | None = None) -> float:
        """For `entry` being better than the other, by default the best base system."""
        return paired_t_test(self.by_unit(entry) - self.by_unit(other or self.best_system))

    def p_text(self, entry: Entry) -> str:
        p = self.p_value(entry)
        return "" if entry.sums is self.best_system.sums else "<0.001" if p < 0.001 else f"{p:.3f}"

    def better_than(self, name: str) -> list[Entry]:
        """The methods that are significantly better than this one."""
        methods = (entry for entry in self.tried if entry.kind == METHOD)
        return [entry for entry in methods if self.p_value(entry, self[name]) < SIGNIFICANCE]

    @property
    def summary(self) -> str:
        units = f"{len(self.units):,} {'blocks' if self.split == 'block' else 'groups of entities'}"
        figures = f"means over {units}" if self.split == "block" else "of all folds together"
        return (
            f"{self.folds} folds, split by {self.split}. The figures are F on held-out references, {figures}. "
            f"The best base system is {self.best_system.name}. p is from a one-tailed paired t-test against it, "
            f"on {MEASURES[self.measure]} F over {units}."
        )

    @property
    def verdict(self) -> str:
        tried = [entry for entry in self.tried if entry.kind == METHOD]
        ahead = ", ".join(entry.name for entry in tried if self.p_value(entry) < SIGNIFICANCE) or "no method"
        verdict = f"Significantly better than the best base system: {ahead}."
        if len(tried) > 1 and any(entry.method == "auto" for entry in tried):
            verdict += f" Than auto: {', '.join(entry.name for entry in self.better_than('auto')) or 'no method'}."
        return verdict

    def to_dict(self) -> dict[str, Any]:
        methods = [
            {"name": entry.name, "kind": entry.kind, "method": entry.method}
            | asdict(self.scores(entry))
            | {"gain": self.gain(entry), "p_value": self.p_value(entry)}
            | {"by_unit": self.by_unit(entry).tolist()}
            for entry in self.entries
        ]
        about = {name: getattr(self, name) for name in ("split", "folds", "measure", "units")}
        best = {"best_system": self.best_system.name, "best_by_unit": [entry.name for entry in self.best_by_unit]}
        return about | best | {"methods": methods}


def paired_t_test(differences: Floats) -> float:
    """The one-tailed p-value for a mean difference above zero. It is 1 where nothing differs."""
    differences = differences.round(12)
    spread = differences.std(ddof=1) / np.sqrt(len(differences))
    if not spread:
        return float(differences.mean() <= 0)
    return float(special.stdtr(len(differences) - 1, -differences.mean() / spread))
