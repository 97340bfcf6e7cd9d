"""Which column of each input holds its ids, if any does."""

from dataclasses import replace

import polars as pl

from graphres.core.errors import InputError
from graphres.core.progress import say
from graphres.core.settings import NO_ID, Settings
from graphres.inputs.headers import find, listed, unused
from graphres.inputs.parts import InputPart, columns_of, own_settings
from graphres.inputs.values import trimmed

#: Several terms or a phrase, where an id is one word or two.
WORDY = r";\s|\p{L}\s+\p{L}+\s+\p{L}"
SAMPLE = 1000


def without_false_ids(parts: list[InputPart], settings: Settings) -> Settings:
    """The settings, saying so where a column `id` that nobody named is plainly no key."""
    false = [part for part in parts if _named(part, settings) is None and _has_false_id(part.table)]
    for part in false:
        say(f"{part.origin}: the column {find(part.table.columns, 'id')!r} holds no ids, so it is read as any other.")
    if false and len(false) == len(parts):
        return replace(settings, id=NO_ID)
    own = {part.name: replace(own_settings(part.name, settings), id=NO_ID) for part in false}
    return replace(settings, sources=own | {name: how for name, how in settings.sources.items() if name not in own})


def of_parts(parts: list[InputPart], settings: Settings) -> tuple[list[InputPart], list[str | None]]:
    """Each part's id column. Where `id` is a key in one part and not in another, the other's is renamed."""
    columns = [_id_column(part, settings) for part in parts]
    shared = find(filter(None, columns), "id")
    if shared is None:
        return parts, columns
    renamed = {shared: unused(shared, columns_of(parts))}
    return [
        part if column == shared else replace(part, table=part.table.rename(renamed, strict=False))
        for part, column in zip(parts, columns, strict=True)
    ], columns


def only_keys(parts: list[InputPart], columns: list[str | None]) -> set[str]:
    """The id columns that are no evidence. One source's id is evidence where another source refers to it."""
    referring = {name for part, key in zip(parts, columns, strict=True) for name in part.table.columns if name != key}
    return set(filter(None, columns)) - referring


def _named(part: InputPart, settings: Settings) -> str | None:
    return own_settings(part.name, settings).id or settings.id


def _id_column(part: InputPart, settings: Settings) -> str | None:
    named = _named(part, settings)
    if named == NO_ID:
        return None
    column = find(part.table.columns, named or "id", "id")
    if named is not None and column is None:
        raise InputError(f"{part.origin} has no id column {named!r}. It has {listed(part.table.columns)}.")
    return column


def _has_false_id(table: pl.DataFrame) -> bool:
    """Whether `id` is mostly empty, or holds lists of terms, or holds phrases that could not be keys anyway."""
    name = find(table.columns, "id")
    if name is None or not table.height:
        return False
    if 2 * table[name].null_count() > table.height:
        return True
    sample = trimmed(table[name].gather_every(max(1, table.height // SAMPLE)))
    if 2 * sample.str.contains(WORDY).sum() <= sample.count():
        return False
    return (
        2 * sample.str.contains("; ").sum() > sample.count()
        or trimmed(table[name]).drop_nulls().n_unique() < table.height
    )
