"""Train a method on the systems' outputs, and decide with it.

Each function takes `Groups(evidence)` in place of the evidence, to share the work that no label changes.
"""

import re
from collections.abc import Collection

import numpy as np

from graphres.core.arrays import Ints, Plain
from graphres.core.candidate_graph import CandidateGraph, Outcome
from graphres.core.constraints import Constraints
from graphres.core.errors import InputError
from graphres.core.references import Labels
from graphres.ensemble import auto, baselines, ere, experts, leader, prior, trusting
from graphres.ensemble.confidence import confidence
from graphres.ensemble.context import CONTEXTS
from graphres.ensemble.graph import Predictor, ScoredGraph, build
from graphres.ensemble.groups import Groups
from graphres.learning import estimators

AUTO, EXPERTS = "auto", ("weighted-experts", "expert-clusters")
METHODS = (AUTO, *baselines.METHODS, *ere.METHODS, *EXPERTS)
NEED_LABELS = (baselines.WEIGHTED, *ere.METHODS)
REGRESSORS, CLASSIFIERS = tuple(estimators.REGRESSORS), tuple(estimators.CLASSIFIERS)
PAPER_NAMES = {
    "majority-vote": "MajorVot",
    "weighted-vote": "WtVot",
    "best-clustering": "BestClustering",
    "balls": "BALLS",
    "agglomerative": "Agglomerative",
    "stand-ere": "StandERE",
    "extended-ere": "ExtendedERE",
    "weighted-ere": "WeightedERE",
}
#: The short forms in the paper's tables.
_SHORT = {
    "BestClust": "best-clustering",
    "Agglomer": "agglomerative",
    "StandardERE": "stand-ere",
    "ExtERE": "extended-ere",
    "WtERE": "weighted-ere",
}


def canonical(name: str) -> str:
    """The method of this name, in any letter case and in the papers' spellings."""
    spellings = {method: method for method in METHODS} | {paper: m for m, paper in PAPER_NAMES.items()} | _SHORT
    for spelling, method in spellings.items():
        if re.sub("[-_ ]", "", name.lower()) == spelling.lower().replace("-", ""):
            return method
    raise InputError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")


def applicable(evidence: CandidateGraph | Groups, labels: Labels) -> list[str]:
    """The methods that can run on this input."""
    evidence = _grouped(evidence).evidence
    alone = any(name.startswith(experts.ALONE) for name in evidence.systems)
    able = dict(zip(EXPERTS, (experts.CLASSIFIER in evidence.scorers, alone), strict=True))
    able |= dict.fromkeys(NEED_LABELS, bool(labels))
    return [method for method in METHODS if able.get(method, True)]


def train(
    evidence: CandidateGraph | Groups,
    labels: Labels,
    method: str = AUTO,
    *,
    rules: Constraints | None = None,
    voters: Collection[str] = (),
    regressor: str = "svr",
    classifier: str = "logistic",
    without: str | None = None,
) -> Plain:
    """`voters` are the user's own systems: only they can move a built-in system's clustering without labels.

    `regressor`, `classifier` and `without`, a context to leave out, are for the three ERE methods.
    """
    groups, method = _grouped(evidence), canonical(method)
    _check_option("regressor", regressor, REGRESSORS)
    _check_option("classifier", classifier, CLASSIFIERS)
    _check_option("context", without or CONTEXTS[0], CONTEXTS)
    if method in NEED_LABELS and not labels:
        raise InputError(f"The method {method} learns from labels. Give --labels, or a --model.")
    systems, rules = list(groups.evidence.systems), rules or Constraints()
    if method == AUTO or (not systems and method not in EXPERTS):
        return auto.fit(groups, labels, rules, voters) | {"method": AUTO, "systems": systems}
    if method in ere.METHODS:
        model = ere.fit(groups, labels, method, regressor, classifier, without)
    else:
        model = baselines.fit(groups, labels, method) if method in baselines.METHODS else {}
    trusted = trusting.overall(
        groups.evidence.clusters, labels, lambda: prior.entities(groups, prior.fit(groups, voters), rules)
    )
    return model | {"method": method, "systems": systems, "trust": trusted}


def decide(
    evidence: CandidateGraph | Groups, model: Plain, constraints: Constraints, threshold: float = 0.5
) -> Outcome:
    """A VCS's result depends on no other VCS, unless a must-link joins them."""
    groups = _grouped(evidence)
    evidence = groups.evidence
    if model["method"] in EXPERTS:
        return experts.decide(evidence, model["method"], constraints, threshold)
    graph, clusters = clustered(groups, model, constraints, threshold)
    probability = np.zeros(len(evidence.left))
    at, scored = graph.pairs.find(graph.of[evidence.left], graph.of[evidence.right])
    probability[scored] = graph.probability[at[scored]]
    return Outcome(graph.entities(clusters), confidence(graph, clusters, source(model))[graph.of], probability)


def trust(model: Plain) -> dict[str, float]:
    """Each system's B-cubed F against the labels or, without enough of them, against the consensus."""
    return dict(zip(model["systems"], map(float, model["trust"]), strict=True))


def describe(model: Plain) -> str:
    method = model["method"]
    if method == AUTO:
        return auto.describe(model)
    if method == baselines.BEST:
        return f"{method}, which is {model['systems'][model['best']]}"
    return method + (f", weighing the number of clusters {model['alpha']:g}" if method == ere.EXTENDED else "")


def weigh(evidence: CandidateGraph | Groups, model: Plain, left: int, right: int) -> tuple[float, dict[str, float]]:
    """The probability that any two references match, and the trust in each system in their context."""
    groups = _grouped(evidence).without(model.get("ignored", []))
    evidence, a, b = groups.evidence, groups.of[[min(left, right)]], groups.of[[max(left, right)]]
    if model["method"] in EXPERTS:
        stored = (evidence.left == min(left, right)) & (evidence.right == max(left, right))
        probability = decide(groups, model, Constraints()).probability[stored].sum()
    else:
        probability = _predictor(groups, model)(a, b)[0]
    if "regressions" in model:
        trusted = ere.trust_in_context(groups, model, a, b)[0]
    else:
        trusted = trusting.in_context(groups, model["trust"], a[0], b[0])
    return float(probability), dict(zip(model["systems"], map(float, trusted), strict=True))


def clustered(groups: Groups, model: Plain, constraints: Constraints, threshold: float) -> tuple[ScoredGraph, Ints]:
    """The scored graph and each node's cluster, for any method but the experts'."""
    groups, method = groups.without(model.get("ignored", [])), model["method"]
    if method == AUTO and auto.follows(model):
        return leader.follow(groups.evidence, model["prior"]["leader"], model["coverage"], constraints, threshold)
    graph = build(groups, _predictor(groups, model), constraints, threshold, whole_vcs=method in ere.METHODS)
    if method in baselines.METHODS:
        return graph, baselines.cluster(groups, graph, model, threshold)
    return graph, graph.correlated(threshold)


def source(model: Plain) -> str:
    """Where the model's probabilities come from, which decides how they turn into a confidence."""
    if model["method"] in ere.METHODS or model.get("members"):
        return "learned"
    return "leader" if model["method"] == AUTO and model["prior"]["leader"] is not None else "vote"


def _grouped(evidence: CandidateGraph | Groups) -> Groups:
    return evidence if isinstance(evidence, Groups) else Groups(evidence)


def _check_option(what: str, value: str, known: tuple[str, ...]) -> None:
    if value not in known:
        raise InputError(f"There is no {what} {value!r}. Choose from {', '.join(known)}.")


def _predictor(groups: Groups, model: Plain) -> Predictor:
    if model["method"] == AUTO:
        return auto.predictor(groups, model)
    return (ere if model["method"] in ere.METHODS else baselines).predictor(groups, model)
