"""`add`: insert references, or update those that are stored. Nothing is overwritten or moved by a guess."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from graphres.commands.common import Consent, Resolution, confirmer, written
from graphres.commands.remove import delete
from graphres.core import progress
from graphres.core.arrays import Ints, no_rows
from graphres.core.errors import InputError
from graphres.core.progress import counted
from graphres.core.references import References
from graphres.inputs import writers
from graphres.inputs.parts import InputPart, own_settings, read_parts
from graphres.inputs.results import result_table
from graphres.inputs.sources import Source, path_of
from graphres.stages import arrivals, keying, updates
from graphres.stages.changes import Changes
from graphres.stages.editing import Editor
from graphres.stages.given import Tables
from graphres.stages.loading import Systems, as_list, read_systems, split_systems
from graphres.store import dataset as datasets
from graphres.store import index

#: An `add` is one transaction, which the server holds in memory.
MOST = 100_000


@dataclass(frozen=True)
class _Arriving:
    references: References
    #: The nodes of those that are stored already, and the keys of those among them that bring other values.
    stored_nodes: Ints
    updated: pl.Series


@datasets.one_command()
def add(
    references: Source | Sequence[Source],
    *,
    into: str | None = None,
    systems: Systems = (),
    table: str | Sequence[str] | None = None,
    sql: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    output: writers.Output | None = None,
    output_table: str | None = None,
    dataset: str | None = None,
    uri: str | None = None,
    yes: Consent = False,
    quiet: bool = False,
) -> Resolution:
    """Insert references, or update those whose id is stored, with the stored model. The table has only them.

    `into` names their source, which may be new. An update keeps the values of the columns that it lacks, and one that
    is plainly another entity needs `yes`.
    """
    output = writers.destination(output, output_table)
    sources, (files, own) = as_list(references), split_systems(systems)
    if into is not None and not into.strip():
        raise InputError("--into needs the name of a source.")
    with progress.journal(quiet) as journal, datasets.existing(dataset, uri) as stored:
        writers.check_outputs(output, inputs=[*sources, *files.values(), *stored.state.inputs])
        encoding = encoding or own_settings(into or "", stored.state.settings).encoding
        settings = stored.state.settings.for_other_files(table, sql=sql, encoding=encoding, header=header)
        parts, tables = read_parts(sources, settings, joining=True), read_systems(files, settings.id, settings.encoding)
        if (size := sum(len(part.table) for part in parts)) > MOST:
            raise InputError(f"`add` takes up to {MOST:,} references, not {size:,}. Split them, or use `resolve`.")
        editor = Editor.for_scoring(stored, own)
        arrivals.check_systems_of(editor, tables)
        if into is None or editor.source_called(into.strip()):
            parts = [keying.from_export(editor, part) for part in parts]
        if into is None:
            parts = [keying.in_its_source(editor, part) for part in parts]
        else:
            editor, parts = keying.into_source(editor, parts, into.strip())
        arriving = _completed(editor, parts, confirmer(yes))
        editor, removed = _without_former_mentions(editor, arriving, confirmer(yes))
        later = {str(path.resolve()): into and parts[0].name for path in map(path_of, sources) if path is not None}
        members, changes = _insert(editor, arriving, tables, later)
        changes = replace(changes, removed=removed)
        result = result_table(arriving.references, members, "traits" in editor.state.layout.notes)
        return Resolution(written(result, output), editor.graph.dataset, changes, journal.notices, journal.seconds)


def _completed(editor: Editor, parts: list[InputPart], confirm: Callable[[str], None]) -> _Arriving:
    """The references with the stored values of the columns that their file lacks."""
    state, completed, stored_nodes, updated = editor.state, [], [], []
    for part in parts:
        new = keying.read(editor, part)
        at, nodes, old = keying.stored_twins(editor, new.keys)
        stored_nodes.append(nodes)
        strangers = np.flatnonzero(updates.other_entities(old.fields, new.take(at).fields, len(at), state))
        if len(strangers):
            confirm(_overwriting(editor, part, old.take(strangers), new.take(at[strangers])))
        if shortened := keying.without_leading_zeros(editor, new, at):
            confirm(
                f"{part.origin} has the new id {shortened!r}, and the dataset has that id with zeros in front, which "
                "a spreadsheet drops. Such records would be added as new ones, and update nothing."
            )
        if keying.lacks(part, state.settings.block) and len(at) < len(new):
            block = state.settings.block
            raise InputError(f"{part.origin} lacks the block column {block!r}, so no new record in it could match.")
        completed.append(_with_stored_values(editor, part, new, at, old))
        updated.append(old.keys.filter(updates.differ(old.fields, completed[-1].take(at).fields, len(at))))
    new = References.stacked(completed)
    if len(repeated := new.keys.filter(new.keys.is_duplicated())):
        raise InputError(f"The id {repeated[0]!r} is in two of the files. Add them one after the other.")
    return _Arriving(new, np.concatenate(stored_nodes), pl.concat(updated))


def _with_stored_values(editor: Editor, part: InputPart, new: References, at: Ints, old: References) -> References:
    if not len(at):
        return arrivals.conformed(new, editor.state.layout)[0]
    settings = editor.state.settings
    place = pl.repeat(None, len(new), dtype=pl.Int64, eager=True).scatter(at, np.arange(len(at)))
    is_stored = place.is_not_null()

    def kept(stored: pl.Series, given: pl.Series) -> pl.Series:
        return stored.gather(place).zip_with(is_stored, given)

    fields = {column.name: column for column in new.fields}
    for column in old.fields:
        if keying.lacks(part, column.name):
            # What reading made of other columns, as of a list of authors, is newer. The file's name as source is not.
            made = fields.get(column.name)
            if made is None or not made.count():
                fields[column.name] = column.gather(place)
            elif column.name == settings.source:
                fields[column.name] = kept(column, made)
    new = replace(new, fields=pl.DataFrame(fields))
    if old.blocks is not None and keying.lacks(part, settings.block):
        new = replace(new, blocks=old.blocks)
    if old.sources is not None and new.sources is not None and keying.lacks(part, settings.source):
        new = replace(new, sources=kept(old.sources, new.sources))
    if new.documents is None and len(at) == len(new):
        new = replace(new, documents=old.documents)
    return arrivals.conformed(new, editor.state.layout)[0]


def _without_former_mentions(editor: Editor, arriving: _Arriving, confirm: Callable[[str], None]) -> tuple[Editor, int]:
    """Remove the mentions that updated papers no longer have, and count them."""
    new = arriving.references
    if new.siblings is None or not len(arriving.stored_nodes):
        return editor, 0
    stored = editor.graph.one("references_of_papers", papers=new.siblings.unique().to_list())["ids"]
    if former := sorted(set(stored) - set(new.keys)):
        delete(editor, former, confirm)
        editor = Editor(datasets.current(editor.graph), editor.own)
    return editor, len(former)


def _insert(
    editor: Editor, arriving: _Arriving, files: Tables, sources: dict[str, str | None]
) -> tuple[pl.DataFrame, Changes]:
    """Write the references and decide their region again. `sources` has each file's path, and its `into`."""
    state, layout, new, updated = editor.state, editor.state.layout, arriving.references, arriving.updated
    layout = layout.widened(pl.DataFrame([column for column in new.fields if column.name not in layout.fields]))
    region = arrivals.region_of(editor, new, files, arriving.stored_nodes)
    # A reference that comes again as it is stored is still the input's.
    edited = region.records.added | region.records.references.keys.is_in(updated.implode()).to_numpy()
    records = replace(region.records, added=edited)
    if new.documents is not None and (new.documents["html"].count() or new.documents["text"].count()):
        later = [path for path in state.later_inputs if path not in sources] + list(sources)
        state = replace(state, later_inputs=later, later_sources=state.later_sources | sources)
    with editor.graph.transaction() as graph:
        state = replace(state, layout=layout, next_row=state.next_row + len(new))
        nodes = editor.rewrite(graph, state, records, np.r_[region.stored.nodes, -1][region.places], no_rows())
        segments = [*editor.segments, editor.search.index(graph, new, nodes[region.new])]
        segments = index.compacted(graph.generation, segments, no_rows())
        state = replace(state, segments=segments, index_version=editor.search.version)
        members, changes = editor.settle(graph, "add", state, region.stored, records, nodes, len(updated))
    index.keep_only(editor.graph.generation, state.segments)
    return members.filter(region.new), changes


def _overwriting(editor: Editor, part: InputPart, old: References, new: References) -> str:
    columns = [name for name in updates.name_columns(editor.state) or old.evidence if name in new.fields][:3]
    before, after = (" ".join(str(side.fields[name][0] or "")[:60] for name in columns).strip() for side in (old, new))
    source = "SOURCE" if editor.source_called(part.name) else shlex.quote(part.name)
    return (
        f"{part.origin} has the ids of other entities in {counted(len(new), 'record')}, and would overwrite them: "
        f"{new.keys[0]} is {before!r}, and would become {after!r}. "
        f"If the file has ids of its own, add it as a new source with --into {source}."
    )
