import json

import polars as pl
import pytest
from typer.testing import CliRunner

import graphres
from graphres import InputError
from graphres.cli import app
from graphres.core import progress

TRUTH = "id,entity\na,1\nb,1\nc,2\nd,3\ne,3\nf,3\n"
RESULT = "id,cluster,name\na,x,Ann\nb,x,Ann\nc,x,Ann\nd,y,Bo\ne,y,Bo\nf,z,Bo\n"


@pytest.fixture
def files(tmp_path):
    def write(*texts):
        paths = [tmp_path / f"{number}.csv" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")
        return paths

    return write


def run(*words):
    done = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    return done.stdout


def test_json_has_the_figures_overall_and_by_block(files):
    result, truth = files(RESULT, TRUTH)
    found = json.loads(run("evaluate", result, "--truth", truth, "--block", "name", "--json"))
    assert found["pairwise"] == {"precision": 0.5, "recall": 0.5, "f": 0.5, "f_alpha": 0.5}
    assert {"precision", "recall", "f"} <= found["bcubed"].keys() & found["purity"].keys()
    assert found["blocks"]["Ann"]["pairwise"]["precision"] == pytest.approx(1 / 3)
    assert found["block_mean"]["pairwise"]["precision"] == pytest.approx((1 / 3 + 1) / 2)


def test_it_names_the_worst_mistakes(files):
    result, truth = files(RESULT.replace(",x,", ",[red]\x1b[2J,"), TRUTH)
    text = run("evaluate", result, "--truth", truth)
    assert "Cluster [red]\\x1b[2J joins 2 true entities. Wrong pairs: 2\n    2 in 1: a, b\n    1 in 2: c" in text
    assert "True entity 3 is in 2 clusters. Wrong pairs: 2\n    2 in y: d, e\n    1 in z: f" in text


@pytest.mark.parametrize(
    "result",
    [
        "left,right\na,b\nb,c\nd,e\n",
        "unique_id_l,unique_id_r,match_probability\na,b,0.9\nb,c,0.6\nd,e,1\ne,f,0.2\n",
        "Cluster ID,confidence_score,id\n0,1,a\n0,1,b\n0,1,c\n1,1,d\n1,1,e\n,,f\n",
        "id,entity,confidence\na,x,1\nb,x,1\nc,x,1\nd,y,1\ne,y,1\nf,z,1\nunknown,z,1\n",
    ],
)
def test_every_form_of_a_result_scores_the_same(files, result):
    other, usual, truth = files(result, RESULT, TRUTH)
    assert graphres.evaluate(other, truth).bcubed == graphres.evaluate(usual, truth).bcubed


def test_a_reference_that_the_result_lacks_is_alone_and_reported(files):
    short, whole, truth = files(RESULT.removesuffix("f,z,Bo\n"), RESULT, TRUTH)
    with progress.journal(quiet=True) as journal:
        assert graphres.evaluate(short, truth).bcubed == graphres.evaluate(whole, truth).bcubed
    assert "lacks 1 of the 6 references" in journal.notices[0]


def test_sources_that_share_ids(files):
    ours, splink, truth, qualified = files(
        "id,entity,confidence,source\ncrm:1,x,1,crm\ncrm:2,y,1,crm\nweb:1,y,1,web\n",
        "cluster_id,source_dataset,unique_id\nx,crm,1\ny,crm,2\ny,web,1\n",
        "source,id,entity\ncrm,1,p\ncrm,2,q\nweb,1,q\n",
        "id,entity\ncrm:1,p\ncrm:2,q\nweb:1,q\n",
    )
    for scores in (graphres.evaluate(a, b) for a in (ours, splink) for b in (truth, qualified)):
        assert (scores.references, scores.true_pairs, scores.pairwise.f) == (3, 1, 1)


def test_blocks_come_from_any_of_the_files(files):
    blocks = pl.DataFrame({"id": list("abcdef"), "name": ["Ann"] * 3 + ["Bo"] * 3})
    result, pairs, truth = files(RESULT, "left,right\na,b\nb,c\nd,e\n", TRUTH)
    expected = graphres.evaluate(result, truth, block="name").blocks
    assert graphres.evaluate(pairs, truth, block="name", references=blocks).blocks == expected
    assert graphres.evaluate(pairs, pl.read_csv(truth).join(blocks, on="id"), block="name").blocks == expected


def test_a_split_across_blocks_counts_overall(files):
    scores = graphres.evaluate(*files("id,cluster,zip\na,x,1\nb,y,2\n", "id,entity\na,1\nb,1\n"), block="zip")
    assert (scores.pairwise.recall, scores.block_mean.pairwise.recall) == (0, 1)


def test_a_list_of_entities_is_an_overlap(files):
    result, rows = files(RESULT, "id,entity\na,1\nb,1\nb,2\nc,2\n")
    lists = pl.DataFrame({"id": list("abcd"), "entity": [["1"], ["1", "2"], ["2"], []]})
    assert graphres.evaluate(result, lists) == graphres.evaluate(result, rows)


@pytest.mark.parametrize(
    ("truth", "options", "message"),
    [
        ("id,entity\nq,1\n", {}, "no id in common"),
        ("id,entity\na,\n", {}, "gives no reference an entity"),
        ("left,right,label\na,b,1\n", {}, "needs the columns id and entity"),
        (TRUTH, {"block": "town"}, "has the column 'town'"),
        (TRUTH, {"alpha": float("nan")}, "--alpha"),
    ],
)
def test_mistakes_are_named(files, truth, options, message):
    with pytest.raises(InputError, match=message):
        graphres.evaluate(*files(RESULT, truth), **options)
