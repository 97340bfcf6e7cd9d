"""Hard rules and blocks compare values as their kind does, and take no placeholder for a value."""

import polars as pl
import pytest

import graphres
from graphres.core.settings import Settings
from graphres.inputs.references import read_references
from graphres.stages.rules import prepared, rule_values


def classes(header, values, rule="must_differ", **others):
    """A letter for each value: the same for equal ones, and a dot for none."""
    table = pl.DataFrame({"id": [f"r{at:02}" for at in range(len(values))], header: values, **others})
    settings = Settings(**{rule: (header,)})
    references, settings = prepared(read_references([table], settings), settings)
    forms = rule_values(references, header, settings, identifying=rule == "must_match").to_list()
    alone = rule_values(references.take([0]), header, settings, identifying=rule == "must_match").to_list()
    assert alone == forms[:1]
    letters = {form: chr(ord("a") + at) for at, form in enumerate(dict.fromkeys(filter(None, forms)))}
    return "".join(letters.get(form, ".") for form in forms)


@pytest.mark.parametrize(
    ("header", "values", "expected"),
    [
        ("born", ["1980", "1980.0", "NA", "1981", "unknown"], "aa.b."),
        ("born", ["03/04/1980", "1980-03-04", "4 March 1980", "1980-04-03", "12/25/80", "1980-12-25"], "aaabcc"),
        ("born", ["03/04/1980", "1980-04-03", "25/12/1980", "1980-03-04"], "aabc"),
        ("vat", ["GB 123 4567 01", "gb123456701", "GB123456702", "applied for"], "aab."),
        ("phone", ["+1 212 555 0134", "212-555-0134", "312-555-0134", "+44 (0)20 7946 0011", "020 7946 0011"], "aabcc"),
        ("email", ["Ann.A@example.com", "ann.a@example.com ", "anna@example.com", "none"], "aab."),
        ("weight", ["1.5 kg", "1500 g", "15 kg", "1,5kg", "0"], "aabac"),
        ("flat", ["12a", "12 A", "12b", "12"], "abcd"),
        ("account", ["12345678901234567890", "12345678901234567891", "7"], "abc"),
        ("blood", ["A+", "a+", "A-", "AB-", "A"], "aabcd"),
        ("firm", ["Moorcroft Ltd.", "MOORCROFT LIMITED", "Moorcroft LLC"], "aab"),
        ("town", ["Köln", "KOLN ", "St. Ives", "st ives", "北京", "背景"], "aabbcd"),
        ("status", ["pending", "Pending", "done", "n/a"], "aab."),
        ("region", ["NA", "EU", "APAC", "NA", "NO", "NR"], "abcade"),
        ("sex", ["NA", "F", "M"], ".ab"),
        ("tags", [["a", "B"], ["b", "A"], ["a"], []], "aab."),
    ],
)  # fmt: skip
def test_values_are_compared_as_their_kind_does(header, values, expected):
    assert classes(header, values) == expected


def test_what_stands_for_a_missing_identifier_matches_nothing():
    values = [
        "123-45-6780",
        "123456780",
        "pending",
        "Not issued",
        "111-11-1111",
        "123456789",
        "XXX-XX-XXXX",
        "-1",
        "NA",
    ]
    assert classes("tax_id", values, "must_match") == "aa......."


def test_na_is_blank_where_another_column_has_it_too():
    assert classes("region", ["NA", "EU", "APAC"], age=["31", "NA", "40"]) == ".ab"


def test_blocks_are_compared_by_kind_and_the_rows_without_one_are_counted():
    table = pl.DataFrame({"id": list("abcde"), "region": ["North", " north", "South", "n/a", None]})
    system = table.select("id", cluster=pl.lit("1"))
    result = graphres.resolve(table, block="region", systems=[system], base_systems=[], in_memory=True)
    assert result.table["entity"].is_duplicated().to_list() == [True, True, False, False, False]
    assert "2 of 5 references have no region" in result.notices[0]
