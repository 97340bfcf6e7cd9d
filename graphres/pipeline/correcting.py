"""Decisions: a person says that two references are the same or different, and that holds from then on."""

import getpass
from datetime import UTC, datetime

from graphres.errors import InputError
from graphres.graph import reading
from graphres.graph.queries import Graph
from graphres.pipeline.changes import Changes
from graphres.pipeline.editing import Editor


def decide(editor: Editor, a: str, b: str, same: bool, by: str | None = None, note: str | None = None) -> Changes:
    if a == b:
        raise InputError(f"A decision is about two references, and both are {a!r}.")
    left, right = sorted((a, b))
    stored = editor.around(editor.find([a, b]))
    command, now = "same" if same else "different", datetime.now(UTC).isoformat()
    decision = {"left": left, "right": right, "same": same, "by": by or getpass.getuser(), "at": now, "note": note}
    with editor.graph.transaction() as graph:
        if _verdict(graph, left, right) == same:
            graph.rows("decision_delete", left=left, right=right)
        graph.rows("decisions_create", decisions=[decision])
        try:
            return editor.settle(graph, command, editor.state, stored, stored.records, stored.nodes)[1]
        except InputError as contradiction:
            advice = "Take one back with `graphres undo A B` first."
            raise InputError(
                f"`{command} {a} {b}` contradicts what is known. With it, {contradiction}\n{advice}"
            ) from None


def undo(editor: Editor, a: str, b: str) -> Changes:
    left, right = sorted((a, b))
    stored = editor.around(editor.find([a, b]))
    with editor.graph.transaction() as graph:
        if _verdict(graph, left, right) is None:
            raise InputError(f"There is no decision on {a} and {b}. `graphres explain` shows those that bear on them.")
        graph.rows("decision_delete", left=left, right=right)
        return editor.settle(graph, "undo", editor.state, stored, stored.records, stored.nodes)[1]


def _verdict(graph: Graph, left: str, right: str) -> bool | None:
    return reading.decisions(graph).filter(left=left, right=right)["same"].first()  # type: ignore[return-value]
