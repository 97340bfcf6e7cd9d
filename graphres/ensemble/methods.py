"""Train a method on the systems' outputs, and decide with it.

Each function takes `Groups(candidates)` in place of the candidates, to share the work that no label changes.
"""

import re
from collections.abc import Collection

import numpy as np

from graphres.core.arrays import Ints, Plain, pair_codes
from graphres.core.candidate_graph import CandidateGraph, Outcome
from graphres.core.constraints import Constraints
from graphres.core.errors import InputError
from graphres.core.odds import logit, sigmoid
from graphres.core.references import Labels
from graphres.core.system_outputs import SystemOutputs
from graphres.ensemble import auto, baselines, ere, experts, primary
from graphres.ensemble import trust as trusts
from graphres.ensemble.auto import Auto
from graphres.ensemble.confidence import confidence
from graphres.ensemble.context import CONTEXTS
from graphres.ensemble.edges import CONTEXT
from graphres.ensemble.graph import ScoredGraph, Scorer, build
from graphres.ensemble.groups import Groups
from graphres.learning import estimators
from graphres.learning.partial_labels import find_codes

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


def applicable(candidates: CandidateGraph | Groups, labels: Labels) -> list[str]:
    """The methods that can run on this input."""
    candidates = _grouped(candidates).candidates
    alone = any(name.startswith(experts.ALONE) for name in candidates.systems)
    able = dict(zip(EXPERTS, (experts.CLASSIFIER in candidates.scorers, alone), strict=True))
    able |= dict.fromkeys(NEED_LABELS, bool(labels))
    return [method for method in METHODS if able.get(method, True)]


def train(
    candidates: CandidateGraph | Groups,
    labels: Labels,
    method: str = AUTO,
    *,
    rules: Constraints | None = None,
    voters: Collection[str] = (),
    whole: SystemOutputs | None = None,
    sources: Ints | None = None,
    regressor: str = "svr",
    classifier: str = "logistic",
    without: str | None = None,
) -> Plain:
    """`voters` are the user's own systems. `whole` is the dataset of which the candidates are a sample.
    `sources` numbers each reference's source.

    `regressor`, `classifier` and `without`, a context to leave out, are for the three ERE methods.
    """
    groups, method = _grouped(candidates), canonical(method)
    _check_option("regressor", regressor, REGRESSORS)
    _check_option("classifier", classifier, CLASSIFIERS)
    _check_option("context", without or CONTEXTS[0], CONTEXTS)
    if method in NEED_LABELS and not labels:
        raise InputError(f"The method {method} learns from labels. Give --labels, or a --model.")
    systems, model = list(groups.candidates.systems), {}
    if method == AUTO or (not systems and method not in EXPERTS):
        method, model = AUTO, auto.fit(groups, labels, rules or Constraints(), voters, whole, sources).plain()
    elif method in ere.METHODS:
        model = ere.fit(groups.without_near_misses, labels, method, regressor, classifier, without)
        model["without near misses"] = True
    elif method in baselines.METHODS:
        model = baselines.fit(groups, labels, method)
    model |= {"method": method, "systems": systems}
    at = trusts.sample(groups.candidates)
    terms = _terms(groups, model, groups.candidates.left[at], groups.candidates.right[at])
    return model | {"shares of trust": trusts.shares(terms, systems)}


def decide(
    candidates: CandidateGraph | Groups, model: Plain, constraints: Constraints, threshold: float = 0.5
) -> Outcome:
    """A VCS's result depends on no other VCS, unless a must-link joins them."""
    groups = _grouped(candidates)
    candidates = groups.candidates
    if model["method"] in EXPERTS:
        return experts.decide(candidates, model["method"], constraints, threshold)
    graph, clusters = clustered(groups, model, constraints, threshold)
    probability = graph.probability
    if graph.complete:
        probability = np.zeros(len(candidates.left))
        at, scored = graph.pairs.find(graph.of[candidates.left], graph.of[candidates.right])
        probability[scored] = graph.probability[at[scored]]
    return Outcome(graph.entities(clusters), confidence(graph, clusters, source(model))[graph.of], probability)


def trust(model: Plain) -> dict[str, float]:
    """Each system's share of the evidence on the candidates that the systems dispute. Empty for a format 1 model."""
    return dict(zip(model["systems"], map(float, model.get("shares of trust", [])), strict=False))


def describe(model: Plain) -> str:
    method = model["method"]
    if method == AUTO:
        return auto.describe(Auto.restored(model), model["systems"])
    if method == baselines.BEST:
        return f"{method}, which is {model['systems'][model['best']]}"
    return method + (f", weighing the number of clusters {model['alpha']:g}" if method == ere.EXTENDED else "")


def weigh(
    candidates: CandidateGraph | Groups, model: Plain, left: int, right: int
) -> tuple[dict[str, float], dict[str, float]]:
    """The terms that add up to the log odds that any two references match, and each system's trust for that pair."""
    terms = _terms(_grouped(candidates), model, np.array([min(left, right)]), np.array([max(left, right)]))
    trusted = dict(zip(model["systems"], trusts.shares(terms, model["systems"]).tolist(), strict=True))
    return {name: float(values[0]) for name, values in terms.items()}, trusted


def clustered(groups: Groups, model: Plain, constraints: Constraints, threshold: float) -> tuple[ScoredGraph, Ints]:
    """The scored graph and each node's cluster, for any method but the experts'."""
    groups, method = _as_trained(groups, model), model["method"]
    if method == AUTO and (meta := Auto.restored(model).meta_alone):
        edges = meta.edges(groups.candidates)
        return primary.decide(meta, edges, meta.log_odds(edges), constraints, threshold, model["coverage"])
    if lean := model.get("lean"):
        threshold = float(sigmoid(logit(np.array(threshold)) - lean))
    graph = build(groups, _scorer(groups, model), constraints, threshold, whole_vcs=method in ere.METHODS)
    if method in baselines.METHODS:
        return graph, baselines.cluster(groups, graph, model, threshold)
    return graph, graph.correlated(threshold)


def source(model: Plain) -> str:
    """Where the model's probabilities come from, which decides how they turn into a confidence."""
    if model["method"] in ere.METHODS or model.get("members"):
        return "learned"
    meta = Auto.restored(model).prior.meta if model["method"] == AUTO else None
    return "vote" if meta is None else meta.primary


def _terms(groups: Groups, model: Plain, left: Ints, right: Ints) -> trusts.Terms:
    """For pairs of references, with left < right."""
    groups = _as_trained(groups, model)
    candidates, method = groups.candidates, model["method"]
    meta = Auto.restored(model).meta_alone if method == AUTO else None
    if meta is None and method not in EXPERTS:
        terms = trusts.terms_by_flipping(groups, _scorer(groups, model), groups.of[left], groups.of[right])
        if (name := source(model)) in candidates.calibrated:  # what no decision accounts for comes from its score
            terms[name], terms[CONTEXT] = terms[name] + terms[CONTEXT], np.zeros(len(left))
        return terms
    stored = experts.terms(candidates, method) if meta is None else meta.terms(meta.edges(candidates))
    at, found = find_codes(pair_codes(candidates.left, candidates.right), pair_codes(left, right))
    terms = {name: np.where(found, np.r_[values, 0.0][at], 0.0) for name, values in stored.items()}
    return terms | {CONTEXT: np.where(found, terms[CONTEXT], logit(np.zeros(1)))}


def _as_trained(groups: Groups, model: Plain) -> Groups:
    return groups.without_near_misses if model.get("without near misses") else groups.without(model.get("ignored", []))


def _grouped(candidates: CandidateGraph | Groups) -> Groups:
    return candidates if isinstance(candidates, Groups) else Groups(candidates)


def _check_option(what: str, value: str, known: tuple[str, ...]) -> None:
    if value not in known:
        raise InputError(f"There is no {what} {value!r}. Choose from {', '.join(known)}.")


def _scorer(groups: Groups, model: Plain) -> Scorer:
    if model["method"] == AUTO:
        return auto.scorer(groups, Auto.restored(model))
    return (ere if model["method"] in ere.METHODS else baselines).scorer(groups, model)
