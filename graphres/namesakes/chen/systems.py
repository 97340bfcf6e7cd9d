"""Each of the paper's base systems by its name, and those that are single link down to a threshold."""

from functools import cached_property

import numpy as np

from graphres.clustering.components import components
from graphres.core.arrays import Bools, Ints
from graphres.namesakes.chen.connections import Connections
from graphres.namesakes.chen.relational import relational
from graphres.namesakes.chen.rich_features import rich_features
from graphres.namesakes.chen.similarities import ATTRIBUTES, RELATIONS, weighted
from graphres.namesakes.levels import Level

#: With thresholds that depend on the node, an edge needs this similarity, and this share of the best at either end.
NODE_FLOOR, NODE_SHARE = 0.03, 0.125


class ChenSystems:
    def __init__(self, level: Level) -> None:
        self.level = level

    def clusters(self, name: str) -> Ints:
        named = {"relational": relational, "rich-features": rich_features, "node-thresholds": _node_thresholds}
        if name in named:
            return named[name](self.level)
        family, _, number = name.rpartition("-")
        if family == "connections":
            return self._connections.clusters(negative=int(number) / 100)
        attributes, relations = map(self.level.vectors.weights, (ATTRIBUTES, RELATIONS))
        weights = {"relations": relations, "combined": (attributes + relations) / 2}.get(family, attributes)
        return _single_link(self.level, weighted(self.level.overlap.cosine, weights) >= int(number) / 100)

    @cached_property
    def _connections(self) -> Connections:
        return Connections(self.level)


def _node_thresholds(level: Level) -> Ints:
    best = np.maximum(level.near.weights[level.left, 0], level.near.weights[level.right, 0])
    return _single_link(level, level.mean(level.overlap.cosine) >= NODE_FLOOR + NODE_SHARE * best)


def _single_link(level: Level, joined: Bools) -> Ints:
    return components(len(level), level.left[joined], level.right[joined])
