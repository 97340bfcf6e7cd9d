from itertools import combinations

import numpy as np
import polars as pl
import pytest

import graphres
from graphres.evaluation.candidates import Judged
from graphres.evaluation.truth import Truth


def table(column, *groups):
    return pl.DataFrame([(id, group) for group in groups for id in group], ["id", column], orient="row")


def random_tables(seed):
    random = np.random.default_rng(seed)
    size = random.integers(5, 120)
    truth = random.integers(random.integers(1, size), size=size)
    found = np.where(random.random(size) < random.random(), truth, random.integers(size // 2, size=size))
    return pl.DataFrame({"id": range(size), "cluster": found}), pl.DataFrame({"id": range(size), "entity": truth})


def test_figure_1_of_chen_by_hand():
    scores = graphres.evaluate(table("cluster", "ABC", "D", "EFG"), table("entity", "A", "B", "CD", "EFG"))
    assert (scores.pairwise.precision, scores.pairwise.recall) == pytest.approx((3 / 6, 3 / 4))
    assert (scores.bcubed.precision, scores.bcubed.recall) == pytest.approx((5 / 7, 6 / 7))
    assert (scores.purity.precision, scores.purity.recall) == pytest.approx((5 / 7, 6 / 7))
    assert scores.pairwise.f == pytest.approx(0.6)
    assert scores.pairwise.f_alpha == pytest.approx((4 / 3) / (2 + 4 / 9))
    assert (scores.true_pairs, scores.false_pairs, scores.missed_pairs) == (4, 3, 1)


@pytest.mark.filterwarnings("ignore:::er_evaluation", "ignore:The copy keyword")
@pytest.mark.parametrize("seed", range(20))
def test_er_evaluation_agrees(seed):
    import er_evaluation
    import pandas
    from sklearn.metrics.cluster import contingency_matrix

    result, truth = random_tables(seed)
    scores = graphres.evaluate(result, truth)
    found, true = pandas.Series(result["cluster"].to_list()), pandas.Series(truth["entity"].to_list())
    assert scores.pairwise.precision == pytest.approx(er_evaluation.pairwise_precision(found, true))
    assert scores.pairwise.recall == pytest.approx(er_evaluation.pairwise_recall(found, true))
    # Its own B-cubed gives each entity the same weight, where the usual one gives each reference.
    errors = er_evaluation.error_analysis.record_error_table(found, true)
    assert scores.bcubed.precision == pytest.approx(1 - (errors["extra"] / errors["pred_cluster_size"]).mean())
    assert scores.bcubed.recall == pytest.approx(1 - (errors["missing"] / errors["ref_cluster_size"]).mean())
    overlaps = contingency_matrix(true, found)
    assert scores.purity.precision == pytest.approx(overlaps.max(axis=0).sum() / len(true))
    assert scores.purity.recall == pytest.approx(overlaps.max(axis=1).sum() / len(true))


@pytest.mark.parametrize("seed", range(10))
def test_overlapping_and_partial_truth_follows_the_definitions(seed):
    result, truth = random_tables(seed)
    more = truth.with_columns(pl.col("entity").shuffle(seed)).sample(fraction=0.4, seed=seed)
    truth = pl.concat([truth.sample(fraction=0.7, seed=seed + 1), more])
    cluster, entities = dict(result.rows()), {id: set(each) for id, each in truth.group_by("id").agg("entity").rows()}
    shared = {(a, b): len(entities[a] & entities[b]) for a in entities for b in entities}
    precision = [np.mean([shared[a, b] > 0 for b in entities if cluster[a] == cluster[b]]) for a in entities]
    recall = [np.mean([(cluster[a] == cluster[b]) / shared[a, b] for b in entities if shared[a, b]]) for a in entities]
    pairs = np.array([(cluster[a] == cluster[b], shared[a, b] > 0) for a, b in combinations(entities, 2)])
    cells = truth.unique().join(result, on="id").group_by("entity", "cluster").len()

    scores = graphres.evaluate(result, truth)
    assert (scores.bcubed.precision, scores.bcubed.recall) == pytest.approx((np.mean(precision), np.mean(recall)))
    assert (scores.true_pairs, scores.false_pairs) == (pairs[:, 1].sum(), (pairs[:, 0] & ~pairs[:, 1]).sum())
    assert scores.purity.precision == pytest.approx(cells.group_by("cluster").max()["len"].sum() / len(entities))
    assert scores.purity.recall == pytest.approx(cells.group_by("entity").max()["len"].sum() / cells["len"].sum())


def test_no_pairs_on_either_side_is_perfect_and_on_one_side_is_zero():
    alone, joined = table("entity", "A", "B"), table("entity", "AB")
    assert graphres.evaluate(alone, alone).pairwise.f == 1
    assert graphres.evaluate(alone, joined).pairwise.f == graphres.evaluate(joined, alone).pairwise.f == 0


def test_one_huge_cluster_costs_no_pairs():
    ids = pl.int_range(200_000, eager=True)
    scores = graphres.evaluate(pl.DataFrame({"id": ids, "cluster": 0}), pl.DataFrame({"id": ids, "entity": ids // 2}))
    assert scores.false_pairs == 200_000 * 199_998 // 2 == scores.merges[0].wrong_pairs


def test_the_candidates_by_hand():
    truth = Truth.of(7, np.arange(6), pl.Series(list("aaabbc")))
    edges = [(0, 1, 0.9), (0, 2, 0.9), (0, 3, 0.7), (0, 4, 0.7), (0, 5, 0.5), (3, 4, 0.2), (5, 6, 1.0)]
    left, right, probability = map(np.array, zip(*edges, strict=True))
    judged = Judged.of(left, right, probability, truth)
    curve = [(0.9, 1, 2 / 3), (0.7, 2 / 4, 2 / 3), (0.5, 2 / 5, 2 / 3), (0.2, 3 / 6, 1)]
    assert judged.curve().to_numpy() == pytest.approx(np.array(curve))
    assert judged.calibration().rows() == [(0.2, 1, 1), (0.5, 0, 1), (0.7, 0, 2), (0.9, 1, 2)]
    # Reference 0 has two wrong edges to b, and 3, 4 and 5 have one each to a.
    ties = judged.ties(truth, 0.5)
    assert (ties.precision, ties.factor, ties.effective_precision) == pytest.approx((4 / 10, 4 / 5, 4 / 9))
