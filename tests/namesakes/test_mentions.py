from pathlib import Path

import polars as pl
import pytest

import graphres
from graphres.core.settings import Settings
from graphres.inputs.mentions import deciding_columns
from graphres.inputs.references import read_references

PAPERS = Path(__file__).parents[2] / "examples" / "papers.csv"
ONE, TWO = "0000-0000-0001-0011", "0000-0000-0002-0022"


def entities(source):
    table = graphres.resolve(source, mentions="authors", in_memory=True, quiet=True).table
    return dict(table.select("id", "entity").rows())


def test_a_bibliography_is_resolved_as_it_comes():
    found = entities(PAPERS)
    assert len({found[key] for key in ("p1#1", "p2#1", "p3#2", "p6#2", "p7#1")}) == 1
    assert found["p4#1"] == found["p5#2"] == found["p6#1"] != found["p1#1"]
    assert found["p1#2"] == found["p2#2"] == found["p3#1"]


def test_two_authors_of_one_paper_stay_apart():
    found = entities(pl.DataFrame({"id": ["a"], "title": ["Reef fish"], "authors": [["J. Lee", "J. Lee", "Ann Roy"]]}))
    assert len(set(found.values())) == 3


def test_given_names_that_cannot_be_one_persons_stay_apart():
    authors = [[f"{given} Lee", "Ann Roy"] for given in ("James", "Jim", "Jae", "Jonathan", "Jon")]
    found = entities(pl.DataFrame({"id": list("abcde"), "title": "Reef fish", "authors": authors}))
    assert found["a#1"] == found["b#1"] and found["d#1"] == found["e#1"]
    assert len({found["a#1"], found["c#1"], found["d#1"]}) == 3


def test_saved_settings_can_be_used_again(tmp_path):
    first = graphres.resolve(PAPERS, mentions="authors", save_config=tmp_path / "s.toml", in_memory=True, quiet=True)
    assert graphres.resolve(PAPERS, config=tmp_path / "s.toml", in_memory=True, quiet=True).entities == first.entities


def test_an_orcid_decides_against_all_other_evidence():
    authors = [
        [f"Jae Lee ({ONE})", "Ann Roy"],
        [f"Jae Lee (https://orcid.org/{TWO})", "Ann Roy"],
        [f"Jae Park [{ONE}]"],
    ]
    found = entities(
        pl.DataFrame({"id": ["a", "b", "c"], "title": ["Reef fish", "Reef fish", "Chess"], "authors": authors})
    )
    assert found["a#1"] == found["c#1"] != found["b#1"]


def test_a_mention_keeps_its_own_entry_and_its_place():
    table = pl.DataFrame(
        {
            "id": ["b", "a", "c"],
            "authors": ["Jae Lee; Ann Roy", "Bo Wu; Al Ng", None],
            "affiliations": ["Kelby, Leeds; Tidewater", "Alfama; Hobart", None],
            "orcid": [f";{ONE}", TWO, None],
        }
    )
    references = read_references([table], Settings(mentions="authors"))
    assert references.keys.to_list() == ["a#1", "a#2", "b#1", "b#2"]
    assert references.rows.tolist() == [2, 3, 0, 1]
    assert references.fields["affiliations"].to_list() == ["Alfama", "Hobart", "Kelby, Leeds", "Tidewater"]
    # One ORCID for two authors could be either's.
    assert references.fields[deciding_columns(references)[0]].to_list() == [None, None, None, ONE]


def test_a_column_without_names_is_refused():
    with pytest.raises(graphres.InputError, match="holds no names"):
        entities(pl.DataFrame({"title": ["Reef fish"], "authors": ["12"]}))


def mentions(*authors):
    table = pl.DataFrame({"id": list("abcdefgh"[: len(authors)]), "title": "Reef fish", "authors": authors})
    return graphres.resolve(table, mentions="authors", in_memory=True, quiet=True)


@pytest.mark.parametrize(
    "cell",
    [
        "Jae Lee, Ann Roy, et al.",
        "Jae Lee, Ann Roy et al",
        "Jae Lee; Ann Roy; Et Al.",
        "Lee, Jae and Roy, Ann and others",
        "Lee J, Roy A, et al.",
        "Jae Lee, Ann Roy [et al.]",
        "Jae Lee, Ann Roy, ...",
    ],
)
def test_et_al_is_no_part_of_a_name(cell):
    found = mentions(cell).table["mention"].to_list()
    assert len(found) == 2 and found[1] in ("Ann Roy", "Roy, Ann", "Roy A")


def test_papers_without_authors_are_counted():
    result = mentions("Jae Lee", None, "[Anonymous]", "et al.")
    assert result.table["id"].to_list() == ["a#1"]
    assert any("3 of 4 papers, such as b" in notice for notice in result.notices)


def test_a_corporate_author_is_known_by_its_whole_name():
    table = mentions(
        "Kelby Health Organization; Ann Roy",
        "Kelby Trade Organization; Ann Roy",
        "The Kelby Health Organization",
        "Reef and Lagoon Commission and Roy, Ann and {Salt and Sons}",
        "A. Panel",
    ).table
    found = dict(table.select("id", "entity").rows())
    assert found["a#1"] == found["c#1"] != found["b#1"]
    assert table["mention_organisation"].drop_nulls().to_list()[3:] == ["reef and lagoon commission", "salt and sons"]


def test_two_orders_of_a_name_meet_only_through_a_coauthor():
    table = mentions(
        "Ilka Varga; Ann Roy", "Varga Ilka; Ann Roy", "Ilka Varga; Ann Roy", "Owen Rhys; Bo Ng", "Rhys Owen; Al Fry"
    ).table
    found = dict(table.select("id", "entity").rows())
    assert found["a#1"] == found["b#1"] == found["c#1"] and found["d#1"] != found["e#1"]


def test_namesakes_who_share_nothing_stay_apart():
    papers = [
        ("A study of larval reef fish", "Ann Roy", "Kelby University", "Journal of Marine Biology"),
        ("Larval reef fish in warm lagoons", "Ann Roy", "Kelby University", "Journal of Marine Biology"),
        ("Lagoons as nurseries of reef fish", "Bo Ng", "Kelby University", "Coral Letters"),
        ("A study of medieval tithe ledgers", "Cy Fry", "University of Alfama", "Journal of Church History"),
        ("Sparse solvers for turbine flow", "Di Oke", "Hobart Institute of Technology", "Fluid Computing"),
    ]
    table = pl.DataFrame(papers, ["title", "authors", "affiliation", "venue"], orient="row")
    found = entities(table.with_columns(id=pl.Series(list("abcde")), authors="Ottoline Quarrie; " + pl.col("authors")))
    assert found["a#1"] == found["b#1"] == found["c#1"] and len({found["a#1"], found["d#1"], found["e#1"]}) == 3
