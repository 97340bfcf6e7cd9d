"""Labels, saved models, and scoring a part of a dataset."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from made_up_tables.people import People
from made_up_tables.tables import made_up

from graphres.core import workers
from graphres.core.errors import InputError
from graphres.core.references import Labels
from graphres.stages.proposing import task_for
from graphres.tables.matcher import Tables


@pytest.fixture(scope="module")
def rows():
    return made_up(90_600, 1500, People, "some").rows.drop("source")


@pytest.fixture(scope="module")
def run(task_of, rows):
    task = task_of(rows)
    return task, Tables().propose(task)


def scores(proposal, positions=None):
    ends = (
        (proposal.left, proposal.right) if positions is None else (positions[proposal.left], positions[proposal.right])
    )
    return dict(zip(zip(*ends, strict=True), proposal.scores["pair_model"], strict=True))


def wrong(proposal, entity, among):
    found = proposal.clusters["pair_model"][among]
    return ((found[:, None] == found) != (entity[among, None] == entity[among])).sum()


@pytest.fixture(scope="module")
def by_branch(rows):
    """The user means something that the values do not show: a person counts once for each branch."""
    branch = np.random.default_rng(0).integers(0, 2, len(rows))
    entity = (rows["entity"].to_numpy() * 2 + branch).astype(np.int32)
    return rows.with_columns(branch=pl.Series(np.array(["east", "west"])[branch])), entity


@pytest.mark.parametrize("whole", [True, False])
def test_labels_teach_what_counts_as_one_entity(task_of, by_branch, whole):
    table, entity = by_branch
    known = entity // 2 % 2 == 0 if whole else np.arange(len(entity)) % 2 == 0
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


def test_a_saved_model_gives_the_same_scores(run):
    task, first = run
    assert scores(Tables().propose(replace(task, learned=first.learned))) == scores(first)


def test_a_saved_model_needs_its_columns(task_of, run):
    with pytest.raises(InputError, match="columns that the input lacks"):
        Tables().propose(replace(task_of("colour\nred\nblue"), learned=run[1].learned))


def test_the_number_of_cores_changes_nothing(run, monkeypatch):
    task, first = run
    monkeypatch.setattr(workers, "CORES", 1 if workers.CORES > 1 else 3)
    assert scores(Tables().propose(task)) == scores(first)


def test_a_neighbourhood_found_by_keys_is_scored_as_in_the_whole(run):
    task, whole = run
    fitted = {"learned": whole.learned, "statistics": whole.statistics}
    holders, keys = Tables().search_keys(replace(task, **fitted))
    new = np.arange(0, len(task.references), 50)
    asked = Tables().search_keys(replace(task_for(task.references.take(new), task.settings), **fitted))[1]
    assert set(asked) == set(keys[np.isin(holders, new)])

    near = np.unique(holders[np.isin(keys, asked)])
    part = scores(Tables().propose(replace(task_for(task.references.take(near), task.settings), **fitted)), near)
    gaps = [abs(part.get(pair, 0) - score) for pair, score in scores(whole).items() if np.isin(pair, new).any()]
    assert len(near) < len(task.references) / 2
    assert len(gaps) > 20
    assert np.mean(gaps) < 0.02


def test_any_pair_can_be_asked_for_and_explained(task_of):
    task = task_of(
        "name|born|town\nMarta Quill|1980-03-04|Ashby\nMarta Quill|1991-11-25|\nOwen Pryce|1975-11-30|Denholm"
    )
    assert (0, 2) in scores(Tables().propose(replace(task, left=np.array([2]), right=np.array([0]))))
    clues = {clue.field: clue for clue in Tables().explain(replace(task, left=np.array([0]), right=np.array([1])))}
    assert [clues[name].verdict for name in ("name", "born", "town")] == ["equal", "different", "missing"]
    assert clues["name"].weight > 0 > clues["born"].weight
    assert (clues["town"].left, clues["town"].weight) == ("Ashby", None)
