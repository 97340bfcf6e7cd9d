"""How each kind is recognised, and which spellings it takes for one value."""

import polars as pl
import pytest

from graphres.tables.columns import kind_of
from graphres.tables.headers import Hint, hints_of
from graphres.tables.kinds import text
from graphres.tables.layout import Part
from graphres.tables.records import normal_form

BY_VALUES = {
    "person": ["Martha Vauquelin", "Peter J. Laptev", "O'Dwyer, Helen"],
    "given": ["Martha", "Peter", "Niamh"],
    "name": ["Vauquelin", "Лаптев", "Upper Denholm"],
    "firm": ["Brightwater Pumps Ltd", "Falkenrath GmbH", "Tessaly & Sons"],
    "address": ["12 Larch Street", "Am Mühlbach 7a", "401 N. Quay Rd, Suite 3"],
    "postcode": ["ZR9 4QT", "EH12 5AB", "k1a 0b1"],
    "date": ["1984-03-09", "9 March 1984", "03/21/84", "1. Okt. 2001", "19840309"],
    "phone": ["+44 20 7946 0011", "(555) 201-3344", "555.873.1200"],
    "email": ["a.b@example.com", "cd@example.org"],
    "url": ["https://www.example.com/a", "example.org"],
    "code": ["KX-2210B", "ZR9/4QT", "77-AA-104"],
    "number": ["$1,299.00", "12,5 €", "3 kg", "4:07"],
    "year": ["1987", "(2004).", "2011"],
    "coordinate": ["51.50722, -0.12751", "POINT(2.35220 48.85660)"],
    "list": ["red; green; blue", "oak; ash", "elm"],
    "text": ["a study of how moss grows on the north side of 12 walls", "notes on the tides of a small and quiet bay"],
    "prose": ["the tide came in over the flats and went out again " * 4, "moss grows on the north of old walls " * 5],
    "category": ["open", "closed"] * 10,
    "ignore": ["5f0c2d1e-8a3b-4c7d-9e1f-0a2b3c4d5e6f", "0a2b3c4d-5e6f-4c7d-9e1f-5f0c2d1e8a3b"],
}


def kind(values, header=None):
    return kind_of(text.folded(pl.Series(values)), hints_of([header])[0] if header else Hint())


def forms(kind, values):
    """The words of each value in any order, and its numbers."""
    words, numbers = normal_form(pl.Series(values), Part("column", kind))
    if numbers:
        return list(zip(*numbers, strict=True))
    return [tuple(sorted(value.replace("+", " + ").replace("*", " * ").split())) for value in words]


@pytest.mark.parametrize("expected", BY_VALUES)
def test_kinds_come_from_values(expected):
    assert kind(BY_VALUES[expected]) == expected


@pytest.mark.parametrize(
    ("header", "values", "expected"),
    [
        ("Nachname", ["Quill", "Pryce"], "surname"),
        ("prénom", ["Maëlle", "Loïc"], "given"),
        ("dateOfBirth", ["30762", "29114"], "date"),
        ("PLZ", ["01067", "80331"], "postcode"),
        ("teléfono", ["612345678", "698765432"], "phone"),
        ("姓名", ["王小明", "李华"], "person"),
        ("phone", ["a.b@example.com", "cd@example.org"], "email"),
        ("first_name", ["1984-03-09", "1991-11-25"], "date"),
        ("last_name", ["Brightwater Pumps Ltd", "Falkenrath GmbH"], "firm"),
    ],
)
def test_headers_are_hints_that_values_overrule(header, values, expected):
    assert kind(values, header) == expected


@pytest.mark.parametrize(
    ("kind", "same", "other"),
    [
        ("date", ["1984-03-21", "21/03/1984", "03/21/1984", "21 March 1984", "Mar 21st, 1984", "21. März 1984",
                  "19840321", "21 de marzo de 1984", "30762"], "1984-03-12"),
        ("date", ["1984-03-21T22:15:00", "21/03/1984 10:15 pm"], "1984-03-21T10:15:00"),
        ("year", ["1980", "1980.0", "(1980)"], "1981"),
        ("number", ["$1,299.50", "1.299,50 €", "1299.5"], "1,299"),
        ("number", ["1.5 L", "1500 ml", "150cl"], "15 L"),
        ("text", ["Cola 1.5 L", "cola 1500ml", "COLA 1,5l"], "Cola 15 L"),
        ("text", ["Harbour Fund II", "Harbour Fund 2", "harbour fund two"], "Harbour Fund III"),
        ("phone", ["+44 20 7946 0011", "020 7946 0011", "(020) 7946-0011 ext. 5"], "020 7946 0012"),
        ("code", ["KX-2210/B", "kx 2210b"], "KX-2210/C"),
        ("code", ["10.1000/xy.12", "https://doi.org/10.1000/XY.12"], "10.1000/xy.13"),
        ("code", ["978-0-306-40615-7", "0-306-40615-2", "306406152"], "978-0-306-40616-4"),
        ("postcode", ["02134", "2134", "02134-1001", "021341001", "2134.0"], "02135"),
        ("email", ["Ada@Example.com", "mailto:ada@example.com"], "ida@example.com"),
        ("url", ["https://www.example.com/", "example.com"], "example.org"),
        ("person", ["Zoë O'Neill", "ZOE ONEILL", "O'Neill, Zoe", "Dr. Zoe O'Neill"], "Zoe O'Neill Jr"),
        ("person", ["Karl Voss Jr.", "Voss, Karl, Junior"], "Karl Voss Sr."),
        ("firm", ["Moorcroft Ltd.", "MOORCROFT LIMITED"], "Moorcroft LLC"),
        ("address", ["12 North Quay Street", "12 N. Quay St."], "12 South Quay Street"),
        ("address", ["Flat 3, 12 Quay Road", "12 Quay Rd, Apt. 3", "12 Quay Road #3"], "12 Quay Road, Flat 4"),
        ("address", ["Mühlenstraße 7", "Muhlenstr. 7", "7 Muhlen Strasse"], "Mühlenstraße 7a"),
        ("coordinate", ["51.50722, -0.12751", "POINT(-0.12751 51.50722)"], "51.50722, 0.12751"),
        ("name", ["张伟", "张 伟"], "章伟"),
    ],
)  # fmt: skip
def test_spellings_of_one_value_become_one(kind, same, other):
    *found, apart = forms(kind, [*same, other])
    assert found == [found[0]] * len(same)
    assert apart != found[0]


def test_placeholders_are_blank_but_names_like_them_are_not():
    values = pl.Series(["N/A", " - ", "unknown", "000-000-0000", "NULL", "Na", "Nan Li", "0"])
    assert text.folded(values).is_null().to_list() == [True] * 5 + [False] * 3
