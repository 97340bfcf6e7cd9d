"""`match` and `add` against a list without duplicates, with queries in any columns."""

import secrets

import made_up
import numpy as np
import polars as pl
import pytest
from small_tables import table

import graphres

LISTED = 300
WATCHED = [
    ("w1", "AL-RASHID, Muhammad Yusuf", "Abu Karim; Mo Rashid", "1961-04-12"),
    ("w2", "Евтушенко, Александр", None, "1970-08-30"),
    ("w3", "Tarnhelm General Trading Company", "THG Shipping Ltd; Kestrelmoor Holdings", None),
    ("w4", "Brackwold General Trading Company", None, None),
    ("w5", "QUILLFEATHER, Katherine Anne", "Nora Vosburgh", "1984-03-09"),
    ("w6", "Abdul Rahman Haddadi", None, "1955-01-21"),
]


@pytest.fixture(scope="module")
def clean(neo4j):
    """A list of distinct people, its dataset, and later rows: of the listed people first, and then of 100 others."""
    rows = made_up.people(np.r_[np.arange(LISTED), np.arange(LISTED + 100)], 3, noise=0.06)
    name = f"test-{secrets.token_hex(4)}"
    return graphres.resolve(rows[:LISTED], dataset=name), name, rows[LISTED:]


@pytest.fixture(scope="module")
def watched(neo4j):
    others = made_up.people(np.arange(200), 5, noise=0).select(
        "id", name=pl.col("family") + ", " + pl.col("given"), aliases=pl.lit(None, pl.String), born="born"
    )
    name = f"test-{secrets.token_hex(4)}"
    graphres.resolve(pl.concat([pl.DataFrame(WATCHED, others.schema, orient="row"), others]), dataset=name)
    return name


def sure(found):
    return dict(found.filter(pl.col("probability") >= 0.5, rank=1).select("id", "reference").rows())


def test_arrivals_find_their_match_in_a_batch_and_alone(clean):
    _, name, later = clean
    due = {f"r{LISTED + at}": f"r{at}" for at in range(LISTED)}
    found = sure(graphres.match(later, dataset=name))
    assert found.items() <= due.items() and len(found) >= 0.99 * LISTED
    for row in later[LISTED - 6 : LISTED + 4].iter_rows(named=True):
        assert sure(graphres.match(row, dataset=name)).get(row["id"]) == due.get(row["id"])


def test_a_query_may_have_other_columns_that_mean_the_same(clean):
    first, name, _ = clean
    row = first.table.drop_nulls().row(0, named=True)
    queries = [
        {"Full Name": f"{row['given']} {row['family']}", "tel": row["phone"]},
        {"name": f"{row['family']}, {row['given']}"},
        {"Vorname": row["given"], "Nachname": row["family"], "Geburtsdatum": row["born"]},
        {"mobile": row["phone"]},
    ]
    best = graphres.match(queries, dataset=name).filter(rank=1)
    assert best.select("id", "reference", "similarity").rows() == [(key, row["id"], 1) for key in "1234"]
    assert best["agreed"].list.sort().to_list() == [["name", "phone"], ["name"], ["born", "name"], ["phone"]]


def test_add_joins_arrivals_to_a_clean_list_whatever_their_columns(clean, name):
    first, _, later = clean
    listed = graphres.resolve(first.table.drop("entity", "confidence"), dataset=name).entities
    whole = pl.concat_str("given", "family", separator=" ", ignore_nulls=True)
    rows = later.with_columns(customer_name=whole).drop("given", "family").rename({"phone": "Telephone"})
    added = graphres.add(rows, dataset=name)
    joined = [entity == listed.get(f"r{at}") for at, entity in enumerate(added.table["entity"])]
    assert sum(joined) >= 0.98 * LISTED and not set(added.table["entity"][LISTED:]) & set(listed.values())
    complete = later["given"].is_not_null() & later["family"].is_not_null()
    assert added.table.select(later.columns).filter(complete).equals(later.filter(complete))


@pytest.mark.parametrize(
    ("query", "reference", "least"),
    [
        ("Muhammad Yusuf al-Rashid", "w1", 1),
        ("Rashid Al Yusuf Muhammad", "w1", 1),
        ("abu karim", "w1", 1),
        ("Kestrelmoor Holdings", "w3", 1),
        ("Mohammed Youssef Alrasheed", "w1", 0.8),
        ("Alexander Yevtushenko", "w2", 0.8),
        ("Kestrelmore", "w3", 0.8),
        ("Tarnhelm Trading Co.", "w3", 0.8),
        ("Kate Quilfeather", "w5", 0.8),
        ("Vosbrugh, Nora", "w5", 0.8),
        ("Abdulrahman Hadadi", "w6", 0.8),
    ],
)
def test_screening_finds_names_and_aliases_however_they_are_written(watched, query, reference, least):
    found = graphres.match({"name": query}, dataset=watched)
    assert found.filter(pl.col("similarity") >= least).select("rank", "reference").rows() == [(1, reference)]
    assert (found["similarity"][0] == 1) == (least == 1)


@pytest.mark.parametrize("query", ["Owlcroft General Trading Company", "Katherine Moss", "Muhammad Okafor"])
def test_a_shared_common_word_is_no_hit(watched, query):
    assert graphres.match({"name": query}, dataset=watched)["similarity"].fill_null(0).max() < 0.7


def test_similarity_falls_with_a_field_that_disagrees_and_ignores_the_lists_size(watched, name):
    queries = [{"name": "Katharine Quillfeather", "born": born} for born in ("9 March 1984", "1951-12-24")]
    found = graphres.match(queries, dataset=watched).filter(rank=1)
    assert found["agreed"].to_list() == [["name", "born"], ["name"]]
    assert found["similarity"][0] > 0.85 > found["similarity"][1]
    graphres.resolve(pl.DataFrame(WATCHED, ["id", "name", "aliases", "born"], orient="row"), dataset=name)
    assert graphres.match(queries, dataset=name).filter(rank=1)["similarity"].equals(found["similarity"])


def test_a_column_that_the_query_lacks_does_not_lower_the_similarity(name):
    people = made_up.people(np.arange(40), noise=0).with_columns(middle=pl.Series(["Rhys", None, "Ada", "Bo"] * 10))
    graphres.resolve(people, dataset=name)
    found = graphres.match(people[:1].select("given", "family"), dataset=name)
    assert found.select("reference", "similarity").row(0) == ("r0", 1)


def test_later_records_keep_to_the_blocks_as_the_first_run_compared_them(name):
    people = made_up.people(np.arange(40), noise=0).with_columns(seen=pl.Series(["03/04/2020", "12/25/2020"] * 20))
    first = graphres.resolve(people, block="seen", dataset=name)
    same, other = (people[:1].with_columns(id=pl.lit(day), seen=pl.lit(day)) for day in ("3/4/2020", "2020-04-03"))
    assert sure(graphres.match(pl.concat([same, other]), dataset=name)) == {"3/4/2020": "r0"}
    assert graphres.add(same, dataset=name).entities["3/4/2020"] == first.entities["r0"]


def test_a_process_that_keeps_matching_sees_each_change(name):
    people = made_up.people(np.arange(41), noise=0)

    def found():
        best = graphres.match(people.drop("id").row(40, named=True), dataset=name).filter(similarity=1)
        return best["reference"].to_list()

    graphres.resolve(people[:40], dataset=name)
    assert found() == found() == []
    graphres.add(people[40:], dataset=name)
    assert found() == ["r40"]
    graphres.drop(name, yes=True)
    with pytest.raises(graphres.InputError, match="no dataset"):
        found()


def test_another_branch_of_a_listed_shop_is_no_match(name):
    shops = table("firms", 200, "a|Crumbles Cafe|12 Fore Hill|555-325-6000", duplicates=0)
    graphres.resolve(shops.drop("entity"), dataset=name)
    asked = [
        {"company": "Crumbles Cafe", "address": at, "phone": "555-325-6000"} for at in ("340 Mill Way", "12 Fore Hill")
    ]
    found = graphres.match(asked, dataset=name).filter(rank=1)
    assert (found["probability"] > 0.5).to_list() == [False, True]
