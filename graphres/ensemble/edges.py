"""The candidates as the primary system sees them, and the features that the meta-classifier corrects it with.

A candidate is inside one of the primary system's clusters, or crosses between two. The two sides have their own
features. Each feature belongs to one base system or to the context, so that an answer is a sum of named parts.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from graphres.core.arrays import Bools, Floats, Ints, pair_codes, pair_ends
from graphres.core.candidate_graph import CandidateGraph
from graphres.core.odds import logit
from graphres.core.system_outputs import SystemOutputs
from graphres.ensemble.context import closeness

INSIDE, CROSSING = SIDES = ("inside", "crossing")
#: The owner of the features that are no one system's.
CONTEXT = "context"
#: The score of a pair that has none: outside a cluster, and inside one.
UNSCORED = (0.02, 0.9)
#: In a feature, a score counts as no nearer to 0 or 1 than this, and its log odds are divided by SCALE.
MARGIN, SCALE = 0.002, 3.0
#: The primary system is sure of a decision that it gives this probability.
SURE = 0.99
#: A score of this name is 0 on a pair with a decisive difference, and 1 on one with a decisive agreement.
DIFFERENCES = "differences"
#: A dataset's profile is taken as if it had this many more candidates with the usual figures.
PROFILE_PRIOR, USUAL_NEAR_MISSES, USUAL_SCORE, USUAL_AGREEMENT = 20, 0.15, 0.9, 0.7
#: It is taken on at most this many candidates.
PROFILE_SAMPLE = 200_000

#: A feature's owner and name, and its value for each pair.
Feature = tuple[str, str, Floats]


def primary_of(graph: CandidateGraph) -> str | None:
    """The first system that has both clusters and a calibrated score."""
    return next((name for name in graph.calibrated if name in graph.systems), None)


@dataclass(frozen=True)
class Profile:
    """The context that a whole dataset gives. Each figure is about 0 in a usual one, and in one too small to tell."""

    #: The primary system's scores between its clusters, against those inside them.
    near_misses: float = 0.0
    #: Its mean score inside its clusters.
    sureness: float = 0.0
    #: For each system, the share of the candidates inside those clusters that it joins too.
    agreement: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, outputs: CandidateGraph | SystemOutputs, primary: str) -> "Profile":
        some = slice(None, None, len(outputs.left) // PROFILE_SAMPLE + 1)
        joined = outputs.clusters[outputs.left[some]] == outputs.clusters[outputs.right[some]]
        score = outputs.scores[some, outputs.scorers.index(primary)].astype(np.float64).clip(0, 1)
        together, scored = joined[:, outputs.systems.index(primary)], ~np.isnan(score)
        inside, crossing = score[together & scored], score[~together & scored]

        def mean(total: Floats, usual: float) -> Floats:
            return (total + PROFILE_PRIOR * usual) / (len(inside) + PROFILE_PRIOR)

        agreement = 2 * (mean(joined[together & scored].sum(axis=0), USUAL_AGREEMENT) - USUAL_AGREEMENT)
        return cls(
            float(np.log(mean(crossing.sum(), USUAL_NEAR_MISSES) / USUAL_NEAR_MISSES).clip(-3, 3) / 2),
            float((logit(mean(inside.sum(), USUAL_SCORE), MARGIN) - logit(np.array(USUAL_SCORE))) / 2),
            dict(zip(outputs.systems, agreement.tolist(), strict=True)),
        )


class Edges:
    def __init__(self, graph: CandidateGraph, primary: str, profile: Profile) -> None:
        self.graph, self.primary, self.profile = graph, primary, profile
        system, score = graph.systems.index(primary), graph.scores[:, graph.scorers.index(primary)]
        self.left, self.right = graph.left, graph.right
        self.clusters, self.sizes = np.ascontiguousarray(graph.clusters[:, system]), graph.fanouts[:, system] + 1
        self.inside = self.clusters[self.left] == self.clusters[self.right]
        self.unscored = np.isnan(score)
        self.score = np.where(self.unscored, np.take(UNSCORED, self.inside), score.clip(0, 1))

    def on(self, side: str, *, settled_too: bool = False) -> Ints:
        """The candidates of one side."""
        own = self.inside == (side == INSIDE)
        return np.flatnonzero(own if settled_too else own & ~self.settled)

    @cached_property
    def joined(self) -> Bools:
        """(candidates, systems): each system's decision."""
        return np.array([clusters[self.left] == clusters[self.right] for clusters in self.graph.clusters.T.copy()]).T

    @cached_property
    def settled(self) -> Bools:
        """Where the primary system is sure and all others agree, or joins a decisive agreement. Most of a large table
        is, and needs no features."""
        sure = np.where(self.inside, self.score, 1 - self.score) > SURE
        return (sure & (self.joined == self.inside[:, None]).all(axis=1)) | (self.inside & self._differences_at(1))

    @cached_property
    def vetoed(self) -> Bools:
        """The candidates between two clusters whose ends have a decisive difference."""
        return ~self.inside & self._differences_at(0)

    def _differences_at(self, score: int) -> Bools:
        if DIFFERENCES not in self.graph.scorers:
            return np.zeros_like(self.inside)
        return self.graph.scores[:, self.graph.scorers.index(DIFFERENCES)] == score

    @cached_property
    def stakes(self) -> Floats:
        """Each candidate's weight in training. Those of a cluster or of a link share the root of its pairs."""
        ends = pair_codes(self.clusters[self.left], self.clusters[self.right])
        _, group, counts = np.unique(ends, return_inverse=True, return_counts=True)
        one, other = self.sizes[self.left].astype(np.float64), self.sizes[self.right]
        return np.sqrt(np.where(self.inside, one * (one - 1) / 2, one * other)) / counts[group]

    def matrix(self, side: str, at: Ints) -> tuple[list[tuple[str, str]], Floats]:
        """The features' owners and names, and their values as float32 (candidates, features)."""
        features = [(owner, name, values.astype(np.float32)) for owner, name, values in self.features(side, at)]
        return [(owner, name) for owner, name, _ in features], np.column_stack([values for *_, values in features])

    def features(self, side: str, at: Ints) -> Iterator[Feature]:
        """Of the candidates `at`, which are all on this side."""
        graph, left, right = self.graph, self.left[at], self.right[at]
        nearby = _Inside(self, at) if side == INSIDE else _Crossing(self, at)
        yield self.primary, "decision", np.ones(len(at))
        yield self.primary, "score", _scaled(self.score[at])
        yield self.primary, "unscored", self.unscored[at]
        yield from ((CONTEXT, name, values) for name, values in nearby.features())
        yield CONTEXT, "size of the VCS", np.log(self._vcs_sizes[left]) / SCALE
        yield CONTEXT, "the dataset's near misses", np.full(len(at), self.profile.near_misses)
        yield CONTEXT, "the dataset's sureness", np.full(len(at), self.profile.sureness)

        span = np.maximum(self._vcs_sizes[left] - 1, 1)
        fanouts, counts = (graph.fanouts[left], graph.fanouts[right]), self._cluster_counts[graph.vcs[left]]
        expected = [np.log1p(fanout) @ self._shares for fanout in fanouts]
        expected_count = np.exp(np.log(counts) @ self._shares)
        for system, name in enumerate(graph.systems):
            joined = self.joined[:, system]
            vote, ends = 2.0 * joined[at] - 1, list(zip((f[:, system] for f in fanouts), expected, strict=True))
            excess = sum(np.log1p(fanout) - due for fanout, due in ends) / 2
            by_fanout = sum(closeness(fanout, np.expm1(due), span) for fanout, due in ends) / 2
            owner = CONTEXT if name == self.primary else name
            yield (
                owner,
                "decision by number of clusters",
                vote * (closeness(counts[:, system], expected_count, span) - 1),
            )
            yield owner, "decision by fanout", vote * (by_fanout - 1)
            yield owner, "decision by excess fanout", vote * np.tanh(excess)
            if name != self.primary:
                yield name, "decision", vote / 2
                yield name, "decision by agreement in the dataset", vote / 2 * self.profile.agreement.get(name, 0.0)
                yield name, "decisions nearby", nearby.mean(joined) - 0.5
        for scorer, name in enumerate(graph.scorers):
            if name != self.primary:
                score = np.nan_to_num(graph.scores[:, scorer].clip(0, 1), nan=0.5)
                yield name, "score", _scaled(score[at])
                yield name, "scores nearby", nearby.mean(score) - 0.5

    @cached_property
    def _shares(self) -> Floats:
        """The true fanout and number of clusters are estimated by a geometric mean, half of it the primary's."""
        weights = np.array([1.0 + len(self.graph.systems) * (name == self.primary) for name in self.graph.systems])
        return weights / weights.sum()

    @cached_property
    def _vcs_sizes(self) -> Floats:
        """For each reference. In a part of a VCS, no fewer than its largest cluster truly has."""
        vcs = self.graph.vcs
        return np.maximum(np.bincount(vcs)[vcs], self.graph.fanouts.max(axis=1) + 1)

    @cached_property
    def _cluster_counts(self) -> Floats:
        """(VCSs, systems): the number of clusters, of which each reference makes up its share."""
        graph = self.graph
        return np.column_stack([np.bincount(graph.vcs, 1 / (fanout + 1)) for fanout in graph.fanouts.T]).clip(1).round()


class _Inside:
    """What lies around candidates inside a cluster: their ends' other candidates."""

    def __init__(self, edges: Edges, at: Ints) -> None:
        self.edges, self.left, self.right = edges, edges.left[at], edges.right[at]
        self.own = np.flatnonzero(edges.inside)
        self.ends = np.r_[edges.left[self.own], edges.right[self.own]]
        self.degree = np.bincount(self.ends, minlength=len(edges.graph)).clip(1)

    def mean(self, values: Floats) -> Floats:
        """The mean over a reference's candidates in its cluster, at the end where that is lower."""
        means = np.bincount(self.ends, np.tile(values[self.own], 2), len(self.degree)) / self.degree
        return np.minimum(means[self.left], means[self.right])

    def features(self) -> Iterator[tuple[str, Floats]]:
        edges, left, right, size = self.edges, self.left, self.right, len(self.degree)
        cluster = edges.clusters[edges.left[self.own]]
        whole = np.bincount(cluster, edges.score[self.own], size) / np.bincount(cluster, minlength=size).clip(1)
        crossing = ~edges.inside
        rival = _highest(np.r_[edges.left[crossing], edges.right[crossing]], np.tile(edges.score[crossing], 2), size)
        yield "size of the cluster", np.log(edges.sizes[left] / 2) / 2
        yield "a cluster of two", edges.sizes[left] == 2
        yield "the weaker end's scores", _scaled(self.mean(edges.score))
        yield "the cluster's scores", _scaled(whole[edges.clusters[left]])
        yield "best score outside", np.maximum(rival[left], rival[right])


class _Crossing:
    """What lies around candidates between two clusters: the link that they are part of, and the clusters' others."""

    def __init__(self, edges: Edges, at: Ints) -> None:
        self.edges, self.at, self.own = edges, at, np.flatnonzero(~edges.inside)
        codes = pair_codes(edges.clusters[edges.left[self.own]], edges.clusters[edges.right[self.own]])
        self.codes, self.link_of, self.counts = np.unique(codes, return_inverse=True, return_counts=True)
        self.link = self.link_of[np.searchsorted(self.own, at)]

    def mean(self, values: Floats) -> Floats:
        """The mean over all candidates between the two clusters."""
        return (np.bincount(self.link_of, values[self.own], len(self.codes)) / self.counts)[self.link]

    def features(self) -> Iterator[tuple[str, Floats]]:
        edges, link, size = self.edges, self.link, len(self.edges.graph)
        sizes = edges.sizes[edges.left[self.at]], edges.sizes[edges.right[self.at]]
        smaller, larger = np.minimum(*sizes), np.maximum(*sizes)
        best, ends = _highest(self.link_of, edges.score[self.own], len(self.codes)), np.array(pair_ends(self.codes))
        top = _highest(ends.ravel(), np.tile(best, 2), size)[ends[:, link]]
        yield "size of the smaller cluster", np.log(smaller) / 2
        yield "one end alone", smaller == 1
        yield "both ends alone", larger == 1
        yield "candidates between the clusters", np.log(self.counts[link]) / 2
        yield "mean score between the clusters", _scaled(self.mean(edges.score))
        yield "best score between the clusters", _scaled(best[link])
        yield "the best link of one end", (top <= best[link]).any(axis=0)
        yield "the best link of both ends", (top <= best[link]).all(axis=0)


def _scaled(score: Floats) -> Floats:
    return logit(score, MARGIN) / SCALE


def _highest(groups: Ints, values: Floats, count: int) -> Floats:
    highest = np.zeros(count)
    np.maximum.at(highest, groups, values)
    return highest
