"""`add`: insert references, or update those that are stored. Nothing is overwritten or moved by a guess."""

import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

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
from graphres.inputs.headers import find, listed
from graphres.inputs.parts import InputPart, own_settings, read_parts
from graphres.inputs.references import references_of
from graphres.inputs.results import result_table
from graphres.inputs.sources import Source, path_of
from graphres.stages import arrivals, rekeying, storing, updates
from graphres.stages.changes import Changes
from graphres.stages.editing import Editor
from graphres.stages.given import Tables
from graphres.stages.loading import Systems, as_list, read_systems, split_systems
from graphres.store import dataset as datasets
from graphres.store import index, reading, writing

#: An `add` is one transaction, which the server holds in memory.
MOST = 100_000
#: The name of a file that holds a source's changes, and is no source of its own.
DELTA = r"(?i)(19|20)\d\d[-_. ]?[01]\d|\d\d[-_.]\d\d[-_.]\d\d|(?<![a-z])(delta|diff|changes|updates?|patch)(?![a-z])"
#: To see whether a file continues a source, so many of its records are looked up in so many sources.
SAMPLED_RECORDS, SAMPLED_SOURCES = 200, 20


@dataclass(frozen=True)
class _Arriving:
    references: References
    #: The nodes of those that are stored already, and the keys of those among them that bring other values.
    stored_nodes: Ints
    updated: pl.Series


class _Twins(NamedTuple):
    """The stored references that have some of the given keys."""

    #: Among the given keys.
    positions: Ints
    nodes: Ints
    references: References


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
        if into is None:
            parts = [_in_its_source(editor, part) for part in parts]
        else:
            editor, parts = _into(editor, parts, into.strip())
        arriving = _completed(editor, parts, confirmer(yes))
        editor, removed = _without_former_mentions(editor, arriving, confirmer(yes))
        later = {str(path.resolve()): into and parts[0].name for path in map(path_of, sources) if path is not None}
        members, changes = _insert(editor, arriving, tables, later)
        changes = replace(changes, removed=removed)
        result = result_table(arriving.references, members, "traits" in editor.state.layout.notes)
        return Resolution(written(result, output), editor.graph.dataset, changes, journal.notices, journal.seconds)


def _in_its_source(editor: Editor, part: InputPart) -> InputPart:
    """The part, if its column or its name says which source it is, or it plainly is a new one."""
    state = editor.state
    if state.settings.source is None or find(part.table.columns, state.settings.source):
        return part
    if known := editor.source_called(part.name):
        return replace(part, name=known)
    new = _read(editor, part)
    stored = len(editor.graph.nodes("references_find", ids=new.keys.to_list()))
    if stored == len(new):
        return part  # each keeps the source that it has
    words = set(re.findall(r"[^\W_]+", part.name.lower()))
    named_after = [source for source in editor.sources if set(re.findall(r"[^\W_]+", source.lower())) <= words]
    if stored or named_after or re.search(DELTA, part.name) or _continues_a_source(editor, new):
        raise InputError(
            f"Which source is {part.origin}? The dataset {editor.graph.dataset} has {listed(editor.sources)}. "
            f"Name one with --into SOURCE, or start a new one with --into {shlex.quote(part.name)}."
        )
    progress.say(f"{part.origin} starts the new source {part.name!r}. To add to a stored one, pass --into SOURCE.")
    return part


def _continues_a_source(editor: Editor, new: References) -> bool:
    """Whether a source has any of these ids for what may be the same entity."""
    if not new.qualified:
        return False
    sample = new.take(np.arange(min(len(new), SAMPLED_RECORDS)))
    for source in editor.sources[:SAMPLED_SOURCES]:
        at, _, old = _stored_twins(editor, source + ":" + rekeying.bare_ids(sample))
        if not updates.other_entities(old.fields, sample.take(at).fields, len(at), editor.state).all():
            return True
    return False


def _into(editor: Editor, parts: list[InputPart], into: str) -> tuple[Editor, list[InputPart]]:
    """The parts as one source, and the dataset with room for it: with sources, and keys SOURCE:ID if ids clash."""
    state, known = editor.state, editor.source_called(into)
    parts = [replace(part, name=known or into) for part in parts]
    for part in parts:
        column = find(part.table.columns, state.settings.source or "")
        if column and (others := set(part.table[column].cast(pl.String).str.strip_chars()) - {part.name}):
            said = listed(sorted(other or "" for other in others))
            raise InputError(f"The column {column!r} of {part.origin} says {said}, and --into says {into!r}.")
    if known is None:
        progress.say(f"{into!r} is a new source, beside {listed(editor.sources)}.")
    if state.layout.qualified or (known and state.settings.source is None):
        return editor, parts
    twins = [_stored_twins(editor, _read(editor, part).keys).references for part in parts]
    clash = any(len(old) and (old.sources is None or old.sources.ne_missing(known or into).any()) for old in twins)
    if clash or state.settings.source is None:
        editor = Editor(storing.make_room_for_source(editor.dataset, editor.own, qualified=clash), editor.own)
    return editor, parts


def _completed(editor: Editor, parts: list[InputPart], confirm: Callable[[str], None]) -> _Arriving:
    """The references with the stored values of the columns that their file lacks."""
    state, completed, stored_nodes, updated = editor.state, [], [], []
    for part in parts:
        new = _read(editor, part)
        at, nodes, old = _stored_twins(editor, new.keys)
        stored_nodes.append(nodes)
        strangers = np.flatnonzero(updates.other_entities(old.fields, new.take(at).fields, len(at), state))
        if len(strangers):
            confirm(_overwriting(editor, part, old.take(strangers), new.take(at[strangers])))
        if _lacks(part, state.settings.block) and len(at) < len(new):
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
        if _lacks(part, column.name):
            # What reading made of other columns, as of a list of authors, is newer. The file's name as source is not.
            made = fields.get(column.name)
            if made is None or not made.count():
                fields[column.name] = column.gather(place)
            elif column.name == settings.source:
                fields[column.name] = kept(column, made)
    new = replace(new, fields=pl.DataFrame(fields))
    if old.blocks is not None and _lacks(part, settings.block):
        new = replace(new, blocks=old.blocks)
    if old.sources is not None and new.sources is not None and _lacks(part, settings.source):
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


def _read(editor: Editor, part: InputPart) -> References:
    """The part's references, under the dataset's names for the columns."""
    settings, layout = editor.state.settings, editor.state.layout
    if settings.block is not None and _lacks(part, settings.block):
        part = replace(part, table=part.table.with_columns(pl.lit(None, pl.String).alias(settings.block)))
    new = references_of([part], settings, qualified=layout.qualified)[0]
    writing.check_ids(new.keys)
    return arrivals.in_dataset_columns(editor, new)


def _lacks(part: InputPart, column: str | None) -> bool:
    return column is not None and find(part.table.columns, column) is None


def _stored_twins(editor: Editor, keys: pl.Series) -> _Twins:
    """The keys must be sorted."""
    found = editor.graph.nodes("references_find", ids=keys.to_list())
    nodes, old = reading.nodes_and_references(editor.dataset, found)
    return _Twins(keys.is_in(old.keys.implode()).arg_true().to_numpy().astype(np.int32), nodes, old)


def _overwriting(editor: Editor, part: InputPart, old: References, new: References) -> str:
    columns = [name for name in updates.name_columns(editor.state) or old.evidence if name in new.fields][:3]
    before, after = (" ".join(str(side.fields[name][0] or "")[:60] for name in columns).strip() for side in (old, new))
    source = "SOURCE" if editor.source_called(part.name) else shlex.quote(part.name)
    return (
        f"{part.origin} has the ids of other entities in {counted(len(new), 'record')}, and would overwrite them: "
        f"{new.keys[0]} is {before!r}, and would become {after!r}. "
        f"If the file has ids of its own, add it as a new source with --into {source}."
    )
