"""Tables and folders as References."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from graphres.core.arrays import Ints
from graphres.core.errors import InputError
from graphres.core.references import References
from graphres.core.settings import NO_ID, Settings
from graphres.inputs import id_columns, keys
from graphres.inputs.checks import MANY_SOURCES, checked, named_columns
from graphres.inputs.headers import find
from graphres.inputs.jobs import body_columns, job_of
from graphres.inputs.parts import InputPart, columns_of, new_source_column, read_parts, with_source
from graphres.inputs.results import own_columns
from graphres.inputs.tables import Source
from graphres.inputs.values import stacked, trimmed

__all__ = ["blocks_of", "checked", "read_input", "read_references", "references_of"]


def read_references(
    sources: Source | Sequence[Source], settings: Settings, *, qualified: bool | None = None
) -> References:
    return read_input(sources, settings, qualified=qualified)[0]


def read_input(
    sources: Source | Sequence[Source], settings: Settings, *, qualified: bool | None = None
) -> tuple[References, Settings]:
    """The references, and the settings as they apply: checked, and with the block and source that the input implies.

    `qualified` is for references that join a dataset, and says whether its keys are SOURCE:ID. They may then lack
    columns and sources that the dataset's settings name.
    """
    sources = sources if isinstance(sources, list | tuple) else [sources]  # type: ignore[list-item]
    return references_of(read_parts(sources, settings, joining=qualified is not None), settings, qualified=qualified)


def references_of(
    parts: list[InputPart], settings: Settings, *, qualified: bool | None = None
) -> tuple[References, Settings]:
    """As `read_input`, for parts that are already read."""
    parts, settings = _fitted(parts, settings, qualified)
    if qualified is None:
        settings = id_columns.without_false_ids(parts, settings)
    parts, key_columns = id_columns.of_parts(parts, settings)
    table = stacked([part.table for part in parts])
    if qualified is None and not table.height:
        raise InputError(f"{_origin(parts)} has a header but no records.")
    origins = None if settings.source is None else trimmed(table[settings.source])
    ids = pl.concat([_ids(part, column) for part, column in zip(parts, key_columns, strict=True)]).rechunk()
    sorted_keys, rows, qualified = _keys(ids, origins, qualified, parts)

    documents, bodies = _documents(parts, table, rows, settings)
    id_column = find(filter(None, key_columns), "id")
    is_key = id_column is not None and not qualified and table[id_column].equals(ids)
    kept = [column for column in table if column.name not in bodies and not (is_key and column.name == id_column)]
    # Gathering from one chunk is ten times as fast as from the many that a file is read in.
    fields = pl.DataFrame([column.rechunk()[rows] for column in kept])
    no_evidence = {settings.block, settings.source, *settings.ignore, *own_columns(table)}
    no_evidence |= id_columns.only_keys(parts, key_columns)
    references = References(
        keys=sorted_keys.alias("id"),
        fields=fields,
        evidence=tuple(name for name in fields.columns if name not in no_evidence),
        rows=rows,
        blocks=None if settings.block is None else blocks_of(table[settings.block].rechunk())[rows],
        sources=None if origins is None else origins.rechunk()[rows],
        documents=None if documents is None else documents[rows],
        qualified=qualified,
    )
    if settings.mentions is not None:
        from graphres.inputs.mentions import expand

        references = expand(references, settings)
    # The job is kept, so that a few rows that join later are read as the many were.
    return references, replace(settings, job=job_of(references, settings))


def _origin(parts: list[InputPart]) -> str:
    return ", ".join(part.origin for part in parts)


def _fitted(parts: list[InputPart], settings: Settings, qualified: bool | None) -> tuple[list[InputPart], Settings]:
    """The parts with a source for each row where one is needed, and the settings spelled as their columns are."""
    if settings.block is None and any(part.files is not None for part in parts):
        settings = replace(settings, block="name")
    joining = qualified is not None
    source: str | None
    # Saved settings name the column that several files were given for their sources.
    implied = len(parts) > 1 and not joining and settings.source in (None, new_source_column(parts))
    if implied or (settings.source is None and qualified):
        source = new_source_column(parts)
    else:
        source = find(columns_of(parts), settings.source or "") or (settings.source if joining else None)
    if source:
        parts, settings = [with_source(part, source) for part in parts], replace(settings, source=source)
    if joining:
        needed = (settings.id, settings.block, settings.mentions)
        absent = {name for name in named_columns(settings) if name not in needed and not find(columns_of(parts), name)}
        blanks = [pl.lit(None, pl.String).alias(name) for name in sorted(absent)]
        parts = [replace(parts[0], table=parts[0].table.with_columns(blanks)), *parts[1:]]
    sources = None
    if source and not joining and any(getattr(settings, name) for name in MANY_SOURCES):
        sources = pl.concat([trimmed(part.table[source]) for part in parts]).drop_nulls().unique().sort().to_list()
    settings = checked(settings, columns_of(parts), sources, _origin(parts))
    for part in parts:
        if settings.block is not None and settings.block not in part.table.columns:
            raise InputError(f"{part.origin} lacks the block column {settings.block!r}, so nothing in it could match.")
    return parts, settings


def _ids(part: InputPart, column: str | None) -> pl.Series:
    if part.ids is not None:
        return keys.given_ids(part.ids, part.origin, "")
    if column is None:
        return keys.row_keys(part.table)
    advice = f" Name another column with --id, or pass --id {NO_ID} to know each record by its contents."
    return keys.given_ids(part.table[column], part.origin, advice)


def _keys(
    ids: pl.Series, sources: pl.Series | None, qualified: bool | None, parts: list[InputPart]
) -> tuple[pl.Series, Ints, bool]:
    """The keys in order, the row of each, and whether they had to be SOURCE:ID."""
    names = keys.qualify(sources, ids) if qualified and sources is not None else ids
    rows = keys.order(names)
    ordered = names[rows]
    if not (ordered[1:] == ordered[:-1]).any():
        return ordered, rows, bool(qualified)
    if qualified is None and sources is not None:
        return _keys(ids, sources, True, parts)
    first, second = keys.repeats(names) or (0, 0)
    advice = "" if sources is not None else " If sources share ids, name the column of sources with --source."
    raise InputError(
        f"The id {ids[first]!r} is repeated, in {_place(parts, first)} and {_place(parts, second)}. "
        f"Name another column with --id, or pass --id {NO_ID} to know each record by its contents.{advice}"
    )


def _place(parts: list[InputPart], row: int) -> str:
    for part in parts:
        if row < part.table.height:
            break
        row -= part.table.height
    return f"record {row + 1:,} of {part.origin}"


def blocks_of(column: pl.Series) -> pl.Series:
    """Values that look the same are one block, however their accents are encoded and their words are spaced."""
    return trimmed(column).str.replace_all(r"\s{2,}|[^\S ]", " ").str.normalize("NFC")


def _documents(
    parts: list[InputPart], table: pl.DataFrame, rows: Ints, settings: Settings
) -> tuple[pl.DataFrame | None, set[str]]:
    """The documents in input order, if there are any, and the columns that held their bodies."""
    taken = {*named_columns(settings), find(table.columns, "id")}
    bodies = body_columns(table, rows, [name for name in table.columns if name not in taken], settings)
    if not bodies and all(part.files is None for part in parts):
        return None, set()
    nothing = pl.repeat(None, table.height, dtype=pl.String, eager=True)
    files = pl.concat([nothing[: part.table.height] if part.files is None else part.files for part in parts])
    columns = {kind: table[bodies[kind]] if kind in bodies else nothing for kind in ("html", "text")}
    return pl.DataFrame({"file": files, **columns}), set(bodies.values())
