"""Labels, saved models, and scoring a part of a dataset."""

from dataclasses import replace

import numpy as np
import pytest
from made_up import people, truth

from graphres.core import workers
from graphres.core.errors import InputError
from graphres.stages.proposing import task_for
from graphres.tables.matcher import Tables


@pytest.fixture(scope="module")
def rows():
    return people(truth(1500)).with_columns(entity=truth(1500))


@pytest.fixture(scope="module")
def run(task_of, rows):
    task = task_of(rows)
    return task, Tables().propose(task)


def scores(proposal, positions=None):
    ends = (
        (proposal.left, proposal.right) if positions is None else (positions[proposal.left], positions[proposal.right])
    )
    return dict(zip(zip(*ends, strict=True), proposal.scores["pair_model"], strict=True))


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
    assert [clues[name].verdict for name in ("surname", "born", "town")] == ["equal", "a contrast", "missing"]
    assert clues["surname"].weight > 0 > clues["born"].weight
    assert (clues["town"].left, clues["town"].weight) == ("Ashby", None)
