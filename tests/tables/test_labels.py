"""Labels can teach what the values do not show."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from made_up import people, truth

from graphres.core.references import Labels
from graphres.tables.matcher import Tables


def wrong(proposal, entity, among):
    found = proposal.clusters["pair_model"][among]
    return ((found[:, None] == found) != (entity[among, None] == entity[among])).sum()


@pytest.fixture(scope="module")
def by_branch():
    """The user means something that the values do not show: a person counts once for each branch."""
    rows = people(truth(1000)).with_columns(entity=truth(1000))
    branch = np.random.default_rng(0).integers(0, 2, len(rows))
    entity = (rows["entity"].to_numpy() * 2 + branch).astype(np.int32)
    return rows.with_columns(branch=pl.Series(np.array(["east", "west"])[branch])), entity


def test_labels_teach_what_counts_as_one_entity(task_of, by_branch):
    table, entity = by_branch
    known = entity // 2 % 2 == 0
    task = task_of(table)
    taught = Tables().propose(replace(task, labels=Labels(np.where(known, entity, -1).astype(np.int32))))
    assert wrong(taught, entity, ~known) < wrong(Tables().propose(task), entity, ~known) / 3

    applied = Tables().propose(replace(task, learned=taught.learned))
    assert wrong(applied, entity, ~known) < wrong(Tables().propose(task), entity, ~known) / 3


def test_a_few_dozen_labelled_pairs_shift_the_model(task_of, by_branch):
    table, entity = by_branch
    task = task_of(table)
    before = Tables().propose(task)
    asked = np.argsort(np.abs(before.scores["pair_model"] - 0.5))[:50]
    left, right = before.left[asked], before.right[asked]
    labels = Labels(task.labels.entities, left, right, entity[left] == entity[right])
    everyone = np.ones(len(entity), bool)
    assert wrong(Tables().propose(replace(task, labels=labels)), entity, everyone) < wrong(before, entity, everyone)
