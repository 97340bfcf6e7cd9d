import polars as pl
import pytest
from polars.testing import assert_frame_equal

import graphres
from graphres.commands.browse import VIEWS

CONTACTS = pl.DataFrame(
    [
        ("a", "1", "crm", "Ann Lee", "N/A", "31/01/2020"),
        ("b", "1", "shop", "Ann Lee", "555-0100", "01/02/2021"),
        ("c", "1", "web", "A. Lee", None, "15/01/2022"),
        ("d", "2", "web", "Bo Tan", None, None),
    ],
    ["id", "person", "system", "name", "phone", "seen"],
    orient="row",
)


def test_golden_records_take_the_best_value_and_name_its_reference(name):
    graphres.resolve(CONTACTS, must_match="person", source="system", base_systems=[], dataset=name)

    def best(**preferences):
        golden = graphres.export(dataset=name, entities=True, **preferences)
        return golden.select("size", "name", "name_from", "phone", "phone_from").rows()

    assert best() == [(3, "Ann Lee", "a", "555-0100", "b"), (1, "Bo Tan", "d", None, None)]
    assert best(newest="seen")[0] == (3, "A. Lee", "c", "555-0100", "b")
    assert best(prefer_sources=["shop"], newest="seen")[0] == (3, "Ann Lee", "b", "555-0100", "b")


def test_a_saved_state_comes_back_whole(stored, world, name, tmp_path):
    (a,), (b,) = world.mates(1)[:2]
    graphres.same(a, b, note="twice", dataset=name)
    graphres.export_state(tmp_path / "saved.zip", dataset=name)
    with pytest.raises(graphres.InputError, match="would replace"):
        graphres.import_state(tmp_path / "saved.zip")
    copy = graphres.import_state(tmp_path / "saved.zip", dataset=name + "-copy")
    for view in ({}, {"pairs": True}, {"decisions": True}, {"retired": True}):
        assert_frame_equal(graphres.export(dataset=copy, **view), graphres.export(dataset=name, **view))
    twin = world.people[:1].with_columns(id=pl.lit("twin"))
    assert graphres.add(twin, dataset=copy).entities["twin"] == stored.entities["r0"]
    (tmp_path / "cut.zip").write_bytes((tmp_path / "saved.zip").read_bytes()[:-100])
    with pytest.raises(graphres.InputError, match="not a whole file"):
        graphres.import_state(tmp_path / "cut.zip")


def test_export_never_overwrites_the_input(name, tmp_path):
    CONTACTS.write_csv(tmp_path / "contacts.csv")
    graphres.resolve(tmp_path / "contacts.csv", dataset=name, base_systems=[])
    with pytest.raises(graphres.InputError, match="also an input"):
        graphres.export(tmp_path / "contacts.csv", dataset=name)


def test_every_browser_query_finds_something(world, name, cypher):
    graphres.resolve(world.ids, systems=world.systems, dataset=name)
    graphres.same("r1", "r2", dataset=name)
    for view in VIEWS:
        found = graphres.browse("r1" if view in ("entity", "vcs") else None, view=view, show=False, dataset=name)
        assert cypher(found.query)[0]["path"], view


def test_the_users_nodes_are_resolved_and_linked_by_a_script(name, cypher, world):
    label = "Person" + name[-8:]
    rows = world.people.with_columns(id=pl.col("id") + "'\\u0027").rename({"id": "the key"}).to_dicts()
    cypher(
        f"UNWIND $rows AS row CREATE (p:{label}) SET p = row, p.town = null "
        "CREATE (p)-[:IN]->(:Town {name: row.town})",
        rows=rows,
    )
    query = f"MATCH (p:{label})-[:IN]->(town) RETURN p, town"
    result = graphres.resolve(query=query, id="the key", dataset=name)
    assert sorted(result.table["town"].drop_nulls()) == sorted(world.people["town"].drop_nulls())
    with pytest.raises(graphres.InputError, match="only read"):
        graphres.resolve(query=f"MATCH (p:{label}) SET p.seen = true RETURN p", id="the key", dataset=name)
    for _ in range(2):
        cypher(graphres.export_cypher(dataset=name))
    links = cypher(f"MATCH (a:{label})-[:SAME_AS]->(b) RETURN a.`the key` AS a, b.`the key` AS b, a.seen AS seen")
    assert len(links) == 400 - result.table["entity"].n_unique() > 150
    assert all(result.entities[link["a"]] == result.entities[link["b"]] and not link["seen"] for link in links)


def test_na_is_golden_only_where_there_is_nothing_else(name):
    table = pl.DataFrame({"id": list("abcd"), "person": list("1112"), "family": ["NA", "NA", "Li", "NA"]})
    graphres.resolve(table, must_match="person", base_systems=[], dataset=name)
    assert graphres.export(dataset=name, entities=True)["family"].to_list() == ["Li", "NA"]


def test_golden_records_have_one_column_for_each_attribute(name):
    crm = pl.DataFrame({"id": ["a", "b"], "person": ["1", "2"], "full_name": ["A. Lee", "unknown"]})
    web = pl.DataFrame({"id": ["c", "d"], "person": ["1", "2"], "first": ["Ann", "N/A"], "last": ["Lee", "Tan"]})
    attributes = {"name": [["full_name"], ["first", "last"]]}
    graphres.resolve([crm, web], must_match="person", base_systems=[], attributes=attributes, dataset=name)
    golden = graphres.export(dataset=name, entities=True)
    assert golden.select("name", "name_from").rows() == [("Ann Lee", "c"), ("Tan", "d")]
    assert not {"full_name", "first", "last"} & set(golden.columns)


def test_nodes_match_within_their_labels_and_are_linked_whatever_the_types_of_their_ids(name, cypher):
    person, firm = "Person" + name[-8:], "Firm" + name[-8:]
    for label, ids in ((person, [1, "p2", 2.5, "007"]), (firm, [1, "f2"])):
        cypher(
            f"UNWIND $ids AS id CREATE (:{label} {{id: id, name: 'Ada Quill', embedding: [0.5, 0.25, -1.0]}})", ids=ids
        )
    query = f"MATCH (n:{person}|{firm}) RETURN n"
    everyone = pl.DataFrame(
        {"id": [f"{person}:{key}" for key in ("1", "p2", "2.5", "007")] + [f"{firm}:1", f"{firm}:f2"]}
    )
    options = {"query": query, "systems": [everyone.with_columns(cluster=1)], "base_systems": []}
    result = graphres.resolve(dataset=name, **options)
    assert sorted(result.table["entity"].unique_counts()) == [2, 4]
    assert set(result.table["embedding"]) == {"[0.5, 0.25, -1.0]"} and "no evidence" in result.notices[0]
    for statement in graphres.export_cypher(dataset=name).split(";\n")[:-1]:
        cypher(statement)
    links = cypher(f"MATCH (a:{person}|{firm})-[:SAME_AS]->(b) RETURN labels(a) = labels(b) AS alike")
    assert links == [{"alike": True}] * 4
    assert graphres.resolve(in_memory=True, ignore="labels", **options).table["entity"].n_unique() == 1


def test_the_newest_value_goes_by_the_date_and_time_however_they_are_spelled(name):
    older = ["2/3/2030 8:00 AM", "11/30/98", "2030-01-09", "2030-05-05T09:00:00", "9 Feb 2030"]
    newer = ["2/3/2030 2:00 PM", "2/14/21", "06/07/2030", "2030-05-05 10:30", "March 1, 2030"]
    table = pl.DataFrame({"seen": older + newer, "person": list("12345") * 2, "town": ["Oldest"] * 5 + ["New"] * 5})
    graphres.resolve(table, must_match="person", base_systems=[], dataset=name)
    assert graphres.export(dataset=name, entities=True, newest="seen")["town"].to_list() == ["New"] * 5
