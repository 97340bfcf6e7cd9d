"""Which columns are read, which are one attribute, and what role each has."""

import random

import polars as pl
import pytest
from made_up import people, truth

from graphres.core.errors import InputError
from graphres.tables.matcher import Tables
from graphres.tables.records import read_records
from graphres.tables.roles import infer_layout


def test_a_dummy_phone_is_no_evidence(task_of):
    rng = random.Random(0)
    phones = [
        "555-123-4567" if row % 3 == 0 else f"555-{rng.randint(200, 999)}-{rng.randint(1000, 9999)}"
        for row in range(300)
    ]
    task = task_of(pl.DataFrame({"name": [f"{rng.random():.8f}x" for _ in phones], "phone": phones}))
    records = read_records(task.references, infer_layout(task.references, task.settings))
    assert b"551234567" not in records.text.tobytes()
    assert phones[1].replace("-", "")[1:].encode() in records.text.tobytes()


def test_row_numbers_and_names_of_sources_are_ignored(task_of):
    rows = {"row": [f"C{at:04}" for at in range(40)], "name": [f"item {at}" for at in range(40)]}
    task = task_of(pl.DataFrame(rows | {"source": ["a", "b"] * 20, "shop": ["north", "south"] * 20}), source="source")
    kinds = infer_layout(task.references, task.settings).kinds
    assert (kinds["row"], kinds["shop"]) == ("ignore", "ignore")
    assert kinds["name"] != "ignore"


def test_a_time_of_entry_describes_the_row_unless_the_user_says_otherwise(task_of):
    rows, rng = people(truth(600)), random.Random(0)
    rows = rows.with_columns(
        entered=pl.Series(
            [f"{rng.randint(1990, 2020)}-0{rng.randint(1, 9)}-{rng.randint(10, 28)}" for _ in range(len(rows))]
        )
    )
    assert Tables().propose(task_of(rows)).roles["entered"] == "describes"
    assert Tables().propose(task_of(rows, roles={"entered": "shared"})).roles["entered"] == "shared"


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
    fields = infer_layout(task.references, task.settings).attributes
    assert {frozenset(field.columns) for field in fields} == set(
        map(frozenset, [("name", "wer"), ("town", "wo"), ("tel", "ruf")])
    )
    assert Tables().propose(task).clusters["pair_model"].tolist() == [0, 1, 2, 1, 0, 5]


def test_all_mistakes_in_the_kinds_are_named_at_once(task_of):
    with pytest.raises(InputError, match="'colour', given for 'name'.*'size', given for 'town'"):
        Tables().propose(task_of("name|town\nAda|Ashby", columns={"name": "colour", "town": "size"}))
