"""The default method: a prior that needs no labels, and learners that join it as far as the labels bear them out."""

from collections.abc import Collection

from graphres import learners
from graphres.arrays import Plain
from graphres.clustering.constraints import Constraints
from graphres.ensemble import leader, reliability
from graphres.ensemble.graph import Predictor, in_chunks
from graphres.ensemble.groups import Groups
from graphres.references import Labels


def fit(groups: Groups, labels: Labels, rules: Constraints, voters: Collection[str]) -> Plain:
    name = leader.leader_of(groups.evidence)
    return {"leader": name, "vote": None if name else reliability.fit(groups), "learners": []}


def follows(model: Plain) -> bool:
    return model["vote"] is None and not model["learners"]


def predictor(groups: Groups, model: Plain) -> Predictor:
    if follows(model):
        return lambda a, b: leader.probability(groups, model["leader"], a, b)
    return in_chunks(lambda a, b: learners.probability(model["vote"], groups.joined(a, b)))


def describe(model: Plain) -> str:
    return f"follows {model['leader']}" if follows(model) else "a vote weighted by the systems' agreement"
