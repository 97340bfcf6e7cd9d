"""The meta-classifier: a logistic correction to the primary system's log odds, from the other systems and the context.

One for each job ships in meta_classifier.json, which training/meta_classifier.py writes. Labels add weights of their
own. A run copies the shipped weights into its model, so a later release never changes what a stored model decides.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np

from graphres.core import shipped
from graphres.core.arrays import Floats, Ints, Plain
from graphres.core.candidate_graph import CandidateGraph
from graphres.core.odds import logit
from graphres.core.system_outputs import SystemOutputs
from graphres.ensemble.edges import CONTEXT, Edges, Profile

SHIPPED = Path(__file__).with_name("meta_classifier.json")
#: The primary system's score counts as no nearer to 0 or 1 than this.
MARGIN = 1e-5
#: With none of the other systems that the weights were fitted with, the caution would be higher by this much.
CAUTION_ALONE = 3.0

#: By side, then by the feature's owner, then by its name.
Weights = dict[str, dict[str, dict[str, float]]]


@dataclass(frozen=True)
class MetaClassifier:
    primary: str
    #: They correct the candidates that are not settled. Empty for a primary system that no shipped weights know.
    weights: Weights = field(default_factory=dict)
    #: The log odds beyond the threshold that it takes to overturn a decision of the primary system.
    caution: float = 0.0
    #: What a merge takes beyond that for each e-fold of its smaller cluster, and of its larger one.
    size_caution: tuple[float, float] = (0.0, 0.0)
    #: Of the dataset that it was trained on.
    profile: Profile = field(default_factory=Profile)
    #: What labels added. These correct every candidate.
    learned: Weights = field(default_factory=dict)
    #: Whether a decisive difference forbids a merge. Labels can show that in this dataset it does not.
    vetoes: bool = True

    @classmethod
    def restored(cls, stored: Plain) -> "MetaClassifier":
        return replace(cls(**stored), profile=Profile(**stored["profile"]))

    def edges(self, candidates: CandidateGraph) -> Edges:
        return Edges(candidates, self.primary, self.profile)

    def log_odds(self, edges: Edges) -> Floats:
        odds = logit(edges.score.astype(np.float64), MARGIN)
        for _, at, values in self._corrections(edges):
            odds[at] += values
        return odds

    def terms(self, edges: Edges) -> dict[str, Floats]:
        """The log odds as a sum over the base systems and the context."""
        terms: dict[str, Floats] = defaultdict(lambda: np.zeros(len(edges.score)))
        terms[self.primary] = logit(edges.score.astype(np.float64), MARGIN)
        for owner, at, values in self._corrections(edges):
            terms[owner][at] += values
        return {CONTEXT: terms[CONTEXT]} | terms

    def _corrections(self, edges: Edges) -> Iterator[tuple[str, Ints, Floats]]:
        for weights, everywhere in ((self.weights, False), (self.learned, True)):
            for side, by_owner in weights.items():
                if len(at := edges.on(side, settled_too=everywhere)):
                    sums: dict[str, Floats] = defaultdict(lambda: np.zeros(len(at)))
                    for owner, name, values in edges.features(side, at):
                        sums[owner] += by_owner.get(owner, {}).get(name, 0.0) * values
                    yield from ((owner, at, values) for owner, values in sums.items())


def for_outputs(outputs: CandidateGraph | SystemOutputs, primary: str) -> MetaClassifier:
    """The shipped classifier for this primary system that knows most of the other systems. Any others abstain."""
    others = {*outputs.systems, *outputs.scorers} - {primary}
    fitting = [job for job in shipped_weights()["jobs"].values() if job["primary"] == primary]
    job = max(fitting, key=lambda job: len(others.intersection(job["others"])), default=None)
    if job is None or not (known := others.intersection(job["others"])):
        return MetaClassifier(primary)
    caution = job["caution"] + CAUTION_ALONE * (1 - len(known) / len(job["others"]))
    return MetaClassifier(primary, job["weights"], caution, tuple(job["size caution"]), Profile.of(outputs, primary))


def by_owner(names: list[tuple[str, str]], values: Floats) -> dict[str, dict[str, float]]:
    """The coefficients of one side, as `Weights` holds them."""
    weights: dict[str, dict[str, float]] = {}
    for (owner, name), value in zip(names, values.tolist(), strict=True):
        weights.setdefault(owner, {})[name] = round(value, 4)
    return weights


def shipped_weights() -> Plain:
    return _read(shipped.path(SHIPPED))


@cache
def _read(file: Path) -> Plain:
    return json.loads(file.read_bytes())
