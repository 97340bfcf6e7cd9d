"""What every method promises."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from outputs_made_up import evidence_of, f1, flawed, half_labelled, population, precision_recall, resolved

from graphres.core import plain
from graphres.core.arrays import first_of
from graphres.core.constraints import Constraints
from graphres.core.errors import InputError
from graphres.core.odds import sigmoid
from graphres.core.references import Labels
from graphres.ensemble import methods, versions
from graphres.ensemble.groups import Groups
from graphres.ensemble.pairs import BUDGET, pair_up

TRUTH = population(400)
COLUMNS = [flawed(TRUTH, seed, drops, merges) for seed, (drops, merges) in enumerate([(0.3, 0), (0.2, 0.1), (0, 0.8)])]
EVIDENCE, LABELS = evidence_of(COLUMNS), half_labelled(TRUTH)
every_method = pytest.mark.parametrize("method", [name for name in methods.METHODS if name not in methods.EXPERTS])


@cache
def trained(method):
    return plain.loads(plain.dumps(methods.train(EVIDENCE, LABELS, method)))


@every_method
def test_constraints_are_obeyed_and_change_no_probability(method):
    rng = np.random.default_rng(1)
    known = np.where(rng.random(len(TRUTH)) < 0.3, rng.integers(0, 100, len(TRUTH)), -1)
    sources = np.where(known < 0, rng.integers(0, 3, len(TRUTH)), -1)
    rules = Constraints.equal_match(known) + Constraints.unequal_differ(known) + Constraints.equal_differ(sources)
    outcome = methods.decide(EVIDENCE, trained(method), rules)
    assert (first_of(outcome.entities[known >= 0]) == first_of(known[known >= 0])).all()
    assert len(set(zip(outcome.entities[known < 0], sources[known < 0], strict=True))) == (known < 0).sum()
    assert (outcome.probability == methods.decide(EVIDENCE, trained(method), Constraints()).probability).all()
    assert all(((values >= 0) & (values <= 1)).all() for values in (outcome.confidence, outcome.probability))


@every_method
def test_a_vcs_depends_on_neither_its_batch_nor_its_numbers(method):
    whole = methods.decide(EVIDENCE, trained(method), Constraints())
    some = np.flatnonzero(EVIDENCE.vcs % 2 == 0)
    part = evidence_of([column[some] for column in COLUMNS])
    part = replace(part, clusters=len(some) - 1 - part.clusters, vcs=len(some) - 1 - part.vcs)
    outcome = methods.decide(part, trained(method), Constraints())
    assert (some[outcome.entities] == whole.entities[some]).all()
    assert (outcome.confidence == whole.confidence[some]).all()


@every_method
def test_a_higher_threshold_trades_recall_for_precision(method):
    low, high = (methods.decide(EVIDENCE, trained(method), Constraints(), t).entities for t in (0.1, 0.95))
    (low_precision, low_recall), (precision, recall) = precision_recall(low, TRUTH), precision_recall(high, TRUTH)
    assert precision > low_precision and recall < low_recall


@every_method
def test_weigh_agrees_with_decide_and_takes_any_pair(method):
    model = trained(method)
    terms, trusted = methods.weigh(EVIDENCE, model, EVIDENCE.right[5], EVIDENCE.left[5])
    probability = methods.decide(EVIDENCE, model, Constraints()).probability[5]
    assert sigmoid(sum(terms.values())) == pytest.approx(probability, abs=1e-5)
    assert sum(methods.trust(model).values()) == pytest.approx(1)
    assert list(trusted) == list(methods.trust(model)) == list(EVIDENCE.systems)
    assert sum(methods.weigh(EVIDENCE, model, 0, np.flatnonzero(EVIDENCE.vcs != 0)[0])[0].values()) < 0
    assert methods.describe(model)


@every_method
def test_no_candidates_give_singletons(method):
    lonely = evidence_of([np.arange(4)] * 3)
    assert methods.decide(lonely, trained(method), Constraints()).entities.tolist() == [0, 1, 2, 3]
    for evidence in (
        lonely,
        replace(lonely, systems=(), clusters=lonely.clusters[:, :0], fanouts=lonely.fanouts[:, :0]),
    ):
        assert resolved(evidence, Labels(np.array([0, 0, 1, -1])), method).entities.tolist() == [0, 1, 2, 3]


@every_method
def test_labelled_pairs_are_labels_too(method):
    left, right = EVIDENCE.left[:300], EVIDENCE.right[:300]
    labels = Labels(Labels.none(len(TRUTH)).entities, left, right, TRUTH[left] == TRUTH[right])
    assert f1(resolved(EVIDENCE, labels, method).entities, TRUTH) > 0.65


@pytest.mark.parametrize(
    "options",
    [{"classifier": name} for name in methods.CLASSIFIERS[1:]]
    + [{"regressor": name} for name in methods.REGRESSORS[1:]]
    + [{"without": name} for name in methods.CONTEXTS],
)
@pytest.mark.parametrize("method", ["extended-ere", "weighted-ere"])
def test_each_option_changes_the_model_and_still_resolves(method, options):
    outcome = resolved(Groups(EVIDENCE), LABELS, method, **options)
    assert f1(outcome.entities, TRUTH) > 0.7
    assert (outcome.probability != methods.decide(EVIDENCE, trained(method), Constraints()).probability).any()


def test_mistakes_are_named():
    assert methods.canonical("WeightedERE") == methods.canonical("weighted_ere") == "weighted-ere"
    with pytest.raises(InputError, match="no method 'vote'"):
        methods.canonical("vote")
    with pytest.raises(InputError, match="--labels"):
        resolved(EVIDENCE, method="stand-ere")
    with pytest.raises(InputError, match="no classifier 'oracle'"):
        resolved(EVIDENCE, LABELS, "stand-ere", classifier="oracle")
    assert not set(methods.applicable(EVIDENCE, Labels.none(len(TRUTH)))) & {*methods.NEED_LABELS, *methods.EXPERTS}


def test_pairs_are_exact_in_small_clusters_and_a_sample_in_huge_ones():
    size, none = 20_000, np.empty(0, np.int32)
    small = np.arange(size) // 8
    pairs = pair_up(np.column_stack([np.zeros(size, int), small]), np.ones(size, int), none, none)
    inside = small[pairs.left] == small[pairs.right]
    assert inside.sum() == size // 8 * 28 and (pairs.multiplicity[inside] == 1).all()
    assert (~inside).sum() <= BUDGET
    assert pairs.multiplicity.sum(dtype=float) == pytest.approx(size * (size - 1) / 2, rel=0.01)


@pytest.mark.parametrize("method", ["stand-ere", "extended-ere", "weighted-ere"])
def test_the_papers_methods_join_something_where_most_joined_pairs_are_no_match(method):
    """A fifth of the references are in clusters of twenty entities, which hold nearly all the joined pairs."""
    chained = np.where(TRUTH % 100 < 20, TRUTH // 100 * 100, TRUTH)
    found = resolved(evidence_of([chained, chained]), LABELS, method).entities
    assert precision_recall(found, TRUTH)[1] > 0.7


@pytest.mark.parametrize("method", ["stand-ere", "extended-ere", "weighted-ere"])
def test_near_misses_do_not_change_the_papers_methods(method):
    near = evidence_of(COLUMNS, {(at, at + 1): 0.1 for at in range(0, len(TRUTH) - 1, 2)})
    near = replace(near, calibrated=())
    assert (resolved(near, LABELS, method).entities == resolved(EVIDENCE, LABELS, method).entities).all()


def test_a_format_1_model_that_lacks_a_part_is_named_as_damaged():
    whole = json.loads((Path(__file__).parents[1] / "formats/1/systems-model.json").read_text())["ensemble"]
    assert versions.carried_over(whole, None) == whole
    for key in whole.keys() - {"trust"}:
        with pytest.raises(InputError, match=f"lacks {key}"):
            versions.carried_over({name: part for name, part in whole.items() if name != key}, None)
