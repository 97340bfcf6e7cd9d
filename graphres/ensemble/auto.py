"""The default method: a prior that needs no labels, which labels overrule only as far as they prove it wrong."""

from collections.abc import Collection

import numpy as np

from graphres.core.arrays import Bools, Ints, Plain
from graphres.core.constraints import Constraints
from graphres.core.references import Labels
from graphres.ensemble import leader, prior, reliability, stacking
from graphres.ensemble.examples import examples, units
from graphres.ensemble.features import Features
from graphres.ensemble.graph import Predictor
from graphres.ensemble.groups import Groups, alike
from graphres.ensemble.trusting import bcubed, overall, overlaps
from graphres.learning.folds import FEWEST_BLOCKS
from graphres.learning.significance import standard_errors, sureness

#: Nothing is learned from fewer labelled entities with a labelled match, or labelled pairs, than this.
FEWEST = 12
#: Blocks are compared one by one only on this many labelled references.
FEWEST_IN_BLOCKS = 500
#: A system without a fault on the labels is followed if the prior has this many, or the labels this many entities.
#: Scattered labels hide false merges, so they must show more faults than entities that are labelled whole.
FAULTS, MANY = {True: 3, False: 10}, 50
#: The lead, in standard errors, at which learners get half the weight against a built-in system. Against a vote it
#: falls as the labelled references grow: on many labels, learners are better even where a few folds cannot show it.
DOUBT_OF_LEADER, DOUBT_OF_VOTE = 3.0, {50: 2.5, 200: 1.5, 500: 0.0, 2000: -2.5}
#: The prior keeps up to this weight until the lead is clear: two that are about as good are best averaged.
HEDGE, CLEAR = 0.4, 1.5


def fit(groups: Groups, labels: Labels, rules: Constraints, voters: Collection[str]) -> Plain:
    clusters, flawless = groups.evidence.clusters, _flawless(groups, labels) if labels else np.zeros(0, bool)
    cleared = set(np.flatnonzero(flawless)) if _matched(labels) >= 2 else set()
    # A runaway would make one VCS of everything, and drown every neighbourhood and the examples in its pairs.
    ignored = [system for system in reliability.runaways(groups) if system not in cleared]
    groups = groups.without(ignored)
    belief = prior.fit(groups, voters)
    before = prior.entities(groups, belief, rules)
    model: Plain = {
        "prior": belief,
        "members": [],
        "ignored": ignored,
        "coverage": leader.coverage(before, labels.entities),
        "trust": overall(clusters, labels, lambda: before),
    }
    faults, matched = _faults(before, labels), _matched(labels)
    if flawless.any() and (
        faults >= FAULTS[_whole(groups, labels, flawless)] or (matched >= MANY and belief["leader"] is None)
    ):
        return model | {"prior": prior.vote_among(groups, flawless)}
    if faults < 2 or matched < FEWEST:
        return model
    return model | {"members": _learned(groups, labels, rules, belief, before)}


def follows(model: Plain) -> bool:
    """Whether the model is one built-in system and no more."""
    return model["prior"]["vote"] is None and not model["members"]


def predictor(groups: Groups, model: Plain) -> Predictor:
    belief = prior.predictor(groups, model["prior"])
    return stacking.predictor(Features(groups, belief), model["members"]) if model["members"] else belief


def describe(model: Plain) -> str:
    belief, rest = model["prior"], 1 - sum(member["weight"] for member in model["members"])
    if belief["leader"] is not None:
        first = belief["leader"] + ("" if belief["vote"] is None else ", moved by the other systems' vote")
    else:
        voting = [name for name, weight in zip(model["systems"], belief["vote"]["weights"], strict=True) if weight]
        first = voting[0] if len(voting) == 1 else f"a vote of {len(voting)} systems, weighted by their agreement"
    if not model["members"]:
        return f"follows {first}"
    parts = [(member["name"], member["weight"]) for member in model["members"]] + [(first, rest)]
    return "averages " + "; ".join(f"{name} ({weight:.0%})" for name, weight in parts if weight > 0.005)


def _learned(groups: Groups, labels: Labels, rules: Constraints, belief: Plain, before: Ints) -> list[Plain]:
    known = examples(groups, groups.pairs, labels)
    if min(known.same.sum(), (~known.same).sum()) < stacking.FOLDS:
        return []
    features = Features(groups, prior.predictor(groups, belief))
    trial = stacking.Trial(features, known, units(groups, labels))
    mixture = trial.mixture()
    after = trial.entities(mixture, rules)
    lead = trial.gain(before, after)
    labelled = (labels.entities >= 0).sum() * known.coverage + len(labels.same)
    doubt = np.interp(labelled, list(DOUBT_OF_VOTE), list(DOUBT_OF_VOTE.values()))
    share = sureness(2 * (lead - (doubt if belief["leader"] is None else DOUBT_OF_LEADER)))
    share *= 1 - HEDGE * sureness(CLEAR - lead)
    system, own = _best_system(groups, labels, after if share > 0.3 else before) if belief["leader"] is None else (0, 0)
    members = trial.members(mixture, share * (1 - own)) if share * (1 - own) else []
    return members + [stacking.lone_system(groups, system, own)] * bool(own)


def _best_system(groups: Groups, labels: Labels, combined: Ints) -> tuple[int, float]:
    """The best single system, and how surely it beats the combination on the labelled blocks, if there are enough.

    Learners fit pairs, and can lose to it on the blocks' B-cubed F where most systems err the same way.
    """
    known = np.flatnonzero(labels.entities >= 0)
    blocks, firsts = alike(groups.evidence.blocks[known])
    if len(firsts) < FEWEST_BLOCKS or len(known) < FEWEST_IN_BLOCKS:
        return 0, 0.0
    truth = labels.entities[known]
    each = np.array([bcubed(found, truth, blocks) for found in groups.evidence.clusters[known].T])
    best = int(each.mean(axis=1).argmax())
    return best, sureness(2 * standard_errors(each[best] - bcubed(combined[known], truth, blocks)))


def _matched(labels: Labels) -> int:
    return int((np.bincount(labels.entities[labels.entities >= 0]) > 1).sum() + labels.same.sum())


def _faults(clusters: Ints, labels: Labels) -> int:
    """The merges and splits that a clustering needs to fit the labelled entities, and the pairs that it gets wrong."""
    known = np.flatnonzero(labels.entities >= 0)
    pieces, found, due = (round((1 / sizes).sum()) for sizes in overlaps(clusters[known], labels.entities[known]))
    return 2 * pieces - found - due + int(((clusters[labels.left] == clusters[labels.right]) != labels.same).sum())


def _flawless(groups: Groups, labels: Labels) -> Bools:
    return np.array([_faults(clusters, labels) == 0 for clusters in groups.evidence.clusters.T], bool)


def _whole(groups: Groups, labels: Labels, systems: Bools) -> bool:
    """Whether one of these systems puts no unlabelled reference with a labelled one."""
    known = labels.entities >= 0
    clusters = groups.evidence.clusters[:, systems].T
    return bool(known.any()) and any(not np.isin(found[~known], found[known]).any() for found in clusters)
