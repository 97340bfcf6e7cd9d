"""The worked example of Chen, Kalashnikov and Mehrotra, and the baselines on graphs small enough to solve by hand."""

import numpy as np
import pytest
from outputs_made_up import evidence_of, flawed, half_labelled, population, resolved

from graphres.core.arrays import first_of
from graphres.core.constraints import Constraints
from graphres.core.references import Labels
from graphres.ensemble import methods
from graphres.ensemble.context import Context, regress
from graphres.ensemble.ere import Edges, adjusted
from graphres.ensemble.groups import Groups
from graphres.learning import classifiers
from graphres.learning.estimators import REGRESSORS

TOY = evidence_of([[0, 0, 0, 1, 2, 2, 2], [0, 1, 1, 1, 2, 3, 4]])
TRUTH = np.array([0, 1, 2, 2, 3, 3, 3])
EDGES = ["AB", "AC", "AD", "BC", "BD", "CD", "EF", "EG", "FG"]
LEFT, RIGHT = np.array([[ord(end) - ord("A") for end in edge] for edge in EDGES]).T


def toy_edges():
    """With K* = K+ and N* = N+, as the paper assumes. No regression could tell B from C, so they are kept apart."""
    groups = Groups(TOY)
    groups._numbers = np.arange(7), np.arange(7)
    context = Context.given(groups, np.array([3, 1]), np.array([0, 0, 1, 1, 2, 2, 2]))
    return Edges.of(groups, context, LEFT, RIGHT)


def test_table_2():
    groups = Groups(TOY)
    joined = groups.joined(groups.of[LEFT], groups.of[RIGHT])
    assert (2 * joined - 1).tolist() == [[1, -1]] * 2 + [[-1, -1], [1, 1]] + [[-1, 1]] * 2 + [[1, -1]] * 3
    assert (joined == (TRUTH[LEFT] == TRUTH[RIGHT])[:, None]).sum(axis=0).tolist() == [5, 4]
    assert groups.vcs_pairs.counts.sum() == len(EDGES)
    assert groups.cluster_counts.tolist() == [[2, 2], [1, 3]]


def test_table_3():
    """The paper's last rows divide by 3 where its own rule gives 2, so its 0.33 and 0.17 are 0 here."""
    table = [
        [0.67, 0.33, 0.5, 0.67, 0.67, 0.67],
        *[[0.67, 0.5, 0.59, 0.67, 0.83, 0.75]] * 2,
        *[[0.67, 0.5, 0.59, 0.67, 0.5, 0.59]] * 2,
        [0.67] * 6,
        *[[1, 1, 1, 0, 0, 0]] * 3,
    ]
    edges = toy_edges()
    found = np.stack([edges.clusters, edges.fanout, edges.overall(0.5)], axis=2).reshape(9, 6)
    np.testing.assert_allclose(found, table, atol=0.01)


def test_equation_2_and_the_adjusted_decisions_of_edge_ab():
    np.testing.assert_allclose(toy_edges().merge_confidence(0.5)[0], [0.5, 1 / 3], atol=1e-6)
    assert adjusted(np.array([True, False]), np.array([1 / 3, 1])).sum() == pytest.approx(-5 / 3)


@pytest.mark.parametrize("regressor", methods.REGRESSORS)
def test_the_regressions_find_the_true_counts(regressor):
    truth = population()
    groups = Groups(evidence_of([flawed(truth, 1, merges=0.5), truth]))
    fitted = regress(groups, Labels(truth), 1.0, REGRESSORS[regressor])
    for name, counts in (("clusters", groups.cluster_counts), ("fanout", groups.fanouts)):
        np.testing.assert_allclose(classifiers.log_odds(fitted[name], counts), counts[:, 1], atol=0.1)


@pytest.mark.parametrize("method", ["auto", *methods.NEED_LABELS])
def test_an_ideal_system_gives_the_ideal_result(method):
    truth = population()
    evidence = evidence_of([*(flawed(truth, seed, 0.25, 0.5) for seed in range(4)), truth])
    assert (resolved(evidence, half_labelled(truth), method).entities == first_of(truth)).all()


def test_a_majority_counts_a_tie_and_closes_transitively():
    assert resolved(TOY, method="MajorVot").entities.tolist() == [0, 0, 0, 0, 4, 4, 4]


def test_the_weighted_vote_leans_on_the_better_system():
    model = methods.train(TOY, Labels(TRUTH), "WtVot")
    assert model["shares"].sum() == pytest.approx(1)
    assert methods.decide(TOY, model, Constraints()).entities.tolist() == [0, 0, 0, 3, 4, 4, 4]


def test_best_clustering_returns_the_most_central_input():
    evidence = evidence_of([[0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 2, 3]])
    assert resolved(evidence, method="best-clustering").entities.tolist() == [0, 0, 2, 2]


def test_average_linkage_and_balls_break_a_chain_that_a_majority_closes():
    chain = evidence_of([[0, 0, 0], [0, 0, 1], [0, 0, 1], [0, 1, 1], [0, 1, 1]] + [[0, 0, 1], [0, 1, 1], [0, 0, 1]])
    assert resolved(chain, method="agglomerative").entities.tolist() == [0, 0, 2]
    assert resolved(chain, method="majority-vote").entities.tolist() == [0, 0, 0]
    # The middle one goes first. Its neighbours are at 3/8 and 4/8, a mean above 0.4, so it stays alone.
    assert resolved(chain, method="balls").entities.tolist() == [0, 1, 2]
    assert resolved(evidence_of([[0, 0, 0], [0, 0, 0], [0, 1, 2]]), method="balls").entities.tolist() == [0, 0, 0]
