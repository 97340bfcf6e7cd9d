"""New references among the stored ones that they touch, for `add` and `match`."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from graphres.core.arrays import Bools, Ints, text_hashes
from graphres.core.constraints import Constraints
from graphres.core.errors import InputError
from graphres.core.progress import say, stage
from graphres.core.protocol import Conforming, Task
from graphres.core.records import Records
from graphres.core.references import Labels, References
from graphres.core.system_outputs import SystemOutputs
from graphres.inputs.headers import find, listed
from graphres.stages import given_later
from graphres.stages.editing import Editor
from graphres.stages.given import Tables
from graphres.stages.naming import fresh_names
from graphres.stages.proposing import check_systems
from graphres.stages.rules import hard_rules, total, with_blocks
from graphres.store import neighbours, reading
from graphres.store.layout import Layout
from graphres.store.reading import Stored


@dataclass(frozen=True)
class Region:
    """New references and the stored region that they touch, as one set of records."""

    stored: Stored
    records: Records
    #: For each record: whether it is new, and its place in `stored`, or -1.
    new: Bools
    places: Ints


def check_systems_of(editor: Editor, files: Tables) -> None:
    found = [*files, *(system.name for system in editor.search.systems)]
    check_systems(found, [*editor.model.given, *editor.state.owners], f"The dataset {editor.graph.dataset}")


def region_of(editor: Editor, new: References, files: Tables, updated: Ints) -> Region:
    check_systems_of(editor, files)
    with stage("Finding neighbours") as finding:
        files, named = given_later.about(files, new, editor.graph, editor.state.layout.systems)
        touched = np.r_[updated, named, _touched(editor, new)]
        stored = editor.region(touched)
        finding.summary = f"{len(stored.nodes):,} stored references"
    region = _merged(editor, stored, new)
    old = region.records.outputs
    outputs = given_later.overlaid(old, files, region.records.references, region.new, editor.run)
    records = editor.proposed(replace(region.records, outputs=outputs), ~region.new, (old.left, old.right))
    return replace(region, records=records)


def among_neighbours(editor: Editor, new: References) -> tuple[References, Bools, dict[str, neighbours.Entity]]:
    """The new references with the stored ones that share a key, which of them are new, and the others' entities."""
    stored, entities = neighbours.read(editor.dataset, editor.search.holders(editor.graph, editor.segments, new))
    both = References.stacked([replace(part, rows=np.arange(len(part))) for part in (stored, new)])
    return both, both.rows >= len(stored), entities


def _touched(editor: Editor, new: References) -> Ints:
    """The stored references that a system or a rule pairs with a new one. Most that share a key are no such."""
    near = editor.search.neighbours(editor.graph, editor.segments, new)
    if editor.search.whole_blocks or not len(near):
        return near
    region = _merged(editor, reading.load(editor.dataset, near), new)
    outputs = editor.proposed(region.records, ~region.new).outputs
    rules = total(hard_rules(region.records.references, editor.state.settings))
    left, right = np.r_[outputs.left, rules.left], np.r_[outputs.right, rules.right]
    paired = np.r_[left[region.new[right]], right[region.new[left]]]
    return region.stored.nodes[region.places[paired[~region.new[paired]]]]


def _merged(editor: Editor, stored: Stored, new: References) -> Region:
    """A new reference takes the place of a stored one with its key, and keeps that one's row and label."""
    old = stored.records
    keys = pl.concat([old.references.keys, new.keys]).unique().sort()
    at_old, at_new = (keys.search_sorted(part.keys).to_numpy().astype(np.int32) for part in (old.references, new))
    places, source = np.full(len(keys), -1), np.empty(len(keys), np.int64)
    places[at_old] = source[at_old] = np.arange(len(at_old))
    source[at_new] = len(at_old) + np.arange(len(new))
    is_new = source >= len(at_old)

    def both(name: str) -> pl.Series | pl.DataFrame | None:
        first, second = getattr(old.references, name), getattr(new, name)
        if first is None or (name == "fields" and not second.width):
            return first
        if isinstance(first, pl.DataFrame):
            return pl.concat([first, second], how="diagonal")[source]
        return pl.concat([first, second])[source]

    parts = {name: both(name) for name in ("fields", "blocks", "sources", "siblings", "documents")}
    rows = np.r_[old.references.rows, editor.state.next_row + new.rows][np.where(places < 0, source, places)]
    references = replace(old.references, keys=keys, rows=rows, **parts)  # type: ignore[arg-type]
    notes = pl.concat([old.notes, pl.DataFrame({"caption": new.keys})], how="diagonal")[source]
    pairs = old.labels
    labels = Labels(np.r_[pairs.entities, -1][places], at_old[pairs.left], at_old[pairs.right], pairs.same)
    outputs = _spread(old.outputs, at_old, is_new, fresh_names(text_hashes(keys), np.arange(len(keys)), editor.run))
    records = Records(references, notes, labels, np.r_[old.added, True][places], outputs)
    return Region(stored, records, is_new, places)


def _spread(outputs: SystemOutputs, positions: Ints, is_new: Bools, alone: Ints) -> SystemOutputs:
    """The stored outputs at their new positions. A new reference is alone in every system, with no candidate."""
    clusters = np.empty((len(is_new), len(outputs.systems)), np.int64)
    clusters[positions] = outputs.clusters
    clusters[is_new] = alone[is_new, None]
    left, right = positions[outputs.left], positions[outputs.right]
    kept = ~(is_new[left] | is_new[right])
    return replace(outputs, clusters=clusters, left=left[kept], right=right[kept], scores=outputs.scores[kept])


def in_dataset_columns(editor: Editor, new: References) -> References:
    """The references under the dataset's names for the columns, with their blocks as it compares them, and with
    what columns of their own hold of its attributes.
    """
    fields = respelled(new.fields, editor.state.layout)
    evidence = dict.fromkeys(find(fields.columns, name) or name for name in new.evidence)
    new = with_blocks(replace(new, fields=fields, evidence=tuple(evidence)), editor.state.settings)
    if set(new.evidence) <= set(editor.state.layout.evidence):
        return new
    for system in editor.search.systems:
        if isinstance(system, Conforming):
            learned, statistics = editor.model.learned[system.name], editor.statistics[system.name]
            task = Task(new, editor.state.settings, Labels.none(len(new)), Constraints(), learned, statistics)
            fields = system.in_dataset_columns(task)
            new = replace(new, fields=fields, evidence=tuple(name for name in new.evidence if name in fields.columns))
    return new


def conformed(new: References, layout: Layout) -> tuple[References, Layout]:
    """The new references in the dataset's columns, and a layout that also has those that they bring."""
    fields = respelled(new.fields, layout)
    if (layout.evidence and not set(layout.evidence) & set(fields.columns) and new.documents is None) or any(
        getattr(new, part) is None for part in layout.parts
    ):
        needed = [*layout.fields, *["html or text"] * ("documents" in layout.parts)]
        raise InputError(
            f"The new references have the columns {listed(fields.columns)}. The dataset has {listed(needed)}."
        )
    if unknown := [name for name in fields.columns if name not in layout.fields]:
        say(f"The dataset was not resolved with {listed(unknown)}: carried along, but no evidence.")
    layout = layout.widened(fields.select(unknown)) if unknown else layout
    columns = []
    for name, held in layout.fields.items():
        column = fields[name] if name in fields else pl.Series(name, dtype=pl.String).clear(len(new))
        if (held in layout.lists) != (column.dtype == pl.List):
            column = column.list.join("; ") if column.dtype == pl.List else column.str.split("; ")
        columns.append(column)
    return replace(new, fields=pl.DataFrame(columns), evidence=tuple(layout.evidence)), layout


def respelled(fields: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    """The fields under the dataset's spelling of their names."""
    names = {name: find(layout.fields, name) or name for name in fields.columns}
    if all(name == spelled for name, spelled in names.items()):
        return fields
    return fields.select(
        pl.coalesce(pl.nth(at) for at, spelled in enumerate(names.values()) if spelled == name).alias(name)
        for name in dict.fromkeys(names.values())
    )
