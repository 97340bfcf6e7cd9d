"""Documents' bodies stay in their files. This reads them back for stored references."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import polars as pl

from graphres.core.errors import InputError
from graphres.core.progress import say
from graphres.core.records import Records
from graphres.core.references import References
from graphres.inputs.parts import read_parts
from graphres.inputs.references import references_of
from graphres.inputs.tables import has_tables
from graphres.store.dataset import State
from graphres.store.reading import in_order


def with_bodies(records: Records, state: State) -> References:
    """The references, with each body that came from a table. Where a file is gone, the stored excerpt stands in."""
    references, documents = records.references, records.references.documents
    if documents is None:
        return references
    absent = pl.all_horizontal(pl.all().is_null())
    for path in reversed([*state.inputs, *state.later_inputs]):
        if documents.select(absent.any()).item() and Path(path).is_file():
            with suppress(InputError):  # the file is no longer what it was
                read = _read_again(path, state)
                if read.documents is not None:
                    found = in_order(read.documents.with_columns(id=read.keys), references.keys)
                    documents = documents.with_columns(
                        pl.when(absent).then(found[body]).otherwise(body).alias(body) for body in ("html", "text")
                    )
    gone = pl.Series([file is not None and not Path(file).exists() for file in documents["file"]], dtype=pl.Boolean)
    if "excerpt" in records.notes.columns:
        lost = documents.select((absent | gone) & (records.notes["excerpt"] != "")).to_series().fill_null(False)
        if lost.any():
            say(f"The files of {lost.sum():,} stored documents are gone, so their excerpts stand in for them.")
            documents = documents.with_columns(text=pl.when(lost).then(records.notes["excerpt"]).otherwise("text"))
    return replace(references, documents=documents)


def _read_again(path: str, state: State) -> References:
    # Format 1 took Windows-1252 without being told.
    settings = replace(state.settings, encoding=state.settings.encoding or "cp1252")
    if not has_tables(path):
        settings = replace(settings, table=(), sql=None)
    parts = read_parts([path], settings, joining=True)
    parts = [replace(part, name=state.later_sources.get(path) or part.name) for part in parts]
    return references_of(parts, settings, qualified=state.layout.qualified)[0]
