import numpy as np
import pytest
from outputs_made_up import evidence_of, f1, flawed, half_labelled, population, resolved

from graphres.core.arrays import first_of
from graphres.core.constraints import Constraints
from graphres.core.references import Labels
from graphres.ensemble import methods
from graphres.ensemble.examples import examples
from graphres.ensemble.groups import Groups

TRUTH = population(600)
GOOD = [flawed(TRUTH, seed, 0.03, 0.03) for seed in range(3)]
POOR = flawed(TRUTH, 9, 0.4, 0.7)
#: Two triangles that a weak pair joins, and a near miss to the last reference.
SCORES = {(0, 1): 0.99, (0, 2): 0.99, (1, 2): 0.99, (2, 3): 0.4, (3, 4): 0.99, (3, 5): 0.99, (4, 5): 0.99, (5, 6): 0.6}
LED = [0, 0, 0, 0, 0, 0, 6]


def pair(a, b):
    return np.array([a]), np.array([b])


@pytest.mark.parametrize("copied", [POOR, TRUTH // 2, np.arange(len(TRUTH))])
def test_twenty_copies_do_not_outvote_two_good_systems(copied):
    assert f1(resolved(evidence_of([*GOOD[:2], *[copied] * 20])).entities, TRUTH) > 0.93


def test_systems_that_agree_with_nobody_have_no_say():
    noise = [np.random.default_rng(seed).permutation(TRUTH) for seed in range(4)]
    evidence = evidence_of([*GOOD[:2], *noise, np.zeros_like(TRUTH)])
    model = methods.train(evidence, Labels.none(len(TRUTH)))
    assert f1(methods.decide(evidence, model, Constraints()).entities, TRUTH) > 0.93
    trust = list(methods.trust(model).values())
    assert min(trust[:2]) > 0.4 > 0.05 > max(trust[2:])


def test_one_system_comes_back_as_it_is():
    assert (resolved(evidence_of([POOR])).entities == first_of(POOR)).all()


def test_labels_teach_where_each_system_is_right():
    """The chaining system is right in its small clusters, which the two timid ones shatter."""
    chaining = np.where(TRUTH % 3 == 0, TRUTH // 30 * 30, TRUTH)
    timid = [np.where(TRUTH % 3 == 0, TRUTH, flawed(TRUTH, seed, 0.7, 0)) for seed in range(2)]
    evidence = evidence_of([chaining, *timid])
    assert f1(resolved(evidence).entities, TRUTH) < 0.85
    assert f1(resolved(evidence, half_labelled(TRUTH)).entities, TRUTH) > 0.98


@pytest.mark.parametrize("seed", range(3))
def test_a_handful_of_labels_does_no_harm(seed):
    evidence, rng = evidence_of([*GOOD, POOR]), np.random.default_rng(seed)
    some = rng.choice(len(evidence.left), 10)
    left, right = evidence.left[some], evidence.right[some]
    for labels in (
        Labels(np.where(np.isin(TRUTH, rng.choice(600, 8)), TRUTH, -1)),
        Labels(np.where(rng.random(len(TRUTH)) < 0.1, TRUTH, -1)),
        Labels(Labels.none(len(TRUTH)).entities, left, right, TRUTH[left] == TRUTH[right]),
    ):
        assert f1(resolved(evidence, labels).entities, TRUTH) >= f1(resolved(evidence).entities, TRUTH) - 0.005


@pytest.mark.parametrize("scattered", [False, True])
def test_examples_keep_the_true_odds_however_the_labels_were_drawn(scattered):
    truth = population(3000)
    groups = Groups(evidence_of([flawed(truth, 0, 0.1, 0), truth // 3]))
    drawn = np.random.default_rng(0).random(len(truth)) < 0.4
    found, due = (
        examples(groups, groups.pairs, Labels(np.where(known, truth, -1)))
        for known in (drawn if scattered else drawn[truth], True)
    )
    assert found.coverage == pytest.approx(0.4 if scattered else 1, abs=0.05)
    assert np.average(found.same, weights=found.weight) == pytest.approx(np.average(due.same, weights=due.weight), 0.1)


def test_an_entity_too_large_for_all_its_pairs_comes_out_whole():
    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1], 3000)
    splinters = [truth * 100 + rng.integers(0, 60, len(truth)) for _ in range(2)]
    wide = evidence_of([truth, truth, truth, *splinters])
    assert Groups(wide).pairs.multiplicity.max() > 1
    for method in ("agglomerative", "majority-vote"):
        assert (resolved(wide, method=method, threshold=0.4).entities == first_of(truth)).all()
    labels = Labels(np.where(np.arange(len(truth)) % 10, -1, truth))
    assert (resolved(wide, labels).entities == first_of(truth)).all()


def test_a_built_in_system_is_followed_and_the_threshold_moves_it():
    evidence = evidence_of([LED, np.arange(7)], SCORES)
    assert resolved(evidence).entities.tolist() == LED
    assert resolved(evidence, threshold=0.9).entities.tolist() == [0, 0, 0, 3, 3, 3, 6]
    assert resolved(evidence, threshold=0.2).entities.tolist() == [0] * 7


def test_the_users_systems_move_a_primary_one():
    evidence = evidence_of([LED, [0, 0, 0, 3, 3, 3, 3]], SCORES)
    alone = resolved(evidence)
    assert alone.entities.tolist() == LED
    assert alone.probability[-1] == pytest.approx(SCORES[5, 6])
    assert resolved(evidence, voters=["s1"]).probability[-1] > alone.probability[-1]


def test_decisions_split_at_the_weak_cut_and_merge_whole_entities():
    apart = resolved(evidence_of([LED], SCORES), constraints=Constraints.apart(*pair(0, 5)))
    assert apart.entities.tolist() == [0, 0, 0, 3, 3, 3, 6]
    for scores in ({(0, 1): 0.9}, None):
        together = resolved(evidence_of([[0, 0, 0, 3, 3, 3]], scores), constraints=Constraints.together(*pair(0, 5)))
        assert together.entities.tolist() == [0] * 6


def test_a_label_in_the_wrong_cluster_moves_alone_if_entities_are_labelled_whole():
    truth = np.repeat(np.arange(30), 10)
    clusters = np.where(np.arange(300) == 299, 0, truth)
    evidence = evidence_of([clusters], {(0, 1): 0.9})
    for known, expected in ((truth >= 5, truth), (np.isin(np.arange(300), [290, 299]), truth % 29)):
        entities = np.where(known, truth, -1).astype(np.int32)
        constraints = Constraints.equal_match(entities) + Constraints.unequal_differ(entities)
        assert f1(resolved(evidence, Labels(entities), constraints=constraints).entities, expected) == 1


def test_confidence_is_lower_where_the_result_is_wrong_and_full_where_it_is_labelled():
    evidence = evidence_of([flawed(TRUTH, seed, 0.25, 0.1) for seed in range(3)])
    outcome = resolved(evidence)
    alone = np.bincount(outcome.entities)[outcome.entities] == 1
    missed = np.bincount(TRUTH)[TRUTH] > 1
    assert outcome.confidence[alone & missed].mean() < outcome.confidence[alone & ~missed].mean() - 0.1
    labelled = resolved(evidence, constraints=Constraints.equal_match(TRUTH) + Constraints.unequal_differ(TRUTH))
    assert (labelled.confidence[missed] == 1).all()


def test_a_system_that_joins_everything_changes_nothing():
    columns, labels = [flawed(TRUTH, seed, 0.25, 0.3) for seed in range(3)], half_labelled(TRUTH)
    with_it, without = (resolved(evidence_of(columns + extra), labels) for extra in ([np.zeros_like(TRUTH)], []))
    assert f1(with_it.entities, TRUTH) == pytest.approx(f1(without.entities, TRUTH), abs=0.005)
