"""Train a method on the systems' opinions, and decide with it."""

import numpy as np

from graphres import learners
from graphres.arrays import Plain
from graphres.clustering.constraints import Constraints
from graphres.clustering.correlation import correlate
from graphres.ensemble import leader, reliability
from graphres.ensemble.graph import build
from graphres.ensemble.groups import Groups
from graphres.errors import InputError
from graphres.evidence import Evidence, Outcome
from graphres.references import Labels

EXPERTS = ("weighted-experts", "expert-clusters")
METHODS = ("auto", *EXPERTS)


def train(evidence: Evidence, labels: Labels, method: str = "auto", *, rules: Constraints | None = None) -> Plain:
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    model: Plain = {"method": method, "systems": list(evidence.systems)}
    if leader.leaders(evidence):
        return model | {"leader": leader.leaders(evidence)[0]}
    return model | {"vote": reliability.fit(Groups(evidence))}


def decide(evidence: Evidence, model: Plain, constraints: Constraints, threshold: float = 0.5) -> Outcome:
    if model["method"] in EXPERTS:
        from graphres.ensemble import experts

        return experts.decide(evidence, model["method"], constraints, threshold)
    if "leader" in model:
        graph = leader.graph(evidence, model["leader"], constraints)
        gain = graph.probability - threshold
        clusters = correlate(len(evidence), evidence.left, evidence.right, gain, constraints=constraints)
    else:
        groups = Groups(evidence)
        graph = build(groups, lambda a, b: learners.probability(model["vote"], groups.joined(a, b)), constraints, 0)
        clusters = graph.correlated(threshold)
    left, right, p = graph.pairs.left, graph.pairs.right, graph.probability
    inside, size = clusters[left] == clusters[right], len(clusters)
    best, rival = np.zeros(size), np.zeros(size)
    for end in (left, right):
        np.maximum.at(best, end[inside], p[inside])
        np.maximum.at(rival, end[~inside], p[~inside])
    confidence = np.where(np.bincount(clusters, graph.sizes)[clusters] > 1, best, 1 - rival)
    at, _ = graph.pairs.find(graph.of[evidence.left], graph.of[evidence.right])
    return Outcome(graph.entities(clusters), confidence[graph.of], p[at])


def trust(model: Plain) -> dict[str, float]:
    if "leader" in model:
        return {name: float(name == model["leader"]) for name in model["systems"]}
    weights = model["vote"]["weights"]
    return dict(zip(model["systems"], (weights / weights.max(initial=1e-9)).tolist(), strict=True))


def describe(model: Plain) -> str:
    return f"follows {model['leader']}" if "leader" in model else "a vote weighted by the systems' agreement"


def weigh(evidence: Evidence, model: Plain, left: int, right: int) -> tuple[float, dict[str, float]]:
    if "leader" in model:
        stored = (evidence.left == min(left, right)) & (evidence.right == max(left, right))
        return float(leader.probability(evidence, model["leader"])[stored].sum()), trust(model)
    joined = evidence.clusters[[left]] == evidence.clusters[[right]]
    return float(learners.probability(model["vote"], joined)[0]), trust(model)
