"""`remove`: delete references."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from graphres.commands.common import Consent, as_list, confirmer
from graphres.core import progress
from graphres.stages.carrying_over import counted_links
from graphres.stages.changes import Changes
from graphres.stages.editing import Editor
from graphres.stages.rekeying import fingerprints
from graphres.store import dataset as datasets
from graphres.store import index, reading, writing


def remove(
    ids: str | Sequence[str],
    *,
    dataset: str | None = None,
    uri: str | None = None,
    yes: Consent = False,
    quiet: bool = False,
) -> Changes:
    """Delete references, with their candidates. Decisions on them go too, if `yes` agrees."""
    with progress.journal(quiet), datasets.existing(dataset, uri) as stored:
        return delete(Editor.for_scoring(stored), [str(key) for key in as_list(ids)], confirmer(yes))


def delete(editor: Editor, keys: Sequence[str], confirm: Callable[[str], None]) -> Changes:
    removed = editor.find(keys)
    if links := len(writing.attachments(editor.graph, removed)):
        confirm(f"This would also discard {counted_links(links)} on these references.")
    before = editor.region(removed)
    kept = np.flatnonzero(~np.isin(before.nodes, removed))
    records, gone = before.records.take(kept), reading.references(editor.dataset, removed)
    records = editor.proposed(records, np.ones(len(kept), bool), (records.outputs.left, records.outputs.right))
    state = replace(
        editor.state,
        labelled_pairs=[pair for pair in editor.state.labelled_pairs if not {pair[0], pair[1]} & set(keys)],
        segments=index.compacted(editor.graph.generation, editor.segments, removed),
        index_version=editor.search.version,
        removed=sorted({*editor.state.removed, *fingerprints(gone, editor.state.inputs).ravel().tolist()}),
    )
    with editor.graph.transaction() as graph:
        nodes = editor.rewrite(graph, state, records, before.nodes[kept], removed)
        changes = editor.settle(graph, "remove", state, before, records, nodes)[1]
    index.keep_only(editor.graph.generation, state.segments)
    return changes
