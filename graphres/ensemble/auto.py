"""The default method: a prior that needs no labels, which labels overrule only as far as they prove it wrong.

With the built-in systems alone, the meta-classifier scores the stored candidates and labels update its weights. The
user's own systems may give nothing but clusters, so with them every pair that shares a cluster is scored, by a vote
and by learners that are stacked on it.
"""

from collections.abc import Collection
from dataclasses import asdict, dataclass, replace

import numpy as np

from graphres.core.arrays import Bools, Ints, Plain
from graphres.core.constraints import Constraints
from graphres.core.references import Labels
from graphres.core.system_outputs import SystemOutputs
from graphres.ensemble import primary, prior, reliability, stacking, updating
from graphres.ensemble.examples import examples, units
from graphres.ensemble.features import Features
from graphres.ensemble.graph import Scorer
from graphres.ensemble.groups import Groups
from graphres.ensemble.meta_classifier import MetaClassifier
from graphres.ensemble.overlaps import overlaps
from graphres.ensemble.prior import Prior
from graphres.ensemble.stacking import Member
from graphres.learning.partial_labels import compared_apart

#: Nothing is learned from fewer labelled entities with a labelled match, or labelled pairs, than this.
FEWEST = 12
#: A system without a fault on the labels is followed if the prior has this many, or the labels this many entities.
#: Scattered labels hide false merges, so they must show more faults than entities that are labelled whole.
FAULTS, MANY = {True: 3, False: 10}, 50
#: The lead, in standard errors, at which learners get half their weight against the meta-classifier. Against a vote
#: it falls as the labelled entities with a match grow: on many, learners are better even where folds cannot show it.
DOUBT_OF_META, DOUBT_OF_VOTE = 3.0, {20: 2.0, 50: 1.0, 100: -0.5, 200: -2.5}
#: With learners the threshold is lower by this much in log odds, since the best cut for an F score is below one half.
LEAN = 0.4


@dataclass(frozen=True)
class Auto:
    prior: Prior
    #: Learners, which are averaged with the prior.
    members: tuple[Member, ...] = ()
    #: The places of the overmerging systems, which are left out.
    ignored: tuple[int, ...] = ()
    #: How wholly the labels cover their entities.
    coverage: float = 0.0
    #: The log odds by which the clustering's threshold is lower than the one asked for.
    lean: float = 0.0

    @property
    def meta_alone(self) -> MetaClassifier | None:
        """The meta-classifier, if the model is that and no more."""
        return self.prior.meta if self.prior.vote is None and not self.members else None

    def plain(self) -> Plain:
        return asdict(self)

    @classmethod
    def restored(cls, stored: Plain) -> "Auto":
        belief = stored["prior"]
        if "leader" in belief:  # format 1
            meta = None if belief["leader"] is None else MetaClassifier(belief["leader"])
            first = Prior(meta, belief["vote"], belief["lead"])
        else:
            first = Prior(**belief | {"meta": belief["meta"] and MetaClassifier.restored(belief["meta"])})
        members = tuple(Member(**member) for member in stored["members"])
        return cls(first, members, tuple(stored["ignored"]), stored["coverage"], stored.get("lean", 0.0))


def fit(
    groups: Groups,
    labels: Labels,
    rules: Constraints,
    voters: Collection[str],
    whole: SystemOutputs | None,
    sources: Ints | None,
) -> Auto:
    flawless = _flawless(groups, labels) if labels else np.zeros(0, bool)
    cleared = set(np.flatnonzero(flawless)) if _matched(labels) >= 2 else set()
    # Such a system would make one VCS of everything, and drown every neighbourhood and the examples in its pairs.
    overmerging = reliability.overmerging(groups) if voters or not groups.candidates.calibrated else []
    ignored = tuple(system for system in overmerging if system not in cleared)
    groups = groups.without(ignored)
    model = Auto(prior.fit(groups, voters, whole), ignored=ignored)
    if not labels:
        return model
    origins = compared_apart(labels, sources)
    if meta := model.meta_alone:
        edges = meta.edges(groups.candidates)
        updated = updating.update(meta, edges, labels, rules, origins) if _matched(labels) >= FEWEST else meta
        return replace(model, prior=Prior(updated), coverage=primary.coverage(edges.clusters, labels.entities))
    before = prior.entities(groups, model.prior, rules)
    faults, matched = _faults(before, labels), _matched(labels)
    if flawless.any() and (
        faults >= FAULTS[_whole(groups, labels, flawless)] or (matched >= MANY and model.prior.meta is None)
    ):
        return replace(model, prior=prior.vote_among(groups, flawless))
    if faults < 2 or matched < FEWEST:
        return model
    members = _learned(groups, labels, rules, model.prior, before, origins)
    return replace(model, members=members, lean=LEAN * sum(member.weight for member in members))


def scorer(groups: Groups, model: Auto) -> Scorer:
    belief = prior.scorer(groups, model.prior)
    return stacking.scorer(Features(groups, belief), model.members) if model.members else belief


def describe(model: Auto, systems: list[str]) -> str:
    meta, vote = model.prior.meta, model.prior.vote
    if meta is None:
        voting = [name for name, weight in zip(systems, vote["weights"] if vote else [], strict=True) if weight]
        first = voting[0] if len(voting) == 1 else f"a vote of {len(voting)} systems, weighted by their agreement"
    else:
        first = f"the meta-classifier over {len(systems)} systems" if meta.weights or meta.learned else meta.primary
        first += ", updated by the labels" * bool(meta.learned) + ", moved by your systems' vote" * bool(vote)
    if not model.members:
        return f"follows {first}"
    parts = [(member.name, member.weight) for member in model.members]
    parts.append((first, 1 - sum(weight for _, weight in parts)))
    return "averages " + "; ".join(f"{name} ({weight:.0%})" for name, weight in parts if weight > 0.005)


def _learned(
    groups: Groups, labels: Labels, rules: Constraints, belief: Prior, before: Ints, origins: Ints
) -> tuple[Member, ...]:
    known = examples(groups, groups.pairs, labels)
    if len(groups) == len(origins):  # a group of several may have references of any origin
        known = known.where(origins[groups.pairs.left[known.at]] != origins[groups.pairs.right[known.at]])
    if min(known.same.sum(), (~known.same).sum()) < stacking.FOLDS:
        return ()
    trial = stacking.Trial(Features(groups, prior.scorer(groups, belief)), known, units(groups, labels))
    lead = trial.gain(before, trial.entities(rules))
    doubt = np.interp(_matched(labels), list(DOUBT_OF_VOTE), list(DOUBT_OF_VOTE.values()))
    share = stacking.earned_share(lead, doubt if belief.meta is None else DOUBT_OF_META)
    return trial.members(share) if share else ()


def _matched(labels: Labels) -> int:
    return int((np.bincount(labels.entities[labels.entities >= 0]) > 1).sum() + labels.same.sum())


def _faults(clusters: Ints, labels: Labels) -> int:
    """The merges and splits that a clustering needs to fit the labelled entities, and the pairs that it gets wrong."""
    known = np.flatnonzero(labels.entities >= 0)
    pieces, found, due = (round((1 / sizes).sum()) for sizes in overlaps(clusters[known], labels.entities[known]))
    return 2 * pieces - found - due + int(((clusters[labels.left] == clusters[labels.right]) != labels.same).sum())


def _flawless(groups: Groups, labels: Labels) -> Bools:
    return np.array([_faults(clusters, labels) == 0 for clusters in groups.candidates.clusters.T], bool)


def _whole(groups: Groups, labels: Labels, systems: Bools) -> bool:
    """Whether one of these systems puts no unlabelled reference with a labelled one."""
    known = labels.entities >= 0
    clusters = groups.candidates.clusters[:, systems].T
    return bool(known.any()) and any(not np.isin(found[~known], found[known]).any() for found in clusters)
