"""`same`, `different` and `undo`: a person says that two references are the same or different, from then on."""

import getpass
from datetime import UTC, datetime
from typing import Any

import polars as pl

from graphres.core.errors import InputError
from graphres.stages.changes import Changes
from graphres.stages.editing import Editor
from graphres.store import dataset as datasets
from graphres.store import reading
from graphres.store.queries import Graph


def same(
    a: str,
    b: str,
    *,
    by: str | None = None,
    note: str | None = None,
    dataset: str | None = None,
    uri: str | None = None,
) -> Changes:
    """Decide that two references are one entity, now and in every later run."""
    with datasets.existing(dataset, uri) as stored:
        return decide(Editor(stored), str(a), str(b), True, by, note)


def different(
    a: str,
    b: str,
    *,
    by: str | None = None,
    note: str | None = None,
    dataset: str | None = None,
    uri: str | None = None,
) -> Changes:
    """Decide that two references are never one entity."""
    with datasets.existing(dataset, uri) as stored:
        return decide(Editor(stored), str(a), str(b), False, by, note)


def undo(a: str, b: str, *, dataset: str | None = None, uri: str | None = None) -> Changes:
    """Take back the decision on two references."""
    with datasets.existing(dataset, uri) as stored:
        return take_back(Editor(stored), str(a), str(b))


def decide(editor: Editor, a: str, b: str, same: bool, by: str | None = None, note: str | None = None) -> Changes:
    if a == b:
        raise InputError(f"A decision is about two references, and both are {a!r}.")
    left, right = sorted((a, b))
    stored = editor.around(editor.find([a, b]))
    command, now = "same" if same else "different", datetime.now(UTC).isoformat()
    decision = {"left": left, "right": right, "same": same, "by": by or getpass.getuser(), "at": now, "note": note}
    with editor.graph.transaction() as graph:
        earlier = _decision(graph, left, right)
        if earlier is not None and earlier["same"] == same:
            decision = earlier if by is None and note is None else decision | {"note": note or earlier["note"]}
            graph.rows("decision_delete", left=left, right=right)
        graph.rows("decisions_create", decisions=[decision])
        try:
            return editor.settle(graph, command, editor.state, stored, stored.records, stored.nodes)[1]
        except InputError as contradiction:
            advice = "Take one back with `graphres undo A B` first."
            raise InputError(
                f"`{command} {a} {b}` contradicts what is known. With it, {contradiction}\n{advice}"
            ) from None


def take_back(editor: Editor, a: str, b: str) -> Changes:
    left, right = sorted((a, b))
    stored = editor.around(editor.find([a, b]))
    with editor.graph.transaction() as graph:
        if _decision(graph, left, right) is None:
            raise InputError(f"There is no decision on {a} and {b}. `graphres explain` shows those that bear on them.")
        graph.rows("decision_delete", left=left, right=right)
        return editor.settle(graph, "undo", editor.state, stored, stored.records, stored.nodes)[1]


def _decision(graph: Graph, a: str, b: str) -> dict[str, Any] | None:
    ends = pl.col("left").is_in([a, b]), pl.col("right").is_in([a, b])
    return next(reading.decisions(graph).filter(*ends).iter_rows(named=True), None)
