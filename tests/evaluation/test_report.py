import numpy as np
import polars as pl
import pytest
from chromium import browser  # noqa: F401
from scored_pairs import ScoredPairs
from typer.testing import CliRunner

import graphres
from graphres import InputError
from graphres.cli import app
from graphres.evaluation.report import overview

MARKUP = "</td></svg><script>document.title='ran'</script><img src=x.png><b>{{ 7*7 }}&amp;"
#: The width of A4 inside the margins, in CSS pixels.
PRINTED = 688


@pytest.fixture(scope="module")
def marked(names):
    """The references, systems and truth, with markup wherever a user's text can stand."""
    ids, block = pl.col("id") + "<b>", pl.col("name") + MARKUP
    references = names.references.with_columns(ids, block, pl.lit(MARKUP + "w" * 500).alias(MARKUP))
    systems = {name + MARKUP: table.with_columns(ids) for name, table in names.systems.items()}
    return references, systems, names.truth.with_columns(ids, pl.col("entity").cast(pl.String) + MARKUP)


@pytest.fixture(scope="module")
def stored(neo4j, marked):
    references, systems, truth = marked
    options = {"systems": systems, "block": "name", "base_systems": (), "labels": truth.head(60), "quiet": True}
    result = graphres.resolve(references, dataset="<b>report", **options)
    yield result
    graphres.drop(result.dataset, yes=True)


@pytest.fixture
def visit(browser):  # noqa: F811
    """Open a report, and check what must hold for every one."""
    page, requests, messages = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: messages.append(message.text))

    def visit(path):
        page.goto(path.as_uri())
        assert (requests, messages) == ([path.as_uri()], [])
        assert page.locator("script, img, b, [src]").count() == 0
        for media, width in (("screen", 1280), ("print", PRINTED)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert all(plot.bounding_box()["height"] > 50 for plot in page.locator("svg").all())
        assert path.stat().st_size < 300_000
        return page

    yield visit
    page.close()


def test_without_truth(stored, visit, tmp_path):
    words = ["report", "--output", str(tmp_path / "r.html"), "--dataset", stored.dataset]
    assert CliRunner().invoke(app, words, catch_exceptions=False).exit_code == 0
    page = visit(tmp_path / "r.html")
    assert page.title() == "Entities of <b>report"
    assert page.locator("dd").all_inner_texts()[:2] == ["180", str(stored.table["entity"].n_unique())]
    assert "Time by stage" in page.inner_text("body")
    assert "Against the truth" not in page.inner_text("body")

    assert page.inner_text(".finding").startswith(f"{180 - stored.table['entity'].n_unique()} duplicates")

    largest = page.locator("#largest ~ .records").first
    assert f"{stored.table['entity'].unique_counts().max()} references" in largest.inner_text()
    shown = [text.split("\n")[0] for text in largest.locator("thead th").all_inner_texts()[1:]]
    assert len({stored.entities[id] for id in shown}) == 1
    assert largest.locator("td").first.inner_text() == stored.table.filter(id=shown[0])["name"].item()


def test_with_truth(stored, marked, visit, tmp_path):
    truth = marked[2]
    graphres.report(tmp_path / "r.html", truth=truth, dataset=stored.dataset, quiet=True)
    page = visit(tmp_path / "r.html")
    expected = [graphres.evaluate(stored, known).pairwise for known in (truth[60:], truth)]
    rows = page.locator("#truth ~ table").first.locator("tr", has_text="Pairwise").all_inner_texts()
    assert [row.split()[1:] for row in rows[:2]] == [[f"{v:.3f}" for v in vars(s).values()] for s in expected]
    text = page.inner_text("body")
    for part in ("labels for 60", "Precision against recall", "Calibration", "Non-matches", "Edge tie factor"):
        assert part in text
    assert "Recall, of the matches that are candidates" in page.content()


def test_doubts_leave_once_decided_and_mistakes_show_their_records(neo4j):
    people = pl.DataFrame({"id": list("abcdef"), "pet": ["Asp", "Bee", "Cat", "Doe", "Eel", "Fox"]})
    pairs = ScoredPairs([("a", "b", 0.6), ("c", "d", 0.4), ("e", "f", 0.999)])
    graphres.resolve(people, systems=[pairs], base_systems=(), dataset="pets", quiet=True)

    def pets(start, end, truth=None):
        page = graphres.report(dataset="pets", truth=truth, quiet=True)
        return [pet for pet in people["pet"] if pet in page[page.index(start) : page.index(end)]]

    try:
        merges, misses = ('id="merges"', 'id="misses"'), ('id="misses"', 'id="largest"')
        assert (pets(*merges), pets(*misses)) == (["Asp", "Bee"], ["Cat", "Doe"])
        truth = people.select("id", entity=pl.Series([1, 2, 3, 3, 4, 4]))
        assert pets("The worst false merges", "The worst splits", truth) == ["Asp", "Bee"]
        assert pets("The worst splits", 'id="entities"', truth) == ["Cat", "Doe"]
        graphres.same("a", "b", dataset="pets")
        graphres.different("c", "d", dataset="pets")
        assert (pets(*merges), pets(*misses)) == ([], [])
    finally:
        graphres.drop("pets", yes=True)


def test_a_dataset_with_no_candidates(neo4j):
    references = pl.DataFrame({"id": ["a", "b"]})
    graphres.resolve(references, dataset="lonely", quiet=True)
    try:
        page = graphres.report(truth=references.with_columns(entity=1), dataset="lonely", quiet=True)
        graphres.remove(["a", "b"], dataset="lonely")
        assert "0 duplicates" in graphres.report(dataset="lonely", quiet=True)
    finally:
        graphres.drop("lonely", yes=True)
    assert "Every reference is alone." in page


def test_the_comparison(marked, visit, tmp_path):
    references, systems, truth = marked
    options = {"systems": systems, "block": "name", "base_systems": (), "methods": ["balls"], "quiet": True}
    comparison = graphres.compare(references, truth, report=tmp_path / "c.html", **options)
    page = visit(tmp_path / "c.html")
    assert f"{comparison.f(comparison['BALLS']):.3f}" in page.locator("tr", has_text="BALLS").inner_text()
    assert page.locator("svg text", has_text="</td></svg>").count() == 6


def test_it_overwrites_no_input(tmp_path):
    (tmp_path / "truth.html").write_text("id,entity\n")
    with pytest.raises(InputError, match="also an input"):
        graphres.report(tmp_path / "truth.html", truth=tmp_path / "truth.html")


def test_agreement_and_sizes_by_hand():
    matrix = overview.agreement([np.array([7, 7, 7, 2]), np.array([0, 0, 1, 1]), np.arange(4)])
    assert matrix == pytest.approx(np.array([[1, 0.4, 0], [0.4, 1, 0], [0, 0, 1]]))
    sizes = overview.sizes(pl.DataFrame({"entity": list("abbcccccdddddd")}))
    assert sizes.rows() == [("1", 1, 1), ("2", 1, 2), ("3", 0, 0), ("4", 0, 0), ("5–9", 2, 11)]
