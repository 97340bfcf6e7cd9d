from pathlib import Path

import polars as pl
import pytest

import graphres
from graphres.core.settings import Settings
from graphres.inputs.references import read_input

EXAMPLES = Path(__file__).parents[2] / "examples"
CUSTOMERS = pl.DataFrame(
    {
        "name": ["Ann Roy", "Roy, Ann", "Bo Wu", "Cy Ng", "Di Fry"],
        "email": ["ann@a.example", "ann@a.example", "bo@b.example", "cy@c.example", "di@d.example"],
        "phone": ["555 0101", "555-0101", "555 0102", "555 0103", "555 0104"],
        "town": "New Kelby",
    }
)


def read(table, **settings):
    references, settings = read_input([table], Settings(**settings))
    return settings.job, references.fields.columns


def without_own_name(papers):
    return papers.drop("entity").with_columns(pl.col("authors").list.slice(1))


def test_papers_are_recognised_by_a_list_that_holds_the_name(make_papers):
    papers = make_papers().drop("entity").rename({"authors": "who"})
    for table in (papers, papers.with_columns(pl.col("who").list.join("; "))):
        assert read(table, block="name")[0] == "papers"


def test_papers_may_list_only_the_coauthors(make_papers, groups):
    papers = make_papers()
    result = graphres.resolve(without_own_name(papers), block="name", in_memory=True, quiet=True)
    assert groups(result.table["id"], result.table["entity"]) == groups(papers["id"], papers["entity"])
    assert any(notice.startswith("Job: papers") for notice in result.notices)


def test_papers_with_a_text_are_still_papers(make_papers):
    papers = make_papers().drop("entity").with_columns(text=pl.col("title").repeat_by(5).list.join(" "))
    assert read(papers, block="name") == ("papers", ["name", "authors", "title", "venue", "text"])


def test_citations_blocked_by_venue_are_a_table(make_papers):
    papers = without_own_name(make_papers()).with_columns(venue=pl.lit("Reef Letters"))
    assert read(papers, block="venue")[0] == "tables"


def test_films_blocked_by_director_are_a_table():
    films = {"director": ["Ann Roy"] * 2, "title": ["Reef", "Reef (1999)"], "writers": ["John Fry, Mary Ng"] * 2}
    assert read(pl.DataFrame(films), block="director")[0] == "tables"


@pytest.mark.parametrize("block", ["zip", "surname"])
def test_a_customer_table_is_not_papers(block):
    people = {"zip": "02134", "surname": "Lee", "name": ["Lee, Jae", "Lee, Ann Marie"]}
    table = pl.DataFrame(people | {"phones": [["555 0101", "555 0102"], ["555 0103"]]})
    assert read(table, block=block)[0] == "tables"


@pytest.mark.parametrize("block", [None, "town"])
@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("text", "rang about a bill"),
        ("HTML", "Y"),
        ("html", "<p>Dear customer</p>"),
        ("text", "called New Kelby " * 20),
    ],
)
def test_a_customer_table_keeps_its_text(column, value, block):
    table = CUSTOMERS.with_columns(pl.lit(value).alias(column))
    assert read(table, block=block) == ("tables", table.columns)


@pytest.mark.parametrize("column", ["html", "text", "content"])
def test_pages_are_recognised_under_any_header(make_pages, column):
    assert read(make_pages().drop("entity").rename({"html": column}), block="name") == ("pages", ["name"])


def test_the_job_can_be_named(make_pages, make_papers):
    assert read(make_pages().drop("entity"), block="name", job="tables") == ("tables", ["name", "html"])
    assert read(make_papers(), block="name", job="tables")[0] == "tables"
    assert read(CUSTOMERS.with_columns(note=pl.lit("rang about a late bill")), block="town", job="pages") == (
        "pages",
        CUSTOMERS.columns,
    )
    titles = make_papers().select("name", "title")
    assert (
        graphres.resolve(titles, block="name", job="papers", in_memory=True, quiet=True).table["entity"].n_unique() < 60
    )


@pytest.mark.parametrize(
    ("source", "job", "message"),
    [
        (CUSTOMERS, "people", "There are tables, pages"),
        (CUSTOMERS, "papers", "--block"),
        (EXAMPLES / "pages", "tables", "folder"),
    ],
)
def test_a_job_that_cannot_be_done_is_refused(source, job, message):
    with pytest.raises(graphres.InputError, match=message):
        read(source, job=job)
