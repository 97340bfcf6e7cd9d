"""The base systems of Chen, Kalashnikov and Mehrotra (sections 5.2.1 and 5.3), on the candidates of a batch.

The paper names them and gives no formulas. These are in docs/namesakes.md.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from graphres.clustering.components import components
from graphres.clustering.correlation import correlate
from graphres.core.arrays import Bools, Floats, Ints, pair_codes, pair_ends
from graphres.namesakes.levels import Level
from graphres.namesakes.neighbourhood import Neighbourhood
from graphres.namesakes.retrieval.bags import Vectors
from graphres.namesakes.retrieval.cosines import overlap

#: The weights of the views that say what a reference is about, and of those that say what it is connected with.
ATTRIBUTES = {
    "page": 1,
    "region": 1,
    "bigrams": 1,
    "words": 0.4,
    "summary": 0.4,
    "venue-words": 0.2,
    "affiliation": 0.3,
}
RELATIONS = {
    "entities": 1,
    "links": 0.25,
    "addresses": 0.25,
    "coauthors": 0.5,
    "coauthor-initials": 0.5,
    "venue": 0.04,
    "affiliation": 0.25,
}

CONNECTED, RELATED, RICH = 0.12, 0.11, 0.06
RELATIONAL_ROUNDS = 3


class Chen:
    def __init__(self, level: Level) -> None:
        self.level, self.cosines = level, np.nan_to_num(level.overlap.cosine)
        views = level.vectors.views
        self.relation_weights = np.array([RELATIONS.get(view, 0) for view in views], np.float32)
        self.attributes = (self.cosines * [ATTRIBUTES.get(view, 0) for view in views]).sum(axis=1)
        self.relations = (self.cosines * self.relation_weights).sum(axis=1)

    def clusters(self, name: str) -> Ints:
        family, _, number = name.rpartition("-")
        if not number.isdigit():
            return {"relational": self.relational, "rich-features": self.rich, "node-thresholds": self.local}[name]()
        if family == "connections":
            return self.connections(int(number) / 100)
        similarity = {"relations": self.relations, "combined": (self.attributes + self.relations) / 2}
        return self.linked(similarity.get(family, self.attributes) >= int(number) / 100)

    def linked(self, joined: Bools) -> Ints:
        """Agglomerative clustering by single link, down to a threshold, is the components above it."""
        return components(len(self.level), self.level.left[joined], self.level.right[joined])

    @cached_property
    def strength(self) -> Floats:
        """Paths through a shared person, place or organisation, and half the best path through a third reference."""
        level = self.level
        around = Neighbourhood(len(level), level.left, level.right, self.relations)
        return self.relations + around.features(level.left, level.right, self.relations)[:, -1] / 2

    def connections(self, negative: float) -> Ints:
        """Correlation clustering, in which an edge below the threshold repels with this weight."""
        gain = self.attributes + self.strength - CONNECTED
        return correlate(len(self.level), self.level.left, self.level.right, np.where(gain > 0, gain, negative * gain))

    def relational(self) -> Ints:
        """Bhattacharya and Getoor: a cluster has its members' relations, so a merge changes the next one's evidence."""
        level, vectors = self.level, self.level.vectors
        wanted = np.flatnonzero(self.relation_weights[vectors.view_of] > 0)
        relations = Vectors(
            vectors.views, vectors.matrix[:, wanted], vectors.view_of[wanted], vectors.private, vectors.squares
        )
        size, joined = len(level), self.attributes + self.relations >= 2 * RELATED
        for _ in range(RELATIONAL_ROUNDS):
            clusters = self.linked(joined)
            across = np.flatnonzero(clusters[level.left] != clusters[level.right])
            codes, pair = np.unique(
                pair_codes(clusters[level.left[across]], clusters[level.right[across]]), return_inverse=True
            )
            members = sparse.csr_array(
                (np.ones(size, np.float32), (clusters, np.arange(size, dtype=np.int32))), shape=(size, size)
            )
            shared = np.nan_to_num(overlap(relations.summed(members), *pair_ends(codes)).cosine)
            joined[across] = (
                self.attributes[across] + 2 * (shared * self.relation_weights).sum(axis=1)[pair] >= 2 * RELATED
            )
        return self.linked(joined)

    def rich(self) -> Ints:
        """Elmacioglu and others: single link on a weighted mean of every feature's cosine."""
        return self.linked(self.level.similarity(self.cosines) >= RICH)

    def local(self) -> Ints:
        """Thresholds that depend on the node: an edge must come near the strongest one at each of its ends."""
        level = self.level
        similarity, best = level.similarity(self.cosines), level.near.weights[:, 0]
        return self.linked(similarity >= RICH / 2 + np.maximum(best[level.left], best[level.right]) / 8)
