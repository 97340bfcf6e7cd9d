"""Entities that are related but not the same: the people of a household, or the firms of a group. It takes no lock."""

from dataclasses import replace

import numpy as np
import polars as pl

from graphres.commands.common import written
from graphres.commands.match import read_scored
from graphres.core import progress
from graphres.core.arrays import Ints, numbered, pair_codes
from graphres.core.errors import InputError
from graphres.core.protocol import Relating, Relation, Task
from graphres.core.references import References
from graphres.inputs import writers
from graphres.stages.editing import Editor
from graphres.stages.proposing import task_for
from graphres.store import reading

#: Two entities are judged by at most this many pairs of their references.
PAIRS = 6
#: The relatives of one entity are searched for by at most this many of its references.
SEARCHED = 30
COLUMNS = ("entity", "name", "related_entity", "related_name", "shared", "differing", "left", "right", "relation")


def export_related(
    output: writers.Output | None = None, *, dataset: str | None = None, uri: str | None = None
) -> pl.DataFrame:
    """A row for each two related entities: what they share, what they differ in, and two references that show it."""

    def find(editor: Editor) -> pl.DataFrame:
        writers.check_outputs(output, inputs=[*editor.state.inputs, *editor.state.later_inputs])
        with progress.stage("Finding related entities"):
            references, members = _load(editor, editor.graph.nodes("references_all"))
            if (asked := _asked(editor, references)) is None:
                raise InputError("--related needs a dataset whose columns the table matcher has compared.")
            system, task = asked
            return _relations(system, task, members, *system.possible_relatives(task)).drop("relation")

    return written(read_scored(dataset, uri, find), output)


def relatives_of(editor: Editor, entity: str) -> pl.DataFrame:
    """As `export_related`, for one entity, which is on the left, and with each `relation` as a sentence."""
    own = editor.graph.nodes("references_of_entity", id=entity)
    if not len(own) or editor.is_outdated or not any(isinstance(one, Relating) for one in editor.search.systems):
        return pl.DataFrame(schema=dict.fromkeys(COLUMNS, pl.String))
    own = np.sort(own)[:SEARCHED]
    near = editor.search.neighbours(editor.graph, editor.segments, reading.references(editor.dataset, own))
    references, members = _load(editor, np.unique(np.r_[own, near, editor.graph.nodes("references_beside", nodes=own)]))
    inside = (members["entity"] == entity).to_numpy()
    left, right = (ends.ravel() for ends in np.meshgrid(np.flatnonzero(inside)[:SEARCHED], np.flatnonzero(~inside)))
    asked = _asked(editor, references)
    assert asked is not None
    return _relations(*asked, members, left, right, entity)


def _load(editor: Editor, nodes: Ints) -> tuple[References, pl.DataFrame]:
    nodes, references = reading.nodes_and_references(editor.dataset, nodes)
    return references, reading.entities(editor.graph, nodes, named=True)


def _asked(editor: Editor, references: References) -> tuple[Relating, Task] | None:
    for system in editor.search.systems:
        if isinstance(system, Relating):
            learned, statistics = editor.model.learned[system.name], editor.statistics[system.name]
            return system, replace(task_for(references, editor.state.settings), learned=learned, statistics=statistics)
    return None


def _relations(
    system: Relating, task: Task, members: pl.DataFrame, left: Ints, right: Ints, first: str | None = None
) -> pl.DataFrame:
    """Of two entities' pairs, the one that shares most speaks for them, and of those the one with fewest differences.

    Each row has the entity `first` on its left, or else the one with the lower id.
    """
    entities, keys = numbered(members["entity"]), task.references.keys
    if first is None:
        left, right = np.where(entities[left] < entities[right], [left, right], [right, left])
    pairs = pl.DataFrame({"left": left, "right": right, "both": pair_codes(entities[left], entities[right])})
    pairs = pairs.filter(entities[left] != entities[right]).sort("left", "right")
    if first is None:
        pairs = pairs.filter(pl.int_range(pl.len()).over("both") < PAIRS)
    found = system.relations(replace(task, left=pairs["left"].to_numpy(), right=pairs["right"].to_numpy()))
    best: dict[int, tuple[int, int, Relation]] = {}
    related = [(pair, relation) for pair, relation in zip(pairs.iter_rows(), found, strict=True) if relation]
    for (a, b, both), relation in sorted(related, key=lambda row: (-len(row[1].shared), len(row[1].differing))):
        best.setdefault(both, (a, b, relation))
    named = members.select("entity", "name").rows()
    rows = [
        (*named[a], *named[b], ", ".join(one.shared), ", ".join(one.differing), keys[a], keys[b], str(one))
        for a, b, one in best.values()
    ]
    table = pl.DataFrame(rows, dict.fromkeys(COLUMNS, pl.String), orient="row")
    return table.sort("name", "entity", "related_name", "related_entity")
