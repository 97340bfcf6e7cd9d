"""Attributes, roles and sources, as a run reports them and as a saved config repeats them."""

import random
import tomllib

import polars as pl
import pytest
from made_up import pairwise_f1
from small_tables import partition, table

import graphres
from graphres.tables.roles import infer_layout


def run(tables, **settings):
    return graphres.resolve(tables, in_memory=True, quiet=True, **settings)


def in_parts(rows):
    """The same people as another program would export them."""
    name, born = pl.col("name").str.split(" ").list, pl.col("born").str.split("-").list
    return rows.select(
        Nachname=name.last(), Vorname=name.first(), Jahr=born.get(0), Monat=born.get(1), Tag=born.get(2),
        Anschrift="address", Telefon="phone",
    )  # fmt: skip


@pytest.fixture(scope="module")
def orders():
    rng, rows = random.Random(0), table("people", 200, duplicates=0.5)
    rows = rows.with_columns(
        amount=pl.Series([f"{rng.uniform(5, 500):.2f}" for _ in range(len(rows))]),
        status=pl.Series(rng.choices(["open", "paid", "late"], k=len(rows))),
        shop=pl.Series(rng.choices([f"{town} Stores Ltd" for town in ("Ashby", "Denholm", "Corvane")], k=len(rows))),
    )
    return rows.drop("entity"), rows["entity"]


def test_the_parts_of_one_value_are_one_attribute(task_of):
    task = task_of(in_parts(table("people", 60)))
    found = [attribute.columns for attribute in infer_layout(task.references, task.settings).attributes]
    assert sorted(found) == [["Anschrift"], ["Jahr", "Monat", "Tag"], ["Telefon"], ["Vorname", "Nachname"]]


def test_two_files_that_write_one_attribute_differently_are_linked_and_found_to_be_clean():
    rows = table("people", 200, duplicates=0)
    result = run([rows.drop("entity"), in_parts(rows[50:150])])
    assert partition(result.table["entity"]) == [*range(200), *range(50, 150)]
    assert any("table1, table2: few duplicates or none" in notice for notice in result.notices)


def test_a_source_with_duplicates_is_found_to_have_them_unless_the_user_says_otherwise():
    rows = table("people", 200, duplicates=0.6)
    both = [rows.drop("entity"), rows.unique("entity", keep="first", maintain_order=True).drop("entity")]
    result = run(both)
    assert any("table1: may hold duplicates" in notice for notice in result.notices)
    assert pairwise_f1(result.table["entity"][: len(rows)], rows["entity"]) > 0.97
    assert run(both, no_duplicates_in="table1").table["entity"][: len(rows)].is_unique().all()


def test_roles_are_found_and_saved(orders, tmp_path):
    run(orders[0], save_config=tmp_path / "c.toml")
    saved = tomllib.loads((tmp_path / "c.toml").read_text())
    assert [saved["columns"][name] for name in ("name", "born", "address")] == ["person", "date", "address"]
    due = {
        "name": "identifies",
        "born": "identifies",
        "address": "shared",
        "amount": "describes",
        "status": "describes",
    }
    assert saved["roles"].items() >= due.items()


def test_identity_says_what_a_row_is_about(orders):
    rows, people = orders
    assert pairwise_f1(run(rows).table["entity"], people) > 0.97
    assert partition(run(rows, identity="shop").table["entity"]) == partition(rows["shop"])


@pytest.mark.parametrize("case", ["plain", "identity", "two files", "no headers", "aliases", "rules"])
def test_a_saved_config_gives_the_same_result(orders, case, tmp_path):
    rows = orders[0]
    tables, settings = {
        "plain": (rows, {}),
        "identity": (rows, {"identity": ["address", "phone"]}),
        "two files": ([rows[:120], in_parts(rows[80:])], {}),
        "no headers": (in_parts(rows).rename(lambda name: f"c{sum(map(ord, name))}"), {}),
        "aliases": (rows.with_columns(aka=pl.col("name").shift(7) + "; Mo Kestrel", full=pl.col("name")), {}),
        "rules": (rows, {"must_differ": "born", "block": "status"}),
    }[case]
    first = run(tables, save_config=tmp_path / "first.toml", **settings)
    again = run(tables, config=tmp_path / "first.toml", save_config=tmp_path / "again.toml")
    assert again.table.equals(first.table)
    assert (tmp_path / "again.toml").read_text() == (tmp_path / "first.toml").read_text()


def test_the_order_of_the_rows_changes_nothing(orders):
    rows = orders[0].with_row_index("id")
    first, second = (run(one).table.sort("id") for one in (rows, rows.sample(fraction=1, shuffle=True, seed=1)))
    assert first.equals(second)
