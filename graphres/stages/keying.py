"""Which source and which key each record of an `add` has, and so which stored reference it is, if any."""

import re
import shlex
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from graphres.core import progress
from graphres.core.arrays import Ints
from graphres.core.errors import InputError
from graphres.core.references import References
from graphres.core.settings import NO_ID
from graphres.inputs.headers import find, listed
from graphres.inputs.parts import InputPart
from graphres.inputs.references import references_of
from graphres.inputs.results import is_result, user_columns
from graphres.stages import arrivals, rekeying, rerunning, updates
from graphres.stages.editing import Editor
from graphres.store import reading, writing

#: The name of a file that holds a source's changes, and is no source of its own.
DELTA = r"(?i)(19|20)\d\d[-_. ]?[01]\d|\d\d[-_.]\d\d[-_.]\d\d|(?<![a-z])(delta|diff|changes|updates?|patch)(?![a-z])"
#: To see whether a file continues a source, so many of its records are looked up in so many sources.
SAMPLED_RECORDS, SAMPLED_SOURCES = 200, 20
#: The digits of a number that a spreadsheet keeps.
LONGEST_NUMBER = 15


class Twins(NamedTuple):
    """The stored references that have some of the given keys."""

    #: Among the given keys.
    positions: Ints
    nodes: Ints
    references: References


def from_export(editor: Editor, part: InputPart) -> InputPart:
    """A result of this dataset, perhaps corrected in a spreadsheet, names its references by their keys."""
    table, settings, layout = part.table, editor.state.settings, editor.state.layout
    if not is_result(table) or not _any_stored(editor, table["id"].drop_nulls().head(SAMPLED_RECORDS)):
        return part
    if settings.mentions is not None:
        raise InputError(f"{part.origin} is a result, with a row for each mention. `add` takes the papers themselves.")
    ids, fields = table["id"], user_columns(table, "traits" in layout.notes)
    if layout.qualified and settings.source is not None:
        if lacks(part, settings.source):
            fields = pl.DataFrame([*fields, ids.str.extract("^([^:]*):").alias(settings.source)])
        sources = fields[find(fields.columns, settings.source) or settings.source]
        ids = ids.str.strip_prefix(pl.lit(sources.fill_null("") + ":"))
    if settings.id not in (None, NO_ID) and not find(fields.columns, str(settings.id)):
        fields = pl.DataFrame([ids.alias(str(settings.id)), *fields])
    return replace(part, table=fields, ids=ids)


def in_its_source(editor: Editor, part: InputPart) -> InputPart:
    """The part, if its column or its name says which source it is, or it plainly is a new one."""
    state = editor.state
    if state.settings.source is None or find(part.table.columns, state.settings.source):
        return part
    if known := editor.source_called(part.name):
        return replace(part, name=known)
    new = read(editor, part)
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


def into_source(editor: Editor, parts: list[InputPart], into: str) -> tuple[Editor, list[InputPart]]:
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
    twins = [stored_twins(editor, read(editor, part).keys).references for part in parts]
    clash = any(len(old) and (old.sources is None or old.sources.ne_missing(known or into).any()) for old in twins)
    if clash or state.settings.source is None:
        editor = Editor(rerunning.make_room_for_source(editor.dataset, editor.own, qualified=clash), editor.own)
    return editor, parts


def without_leading_zeros(editor: Editor, new: References, stored: Ints) -> str | None:
    """A new key that is a stored one but for the zeros in front of its id."""
    ids = pl.DataFrame({"key": new.keys, "id": rekeying.bare_ids(new)})
    numbers = ids.filter(~pl.int_range(pl.len()).is_in(stored), pl.col("id").str.contains(r"^\d+$"))
    padded = {
        key.removesuffix(number) + number.zfill(width): key
        for key, number in numbers.head(SAMPLED_RECORDS).rows()
        for width in range(len(number) + 1, LONGEST_NUMBER + 1)
    }
    if not padded:
        return None
    twins = stored_twins(editor, pl.Series(sorted(padded))).references.keys
    return next((padded[key] for key in twins if key not in new.keys), None)


def read(editor: Editor, part: InputPart) -> References:
    """The part's references, under the dataset's names for the columns."""
    settings, layout = editor.state.settings, editor.state.layout
    if settings.block is not None and lacks(part, settings.block):
        part = replace(part, table=part.table.with_columns(pl.lit(None, pl.String).alias(settings.block)))
    new = references_of([part], settings, qualified=layout.qualified)[0]
    writing.check_ids(new.keys)
    return arrivals.in_dataset_columns(editor, new)


def lacks(part: InputPart, column: str | None) -> bool:
    return column is not None and find(part.table.columns, column) is None


def stored_twins(editor: Editor, keys: pl.Series) -> Twins:
    """The keys must be sorted."""
    found = editor.graph.nodes("references_find", ids=keys.to_list())
    nodes, old = reading.nodes_and_references(editor.dataset, found)
    return Twins(keys.is_in(old.keys.implode()).arg_true().to_numpy().astype(np.int32), nodes, old)


def _continues_a_source(editor: Editor, new: References) -> bool:
    """Whether a source has any of these ids for what may be the same entity."""
    if not new.qualified:
        return False
    sample = new.take(np.arange(min(len(new), SAMPLED_RECORDS)))
    for source in editor.sources[:SAMPLED_SOURCES]:
        at, _, old = stored_twins(editor, source + ":" + rekeying.bare_ids(sample))
        if not updates.other_entities(old.fields, sample.take(at).fields, len(at), editor.state).all():
            return True
    return False


def _any_stored(editor: Editor, keys: pl.Series) -> bool:
    return len(editor.graph.nodes("references_find", ids=keys.to_list())) > 0
