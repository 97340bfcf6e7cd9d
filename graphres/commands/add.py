"""`add`: insert or update references."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from graphres.commands.common import Resolution, check_outputs, written
from graphres.core import progress
from graphres.core.arrays import no_rows
from graphres.core.errors import InputError
from graphres.core.references import References
from graphres.inputs.references import read_references
from graphres.inputs.results import result_table
from graphres.inputs.tables import Source
from graphres.stages import arrivals
from graphres.stages.changes import Changes
from graphres.stages.editing import Editor
from graphres.stages.given import Tables
from graphres.stages.loading import Place, Systems, as_list, paths_of, read_systems, split_systems
from graphres.store import dataset as datasets
from graphres.store import index

#: An `add` is one transaction, which the server holds in memory.
MOST = 100_000


def add(
    references: Source | Sequence[Source],
    *,
    systems: Systems = (),
    output: Place | None = None,
    dataset: str | None = None,
    uri: str | None = None,
    quiet: bool = False,
) -> Resolution:
    """Insert references, or update those whose id is stored, with the stored model. The table has only them."""
    sources, (files, own) = as_list(references), split_systems(systems)
    with progress.journal(quiet) as journal, datasets.existing(dataset, uri) as stored:
        state = stored.state
        check_outputs(output, inputs=[*sources, *files.values(), *state.inputs])
        new = read_references(sources, state.settings, qualified=state.layout.qualified)
        editor = Editor.for_scoring(stored, own)
        new, members, changes = _insert(editor, new, read_systems(files, state.settings.id), paths_of(sources))
        table = result_table(new, members, "traits" in editor.state.layout.notes)
        return Resolution(written(table, output), editor.graph.dataset, changes, journal.notices, journal.seconds)


def _insert(
    editor: Editor, new: References, files: Tables, paths: list[str]
) -> tuple[References, pl.DataFrame, Changes]:
    """Insert or update references. Returns them with their members."""
    if len(new) > MOST:
        raise InputError(f"`add` takes up to {MOST:,} references, not {len(new):,}. Split them, or use `resolve`.")
    new, layout = arrivals.conformed(new, editor.state.layout)
    region = arrivals.region_of(editor, new, files, editor.graph.nodes("references_find", ids=new.keys.to_list()))
    records = region.records
    with editor.graph.transaction() as graph:
        later = [path for path in editor.state.later_inputs if path not in paths] + paths * (new.documents is not None)
        state = replace(editor.state, layout=layout, next_row=editor.state.next_row + len(new), later_inputs=later)
        nodes = editor.rewrite(graph, state, records, np.r_[region.stored.nodes, -1][region.places], no_rows())
        segments = [*editor.segments, editor.search.index(graph, new, nodes[region.new])]
        state = replace(state, segments=index.compacted(graph.generation, segments, no_rows()))
        members, changes = editor.settle(graph, "add", state, region.stored, records, nodes)
    index.keep_only(editor.graph.generation, state.segments)
    return new, members.filter(region.new), changes
