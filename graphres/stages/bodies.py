"""Documents' bodies stay in their files. This reads them back for stored references."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from graphres.core.progress import say
from graphres.core.records import Records
from graphres.core.references import References
from graphres.inputs.references import read_references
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
            read = read_references(path, state.settings, qualified=state.layout.qualified)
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
