import random

import polars as pl
import pytest
from made_up_tables.people import People
from made_up_tables.tables import made_up

from graphres.core.errors import InputError
from graphres.tables import spelling
from graphres.tables.kinds import kind_of
from graphres.tables.layout import infer_layout
from graphres.tables.matcher import Tables
from graphres.tables.records import read_records

KINDS = {
    "name": ["Inès Vauquelin", "Пётр Лаптев", "O'Dwyer, Niamh"],
    "firm": ["Brightwater Pumps Ltd", "Falkenrath GmbH", "Tessaly & Sons"],
    "address": ["12 Larch Street", "Am Mühlbach 7a", "401 N. Quay Rd, Suite 3"],
    "date": ["1984-03-09", "9 March 1984", "03/21/84", "1. Okt. 2001", "19840309"],
    "phone": ["+44 20 7946 0011", "(555) 201-3344", "555.873.1200"],
    "email": ["a.b@example.com", "cd@example.org"],
    "code": ["KX-2210B", "ZR9 4QT", "77-AA-104"],
    "number": ["$1,299.00", "12,5 €", "3 kg", "4:07"],
    "year": ["1987", "(2004).", "2011"],
    "coordinate": ["51.50722, -0.12751", "POINT(2.35220 48.85660)"],
    "list": ["red; green; blue", "oak; ash", "elm"],
    "text": ["a study of how moss grows on the north side of 12 walls", "notes on the tides of a small and quiet bay"],
    "category": ["open", "closed"] * 10,
    "ignore": ["5f0c2d1e-8a3b-4c7d-9e1f-0a2b3c4d5e6f", "0a2b3c4d-5e6f-4c7d-9e1f-5f0c2d1e8a3b"],
}


@pytest.mark.parametrize("kind", KINDS)
def test_kinds_come_from_values(kind):
    assert kind_of(spelling.folded(pl.Series(KINDS[kind])), False) == kind


@pytest.mark.parametrize(
    ("kind", "spellings"),
    [
        ("date", ["1984-03-21", "21/03/1984", "03/21/1984", "21 March 1984", "Mar 21st, 1984",
                  "21. März 1984", "19840321", "1984-03-21T10:15:00", "21 de marzo de 1984"]),
        ("phone", ["+44 20 7946 0011", "020 7946 0011", "(020) 7946-0011 ext. 5"]),
        ("code", ["KX-2210/B", "kx 2210b"]),
        ("name", ["Zoë O'Neill", "ZOE ONEILL"]),
        ("address", ["12 North Quay Street", "12 N. Quay St."]),
    ],
)  # fmt: skip
def test_spellings_of_one_value_become_one(kind, spellings):
    words = spelling.normal_form(spelling.folded(pl.Series(spellings)), kind)
    assert len({tuple(value.split()) for value in words}) == 1


def test_numbers_in_either_convention():
    values = pl.Series(["$1,299.50", "1.299,50 €", "1299.5", "21:39", "-0,5", "twelve"])
    assert spelling.numbers(spelling.folded(values)).to_list() == [1299.5, 1299.5, 1299.5, 1299, -0.5, None]


def test_placeholders_are_blank_but_names_like_them_are_not():
    values = pl.Series(["N/A", " - ", "unknown", "000-000-0000", "NULL", "Na", "Nan Li", "0"])
    assert spelling.folded(values).is_null().to_list() == [True] * 5 + [False] * 3


def test_a_dummy_phone_is_no_evidence(task_of):
    rng = random.Random(0)
    phones = [
        "555-123-4567" if row % 3 == 0 else f"555-{rng.randint(200, 999)}-{rng.randint(1000, 9999)}"
        for row in range(300)
    ]
    task = task_of(pl.DataFrame({"name": [f"{rng.random():.8f}x" for _ in phones], "phone": phones}))
    records = read_records(task.references, infer_layout(task.references, {}))
    assert b"551234567" not in records.text.tobytes()
    assert phones[1].replace("-", "")[1:].encode() in records.text.tobytes()


def test_row_numbers_and_names_of_sources_are_ignored(task_of):
    rows = {"row": [f"C{at:04}" for at in range(40)], "name": [f"item {at}" for at in range(40)]}
    task = task_of(pl.DataFrame(rows | {"source": ["a", "b"] * 20, "shop": ["north", "south"] * 20}), source="source")
    kinds = infer_layout(task.references, {}).kinds
    assert (kinds["row"], kinds["shop"]) == ("ignore", "ignore")
    assert kinds["name"] != "ignore"


def test_a_time_of_entry_is_ignored_unless_the_user_gives_its_kind(task_of):
    rows, rng = made_up(90_001, 600, People, "some").rows.drop("source"), random.Random(0)
    rows = rows.with_columns(
        entered=pl.Series(
            [f"{rng.randint(1990, 2020)}-0{rng.randint(1, 9)}-{rng.randint(10, 28)}" for _ in range(len(rows))]
        )
    )
    assert Tables().propose(task_of(rows)).kinds["entered"] == "ignore"
    assert Tables().propose(task_of(rows, columns={"entered": "date"})).kinds["entered"] == "date"


def test_columns_of_two_sources_are_aligned_by_their_values(task_of):
    task = task_of(
        """source|name|town|tel|wer|wo|ruf
        a|Marta Quill|Ashby|555-201-3344|||
        a|Owen Pryce|Denholm|555-873-1200|||
        a|Ida Strand|Ashby|555-640-9981|||
        b||||Pryce, Owen|Denholm|(555) 873 1200
        b||||Quill, Marta|Ashby|(555) 201 3344
        b||||Voss, Karl|Denholm|(555) 112 7654""",
        source="source",
    )
    fields = infer_layout(task.references, {}).fields
    assert {frozenset(field.columns) for field in fields} == set(
        map(frozenset, [("name", "wer"), ("town", "wo"), ("tel", "ruf")])
    )
    assert Tables().propose(task).clusters["pair_model"].tolist() == [0, 1, 2, 1, 0, 5]


def test_all_mistakes_in_the_kinds_are_named_at_once(task_of):
    with pytest.raises(InputError, match="'colour', given for 'name'.*'size', given for 'town'"):
        Tables().propose(task_of("name|town\nAda|Ashby", columns={"name": "colour", "town": "size"}))
