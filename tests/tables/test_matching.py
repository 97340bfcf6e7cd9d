"""Whole tables."""

import numpy as np
import polars as pl
import pytest
from made_up import people, truth

from graphres.core.errors import InputError
from graphres.tables.matcher import Tables

SMALL = {
    "customers": """entity|name|email|phone|address|born
        0|Robert Miller|rob.miller@example.com|(555) 201-3344|12 Oak Street, Springfield|1980-03-04
        0|Bob Miller|rob.miller@example.com|555.201.3344|12 Oak St, Springfield|03/04/1980
        2|Susan Miller|susan.m@example.com|(555) 201-3344|12 Oak Street, Springfield|1982-07-19
        3|José García|jgarcia@example.org|+1 555 873 1200|400 Pine Avenue, Dayton|1975-11-30
        3|Garcia, Jose|N/A|5558731200|400 Pine Ave, Dayton|30 Nov 1975
        5|Wei Zhang|wei@example.net|000-000-0000|8 Hill Road, Austin|1990-01-15
        6|Anna Kowalski|anna.k@example.org|000-000-0000|77 Lake Drive, Reno|1968-05-02
        6|A. Kowalski|anna.k@example.org||9 Elm Court, Boise|1968-05-02
        8|Tom Baker|tbaker@example.net|(555) 640-9981|3 Mill Lane, Salem|2001-09-09
        9|Priya Nair|priya@example.net|(555) 112-7654|51 Park Place, Tulsa|1994-12-21""",
    "one column": """entity|company
        0|Falkenrath Corporation
        0|FALKENRATH Corp.
        2|Moorcroft Ltd
        2|Moorcroft Limited
        4|Brightwater Pumps Inc
        5|Tessaly Holdings
        6|Quillon Industries""",
    "swapped and foreign": """entity|first|last
        0|Marta|Quill
        0|Quill|Marta
        2|Olga|Lapteva
        2|Ольга|Лаптева
        4|Karl|Müller
        4|Karl|Mueller
        6|Owen|Pryce""",
    "two equal": "entity|name\n0|Marta Quill\n0|Marta Quill",
    "two unequal": "entity|name\n0|Marta Quill\n1|Owen Pryce",
    "one row": "entity|name\n0|Marta Quill",
    "blank": "entity|name\n0|N/A\n1|N/A\n2|",
}


def pairs(labels):
    sizes = np.unique(labels, return_counts=True, axis=0)[1]
    return (sizes * (sizes - 1)).sum()


def f1(found, true):
    return 2 * pairs(np.c_[found, true]) / (pairs(found) + pairs(true))


@pytest.mark.parametrize("name", SMALL)
def test_small_tables(task_of, name):
    task = task_of(SMALL[name])
    assert (
        Tables().propose(task).clusters["pair_model"].tolist() == task.references.fields["entity"].cast(int).to_list()
    )


def test_nothing_is_found_where_there_is_nothing(task_of):
    assert pl.Series(Tables().propose(task_of(people(np.arange(600)))).clusters["pair_model"]).is_unique().all()


def test_a_huge_entity_comes_out_whole_from_few_candidates(task_of):
    rows = people(np.arange(500)).with_columns(entity=np.arange(500))
    rows = pl.concat([rows, rows[[0] * 3000]])
    proposal = Tables().propose(task_of(rows))
    assert f1(proposal.clusters["pair_model"], rows["entity"]) > 0.999
    assert len(proposal.left) < 15 * len(rows)


def test_the_few_faults_of_a_wide_row_do_not_add_up_to_a_conflict(task_of):
    entities = truth(600)
    parts = [people(entities, seed).drop("id").select(pl.all().name.suffix(str(seed))) for seed in range(7)]
    assert f1(Tables().propose(task_of(pl.concat(parts, how="horizontal"))).clusters["pair_model"], entities) == 1


def test_candidates_keep_to_the_rules(task_of):
    rows = people(truth(1200))
    rows = rows.with_columns(
        source=(pl.int_range(pl.len()) % 3).cast(str),
        zone=(pl.int_range(pl.len()) % 2).cast(str),
        tier=(pl.int_range(pl.len()) % 5 // 4).cast(str),
    )
    proposal = Tables().propose(task_of(rows, source="source", one_to_one=True, block="zone", must_differ=("tier",)))
    left, right = rows[proposal.left], rows[proposal.right]
    assert len(left) > 100
    assert (
        (left["source"] != right["source"]) & (left["zone"] == right["zone"]) & (left["tier"] == right["tier"])
    ).all()


def test_rivals_in_a_source_without_duplicates_compete(task_of):
    table = """source|name
        a|Brightwater garden pump 300
        a|Brightwater garden pump 300 deluxe
        a|Quillon desk lamp
        b|Brightwater garden pump 300
        b|Quillon desk lamp"""
    proposal = Tables().propose(task_of(table, source="source", one_to_one=True))
    score = dict(zip(zip(proposal.left, proposal.right, strict=True), proposal.scores["pair_model"], strict=True))
    assert score[0, 3] > 0.9
    assert score.get((1, 3), 0) < 0.2


def test_base_systems_can_be_chosen(task_of):
    proposal = Tables().propose(task_of(SMALL["customers"], base_systems=("tfidf",)))
    assert (set(proposal.clusters), set(proposal.scores), proposal.calibrated) == (
        {"tfidf"},
        {"tfidf"},
        (),
    )
    with pytest.raises(InputError, match="no base system 'splink'"):
        Tables().propose(task_of(SMALL["customers"], base_systems=("splink",)))


def test_captions_are_names(task_of):
    task = task_of("pages|given|family|born\npp. 1-9|Marta|Quill|1980-03-04\n|Owen|Pryce|1975-11-30")
    assert Tables().propose(task).notes["caption"].to_list() == ["Marta Quill", "Owen Pryce"]
    task = task_of("given|middle|family|phone\nMarta|NA|Quill|NA\nOwen|Rhys|Pryce|555-201-3344")
    assert Tables().propose(task).notes["caption"].to_list() == ["Marta Quill", "Owen Rhys Pryce"]
