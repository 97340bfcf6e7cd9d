import math

import made_up
import polars as pl
import pytest

import graphres


def test_same_merges_at_once_and_the_larger_part_keeps_its_id(stored, world, name, now):
    large, small = world.mates(4)[0], world.mates(2)[0]
    changes = graphres.same(small[0], large[0], by="Ada", note="she called", dataset=name)
    assert {now()[key] for key in large + small} == {stored.entities[large[0]]}
    assert changes.merged == 1
    assert graphres.export(dataset=name, retired=True).rows() == [
        (stored.entities[small[0]], stored.entities[large[0]])
    ]
    assert graphres.explain(stored.entities[small[0]], dataset=name).entity == stored.entities[large[0]]
    (decision,) = graphres.export(dataset=name, decisions=True).to_dicts()
    assert (decision["same"], decision["by"], decision["note"]) == (True, "Ada", "she called") and decision["at"]
    assert any(
        "Ada" in reason and "she called" in reason
        for reason in graphres.explain(small[1], large[1], dataset=name).reasons
    )
    assert graphres.undo(large[0], small[0], dataset=name).split == 1
    assert made_up.wrong_pairs(pl.Series(now().values()), stored.table["entity"]) == 0
    assert now()[large[0]] == stored.entities[large[0]]


@pytest.mark.parametrize("large", [False, True])
def test_decisions_hold_transitively_through_later_runs(stored, world, name, now, large, request):
    if large:
        request.getfixturevalue("anew")
    (a, b, _), (c,), (d,) = world.mates(3)[0], *world.mates(1)[:2]
    graphres.different(a, b, dataset=name)
    graphres.same(b, c, dataset=name)
    graphres.same(c, d, dataset=name)
    for found in (
        now(),
        graphres.resolve(world.people.reverse(), dataset=name).entities,
        graphres.resolve(dataset=name).entities,
    ):
        assert found[a] != found[b] == found[c] == found[d]
    assert len(graphres.export(dataset=name, decisions=True)) == 3


def test_a_contradiction_is_refused_with_its_chain(stored, world, name, now):
    (a,), (b,), (c,) = world.mates(1)[:3]
    graphres.same(a, b, dataset=name)
    graphres.same(b, c, dataset=name)
    with pytest.raises(graphres.InputError) as refusal:
        graphres.different(a, c, dataset=name)
    assert f"= {b} by a decision" in str(refusal.value) and f"{b} = " in str(refusal.value)
    with pytest.raises(graphres.InputError, match="undo"):
        graphres.different(b, a, dataset=name)
    assert len(graphres.export(dataset=name, decisions=True)) == 2 and now()[a] == now()[c]


def test_nothing_discards_a_decision_unasked(stored, world, name):
    graphres.different("r1", "r2", dataset=name)
    with pytest.raises(graphres.InputError, match="1 decision "):
        graphres.resolve(world.people.filter(pl.col("id") != "r1"), dataset=name)
    with pytest.raises(graphres.InputError, match="1 decision "):
        graphres.remove("r1", dataset=name)
    with pytest.raises(graphres.InputError, match="no decision"):
        graphres.undo("r1", "r3", dataset=name)


def test_explain_covers_pairs_that_were_never_candidates(stored, world, name):
    (a, b), (c,) = world.mates(2)[0], world.mates(1)[0]
    together, apart = graphres.explain(a, b, dataset=name), graphres.explain(a, c, dataset=name)
    assert together.together and together.candidate and together.probability > 0.9
    assert together.reasons[0].startswith(f"{a} = {b} by a candidate") and any(vote.together for vote in together.votes)
    assert not apart.together and not apart.candidate and apart.probability < 0.1 and apart.scores
    for found in (together, apart):
        assert 1 / (1 + math.exp(-sum(found.terms.values()))) == pytest.approx(found.probability, abs=1e-4)
    assert {"given name", "surname"} <= {clue.field for clue in apart.clues}
    graphres.different(a, b, by="Ada", dataset=name)
    assert "differ by the decision of Ada" in graphres.explain(a, b, dataset=name).reasons[0]


def test_explain_describes_an_entity(shared, world, name):
    mates = world.mates(4)[0]
    found = graphres.explain(mates[0], dataset=name)
    assert found.members["id"].to_list() == sorted(mates) and set(found.weakest_link[:2]) <= set(mates)
    assert len(found.links) == 3 and all(near in mates and far not in mates for near, far, _ in found.neighbours)


def test_review_saves_answers_undoes_and_removes_errors(world, name):
    systems = {f"tool-{n}": made_up.system(world.truth, n, splits=0.25, merges=0.15) for n in range(3)}
    first = graphres.resolve(world.ids, systems=systems, dataset=name)
    true, asked = dict(zip(world.ids["id"], world.truth, strict=True)), []

    def ask(doubt):
        asked.append((doubt.left, doubt.right))
        if len(asked) == 3:
            assert len(graphres.export(dataset=name, decisions=True)) == 1
        return {1: "skip", 3: "undo"}.get(len(asked)) or ("yes" if true[doubt.left] == true[doubt.right] else "no")

    assert graphres.review(ask, limit=15, dataset=name) == 15
    assert asked[1] == asked[3] and asked.count(asked[0]) == 1
    assert len(graphres.export(dataset=name, decisions=True)) == 15
    after = graphres.export(dataset=name)["entity"]
    assert made_up.wrong_pairs(after, world.truth) < made_up.wrong_pairs(first.table["entity"], world.truth) - 10


def test_review_asks_first_across_a_thin_bridge_and_not_about_its_ends(name):
    ids, asked = [f"{side}{n}" for side in "ab" for n in range(8)], []
    pairs = [(a, b) for a in ids for b in ids if a < b and a[0] == b[0]] + [("a0", "b0")]
    matches = pl.DataFrame(pairs, ["left", "right"], orient="row").with_columns(score=0.99)
    graphres.resolve(pl.DataFrame({"id": ids}), systems={"tool": matches}, dataset=name)
    graphres.review(lambda doubt: asked.append(doubt) or "stop", dataset=name)
    assert (asked[0].left, asked[0].right, asked[0].together) == ("a1", "b1", True)


def test_review_has_nothing_to_ask_without_candidates(name):
    ids = pl.DataFrame({"id": ["a", "b"]})
    graphres.resolve(ids, systems={"tool": ids.with_columns(cluster="id")}, dataset=name)
    assert graphres.review(lambda doubt: "yes", dataset=name) == 0
