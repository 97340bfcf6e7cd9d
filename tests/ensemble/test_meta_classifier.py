"""The default decider where a primary system has a calibrated score."""

import json
from dataclasses import replace

import numpy as np
import pytest
from outputs_made_up import f1

from graphres.core import plain, shipped
from graphres.core.arrays import first_of
from graphres.core.constraints import Constraints
from graphres.core.odds import sigmoid
from graphres.core.references import Labels
from graphres.core.system_outputs import SystemOutputs
from graphres.ensemble import meta_classifier, methods
from graphres.store.memory import evidence_of

#: The other system's decision is worth 4 in log odds, less where its clusters are larger than expected.
WEIGHTS = {"other": {"decision": 8.0, "decision by excess fanout": -5.0}}
JOB = {
    "primary": "main",
    "others": ["other"],
    "caution": 0.5,
    "size caution": [0.75, 0.5],
    "weights": {"inside": WEIGHTS, "crossing": WEIGHTS},
}


@pytest.fixture(autouse=True)
def weights(tmp_path, monkeypatch):
    known = json.loads(meta_classifier.SHIPPED.read_text()) | {"jobs": {"made up": JOB}}
    (tmp_path / meta_classifier.SHIPPED.name).write_text(json.dumps(known))
    monkeypatch.setenv(shipped.VARIABLE, str(tmp_path))


def graph_of(clusters, scores, **other_scores):
    """`scores` maps pairs to the calibrated score of the first system. Other scores are 1 where not given."""
    left, right = np.array(list(scores), np.int32).T
    given = {name: np.array([own.get(pair, 1) for pair in scores]) for name, own in other_scores.items()}
    primary = next(iter(clusters))
    outputs = SystemOutputs.none(len(clusters[primary])).with_clusters({n: np.array(c) for n, c in clusters.items()})
    outputs = outputs.with_candidates(left, right, {primary: np.array(list(scores.values()))} | given)
    return evidence_of(replace(outputs, calibrated=(primary,)))


def trained(graph, labels=None):
    return plain.loads(plain.dumps(methods.train(graph, labels or Labels.none(len(graph)))))


def entities(graph, labels=None):
    return methods.decide(graph, trained(graph, labels), Constraints()).entities


def chain(start, end, score):
    return {(at, at + 1): score for at in range(start, end - 1)}


def test_another_system_overturns_the_primary_one_only_where_that_is_unsure():
    clusters = {"main": [0, 1, 2, 3, 4, 4, 6, 6], "other": [0, 0, 2, 2, 4, 5, 6, 7]}
    graph = graph_of(clusters, {(0, 1): 0.3, (2, 3): 0.001, (4, 5): 0.6, (6, 7): 0.9999})
    assert entities(graph).tolist() == [0, 0, 2, 3, 4, 5, 6, 6]


def test_a_system_is_not_believed_where_the_graph_shows_its_cluster_to_be_too_large():
    graph = graph_of({"main": np.arange(42), "other": [0, 0, *[2] * 40]}, {(0, 1): 0.3} | chain(2, 42, 0.3))
    assert entities(graph).tolist() == [0, 0, *range(2, 42)]
    without_fanouts = replace(graph, fanouts=np.zeros_like(graph.fanouts))
    assert len(set(entities(without_fanouts))) < 30


def test_large_clusters_need_more_to_merge_than_two_references():
    clusters = np.r_[0, 1, np.arange(60) // 30 + 2]
    scores = {(0, 1): 0.9, (31, 32): 0.9} | chain(2, 32, 0.999) | chain(32, 62, 0.999)
    graph = graph_of({"main": clusters, "other": clusters // 2}, scores)
    assert entities(graph).tolist() == [0, 0, *[2] * 30, *[32] * 30]


def test_a_decisive_difference_is_not_undone_even_through_a_third_reference():
    clusters, scores = {"main": [0, 1, 2], "other": [0, 0, 0]}, {(0, 1): 0.7, (0, 2): 0.55, (1, 2): 0.6}
    assert entities(graph_of(clusters, scores)).tolist() == [0, 0, 0]
    assert entities(graph_of(clusters, scores, differences={(0, 2): 0})).tolist() == [0, 0, 2]


@pytest.mark.parametrize("scores", [chain(0, 900, 0.8), {(0, at): 0.8 for at in range(1, 900)}], ids=["chain", "star"])
def test_a_large_entity_with_few_stored_pairs_stays_whole(scores):
    assert not entities(graph_of({"main": [0] * 900, "other": [0] * 900}, scores)).any()


def test_a_reference_that_resembles_many_does_not_chain_them():
    graph = graph_of({"main": np.arange(60), "other": np.arange(60)}, {(0, at): 0.998 for at in range(1, 60)})
    assert 1 < np.bincount(entities(graph)).max() < 8


def test_a_primary_system_alone_keeps_its_clusters_and_its_scores():
    graph = graph_of({"main": [0, 0, 0, 3]}, {(0, 1): 0.9, (1, 2): 0.3, (2, 3): 0.7})
    outcome = methods.decide(graph, trained(graph), Constraints())
    assert outcome.entities.tolist() == [0, 0, 0, 3]
    assert outcome.probability == pytest.approx([0.9, 0.3, 0.7])


def test_the_terms_add_up_and_trust_is_a_share_of_them():
    graph = graph_of({"main": [0, 1, 2], "other": [0, 0, 2], "unknown": [0, 0, 0]}, {(0, 1): 0.3, (1, 2): 0.2})
    model = trained(graph)
    terms, trust = methods.weigh(graph, model, 0, 1)
    assert sigmoid(sum(terms.values())) == pytest.approx(methods.decide(graph, model, Constraints()).probability[0])
    assert terms["other"] > 0 > terms["main"]
    assert trust["other"] > trust["main"] > trust["unknown"] == 0
    assert trust["other"] == pytest.approx(terms["other"] / (terms["other"] - terms["main"]))


def test_a_model_keeps_the_weights_that_it_was_made_with(monkeypatch):
    graph = graph_of({"main": [0, 1], "other": [0, 0]}, {(0, 1): 0.3})
    model = trained(graph)
    monkeypatch.delenv(shipped.VARIABLE)
    assert methods.decide(graph, model, Constraints()).entities.tolist() == [0, 0]
    assert entities(graph).tolist() == [0, 1]


def halves():
    """Both systems cut each entity of six in two. Only a further score tells its halves from unrelated ones."""
    truth, scores, hint = np.arange(1200) // 6, {}, {}
    for start in range(0, 1200, 3):
        scores |= chain(start, start + 3, 0.999) | ({(start - 1, start): 0.005} if start else {})
        hint[start - 1, start] = 0.8 if start % 6 else 0.2
    return truth, graph_of(dict.fromkeys(("main", "other"), np.arange(1200) // 3), scores, hint=hint)


def test_labels_join_whole_clusters_against_every_system():
    truth, graph = halves()
    assert f1(entities(graph), truth) < 0.6
    assert (entities(graph, Labels(np.where(truth < 60, truth, -1))) == first_of(truth)).all()


def test_labels_that_show_no_pattern_change_nothing():
    truth, graph = halves()
    joined = np.random.default_rng(0).random(200) < 0.2
    truth = np.where(joined[truth], 2 * truth, np.arange(1200) // 3)
    assert (entities(graph, Labels(np.where(truth < 120, truth, -1))) == entities(graph)).all()


def test_labels_that_only_link_sources_do_not_teach_that_one_source_has_no_duplicates():
    """Most sure pairs lie within a source, where the labels give each reference an entity of its own."""
    pairs = np.arange(1200) // 2
    linked = pairs % 8 == 0
    graph = graph_of({"main": pairs, "other": pairs}, {(at, at + 1): 0.999 for at in range(0, 1200, 2)})
    labels = Labels(np.where(pairs < 200, np.where(linked, 2 * pairs, np.arange(1200)), -1))
    found = {
        told: methods.decide(graph, methods.train(graph, labels, sources=sources), Constraints()).entities
        for told, sources in ((True, linked * (np.arange(1200) % 2)), (False, None))
    }
    assert (found[True] == first_of(pairs)).all() and (found[False] == np.arange(1200)).all()
