import json

import numpy as np
import polars as pl
import pytest
from scipy import stats
from typer.testing import CliRunner

import graphres
from graphres import InputError, Proposal
from graphres.cli import app
from graphres.evaluation.comparison import paired_t_test

PAPER = "BestBase BestIndiv MajorVot WtVot BestClustering BALLS Agglomerative StandERE ExtendedERE WeightedERE auto"


def compare(names, **options):
    options = {"systems": names.systems, "block": "name", "quiet": True} | options
    return graphres.compare(names.references, options.pop("labels", names.truth), **options)


@pytest.fixture(scope="module")
def everything(names):
    return compare(names, folds=3)


class Parrot:
    """Repeats the labels that it is shown, so it would be perfect if a fold leaked."""

    name = "parrot"

    def __init__(self):
        self.shown = []

    def propose(self, task):
        entities = task.labels.entities
        self.shown.append(entities >= 0)
        return Proposal({"parrot": np.where(entities >= 0, entities, 1000 + np.arange(len(entities)))})


def test_it_runs_the_paper(everything, names):
    variants = [f"{m} without {c}" for m in ("ExtendedERE", "WeightedERE") for c in ("clusters", "fanout")]
    assert [entry.name for entry in everything.entries] == [*names.systems, *PAPER.split(), *variants]
    each = np.array([everything.by_unit(everything[name]) for name in names.systems])
    assert everything.f(everything["BestBase"]) == pytest.approx(each.mean(axis=1).max())
    assert everything.by_unit(everything["BestIndiv"]) == pytest.approx(each.max(axis=0))
    assert everything.p_value(everything["StandERE"]) < 0.05


@pytest.mark.parametrize("split", ["block", "entity"])
def test_a_fixed_system_gets_the_figures_of_evaluate(names, split):
    comparison = compare(names, split=split, methods=["balls"])
    for name, system in names.systems.items():
        expected = graphres.evaluate(system, names.truth, references=names.references, block="name")
        expected = expected.block_mean if split == "block" else expected
        for measure in ("pairwise", "bcubed", "purity"):
            assert vars(comparison.scores(comparison[name])[measure]) == pytest.approx(vars(expected[measure]))


@pytest.mark.parametrize("method", ["auto", "weighted-ere"])
def test_a_method_gets_the_figure_of_resolve(names, method):
    labels = names.truth.head(90)
    comparison = compare(names, labels=labels, leave_one_out=True, methods=[method], ablations=False)
    options = {"systems": names.systems, "block": "name", "method": method, "in_memory": True, "quiet": True}
    result = graphres.resolve(names.references, labels=labels.head(60), **options)
    assert comparison.by_unit(comparison[method])[2] == pytest.approx(graphres.evaluate(result, labels[60:]).bcubed.f)


def test_weighted_experts_runs_on_namesakes_as_in_resolve(names):
    random, entities = np.random.default_rng(0), names.truth["entity"]
    friends = [
        [f"Al {chr(65 + random.integers(26))}ton", f"Bo {chr(65 + e % 10 + random.integers(2))}by"] for e in entities
    ]
    papers = names.references.with_columns(authors=pl.concat_list("name", pl.Series(friends)), title=pl.lit("On it"))
    options = {"block": "name", "method": "weighted-experts", "quiet": True}
    comparison = graphres.compare(papers, names.truth.head(120), folds=4, **options)
    result = graphres.resolve(papers, labels=names.truth.head(90), in_memory=True, **options)
    expected = graphres.evaluate(result, names.truth[90:120]).bcubed.f
    assert comparison.by_unit(comparison["weighted-experts"])[3] == pytest.approx(expected)
    assert 0 < expected < 1


@pytest.mark.parametrize(("options", "folds"), [({"leave_one_out": True}, 6), ({"split": "entity", "folds": 4}, 4)])
def test_a_system_that_learns_is_retrained_and_never_sees_its_fold(names, options, folds):
    parrot = Parrot()
    comparison = compare(names, systems=[parrot], methods=["majority-vote"], **options)
    assert len(parrot.shown) == folds
    assert (np.sum(parrot.shown, axis=0) == folds - 1).all()
    for shown in parrot.shown:
        assert not set(names.truth["entity"].filter(shown)) & set(names.truth["entity"].filter(~shown))
    assert comparison.scores(comparison["parrot"]).pairwise.recall == 0


def test_row_order_and_the_names_of_entities_change_nothing(names):
    options = {"systems": names.systems, "block": "name", "split": "entity", "methods": ["WtVot"], "quiet": True}
    renamed = names.truth.with_columns(entity=1000 - pl.col("entity")).reverse()
    again = graphres.compare(names.references.reverse(), renamed, **options)
    assert again.to_dict() == graphres.compare(names.references, names.truth, **options).to_dict()


def test_the_learners_can_be_chosen(names, everything):
    other = compare(names, folds=3, methods=["ExtendedERE"], regressor="tree", classifier="naive-bayes")
    assert other.f(other["ExtendedERE"]) != everything.f(everything["ExtendedERE"])


def test_the_t_test_is_scipys():
    a, b = np.random.default_rng(0).random((2, 12))
    assert paired_t_test(a - b) == pytest.approx(stats.ttest_rel(a, b, alternative="greater").pvalue)
    assert [paired_t_test(np.full(3, value)) for value in (0.1, 0, -0.1)] == pytest.approx([0, 1, 1])


def test_the_command(names, tmp_path):
    for name, table in {"ids": names.references, "labels": names.truth, **names.systems}.items():
        table.write_csv(tmp_path / f"{name}.csv")
    words = ["compare", tmp_path / "ids.csv", "--labels", tmp_path / "labels.csv", "--block", "name"]
    words += [
        "--method",
        "MajorVot",
        *(word for name in names.systems for word in ("--system", tmp_path / f"{name}.csv")),
    ]
    text, data = (
        CliRunner().invoke(app, list(map(str, words + more)), catch_exceptions=False).stdout
        for more in ([], ["--json"])
    )
    vote = json.loads(data)["methods"][-1]
    assert (vote["name"], vote["method"], len(vote["by_unit"])) == ("MajorVot", "majority-vote", 6)
    assert any("MajorVot" in line and f"{vote['bcubed']['f']:.3f}" in line for line in text.splitlines())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 7}, "7 folds need as many labelled blocks, and there are 6"),
        ({"folds": 1}, "2 or more"),
        ({"block": None, "leave_one_out": True}, "--block"),
        ({"labels": pl.DataFrame({"left": ["r000"], "right": ["r001"], "same": [True]})}, "id and entity"),
        ({"labels": pl.DataFrame({"id": ["r000"], "entity": [""]})}, "there are 0"),
        ({"methods": ["best"]}, "no method 'best'"),
        ({"regressor": "forest"}, "no regressor 'forest'"),
        ({"measure": "f2"}, "no measure 'f2'"),
        ({"systems": ()}, "nothing to compare"),
        ({"report": "report.csv"}, ".html"),
    ],
)
def test_mistakes_are_named(names, options, message):
    with pytest.raises(InputError, match=message):
        compare(names, **options)
