from itertools import combinations

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from graphres.clustering.components import components
from graphres.clustering.correlation import correlate, objective
from graphres.clustering.neighbours import mutual_knn
from graphres.core.arrays import first_of
from graphres.core.constraints import Constraints


def random_graph(rng, size, density=1.0):
    left, right = np.triu_indices(size, 1)
    kept = rng.random(len(left)) < density
    return left[kept], right[kept], rng.normal(size=kept.sum())


def partitions(size):
    found = [[0]]
    for _ in range(size - 1):
        found = [[*labels, new] for labels in found for new in range(max(labels) + 2)]
    return np.array(found)


def test_components_agree_with_scipy():
    rng = np.random.default_rng(0)
    for _ in range(20):
        left, right = rng.integers(0, 200, (2, 120))
        theirs = connected_components(coo_matrix((np.ones(120), (left, right)), (200, 200)), directed=False)[1]
        assert (components(200, left, right) == first_of(theirs)).all()


def test_objective_is_near_the_exact_optimum():
    rng, every, shares = np.random.default_rng(1), partitions(8), []
    for _ in range(200):
        left, right, gain = random_graph(rng, 8, 0.7)
        best = ((every[:, left] == every[:, right]) @ gain).max()
        shares.append(objective(correlate(8, left, right, gain), left, right, gain) / best)
    assert max(shares) < 1 + 1e-9
    assert np.mean(shares) > 0.99
    assert np.mean(np.isclose(shares, 1)) > 0.85


def test_local_search_improves_on_contraction():
    left, right, gain = random_graph(np.random.default_rng(2), 150, 0.2)
    plain, refined = (objective(correlate(150, left, right, gain, refine=r), left, right, gain) for r in (False, True))
    assert refined > plain


def test_average_is_average_linkage():
    rng = np.random.default_rng(3)
    left, right = np.triu_indices(40, 1)
    alike = rng.random(len(left)) * (rng.random(len(left)) < 0.4)
    theirs = fcluster(linkage(1 - alike, "average"), 0.7, "distance")
    kept = alike > 0
    ours = correlate(40, left[kept], right[kept], alike[kept], repulsion=0.3, average=True, refine=False)
    assert (ours == first_of(theirs)).all()


@pytest.mark.parametrize("seed", range(30))
def test_constraints_hold(seed):
    rng = np.random.default_rng(seed)
    left, right, gain = random_graph(rng, 30, 0.3)
    sources, labels = rng.integers(-4, 4, 30), rng.integers(-6, 3, 30)
    sources[:4] = labels[:4] = -1
    constraints = (
        Constraints.equal_differ(sources)
        + Constraints.unequal_differ(labels)
        + Constraints.together(np.array([0]), np.array([29]))
        + Constraints.apart(np.array([0, 2]), np.array([1, 3]))
    )
    found = correlate(30, left, right, gain + 1, constraints=constraints)
    assert found[0] == found[29] and found[0] != found[1] and found[2] != found[3]
    assert len(set(found)) < 20
    for a, b in combinations(range(30), 2):
        if found[a] == found[b]:
            assert sources[a] < 0 or sources[a] != sources[b]
            assert min(labels[a], labels[b]) < 0 or labels[a] == labels[b]


def test_a_component_is_solved_alike_in_any_company():
    rng = np.random.default_rng(4)
    (a, b, gain), (c, d, other) = random_graph(rng, 25, 0.4), random_graph(rng, 25, 0.4)
    both = correlate(50, np.r_[2 * a, 2 * c + 1], np.r_[2 * b, 2 * d + 1], np.r_[gain, other], repulsion=0.05)
    assert (both[::2] // 2 == correlate(25, a, b, gain, repulsion=0.05)).all()


def test_no_edges_gives_singletons():
    nothing = np.empty(0, int)
    assert correlate(3, nothing, nothing, np.empty(0)).tolist() == [0, 1, 2]


def test_mutual_knn_keeps_edges_that_both_ends_rank_high():
    left, right, weight = np.array([0, 0, 1, 2]), np.array([1, 2, 2, 3]), np.array([0.9, 0.5, 0.6, 0.1])
    assert mutual_knn(4, left, right, weight, 1).tolist() == [True, False, False, False]
    assert mutual_knn(4, left, right, weight, 2).tolist() == [True, True, True, False]
