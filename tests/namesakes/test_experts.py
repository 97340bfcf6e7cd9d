from itertools import combinations

import numpy as np
import pytest

from graphres.clustering.majorclust import densest_clustering, expected_density, majorclust
from graphres.core.candidate_graph import CandidateGraph
from graphres.core.constraints import Constraints
from graphres.core.errors import InputError
from graphres.ensemble import experts

#: Two cliques of four, and a bridge between them.
LEFT, RIGHT = np.array(sorted([*combinations(range(4), 2), *combinations(range(4, 8), 2), (3, 4)]), np.int32).T
WEIGHT = np.where((LEFT == 3) & (RIGHT == 4), 0.6, 0.9)
BLOCKS, CLIQUES = np.zeros(8, np.int32), np.repeat([0, 4], 4)


def evidence(systems=(), clusters=(), scorers=()):
    columns = np.array(clusters, np.int32).reshape(-1, 8).T
    scores = np.tile(WEIGHT[:, None], len(scorers)).astype(np.float32)
    return CandidateGraph(systems, columns, columns, BLOCKS, BLOCKS, LEFT, RIGHT, scorers, (), scores)


def test_majorclust_does_not_cross_a_bridge():
    assert majorclust(8, LEFT, RIGHT, WEIGHT, np.arange(8)).tolist() == CLIQUES.tolist()


def test_expected_density_follows_the_formula():
    theta = np.log(8 + 12 * 0.9 + 0.6) / np.log(8)
    assert expected_density(CLIQUES, BLOCKS, LEFT, RIGHT, WEIGHT) == pytest.approx([(4 + 6 * 0.9) / 4**theta])
    for trivial in (np.arange(8), BLOCKS):
        assert expected_density(trivial, BLOCKS, LEFT, RIGHT, WEIGHT) == pytest.approx([1])


def test_a_higher_threshold_merges_less():
    assert densest_clustering(BLOCKS, LEFT, RIGHT, WEIGHT, 0.5).tolist() == CLIQUES.tolist()
    assert densest_clustering(BLOCKS, LEFT, RIGHT, WEIGHT, 0.95).tolist() == list(range(8))


def test_weighted_experts_obeys_constraints():
    rules = Constraints.apart(np.array([0]), np.array([1])) + Constraints.together(np.array([2]), np.array([7]))
    entities = experts.decide(evidence(scorers=("weighted-experts",)), "weighted-experts", rules).entities
    assert entities[0] != entities[1] and entities[2] == entities[7]


def test_expert_clusters_follows_most_models():
    found = evidence(("by-page", "by-region", "by-phrases", "other"), [CLIQUES, CLIQUES, BLOCKS, BLOCKS])
    assert experts.decide(found, "expert-clusters", Constraints()).entities.tolist() == CLIQUES.tolist()


@pytest.mark.parametrize("method", ["weighted-experts", "expert-clusters"])
def test_the_methods_say_what_they_need(method):
    with pytest.raises(InputError, match=f"{method} needs"):
        experts.decide(evidence(("other",), [CLIQUES]), method, Constraints())
