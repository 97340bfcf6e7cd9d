"""Stored datasets as wholes: `datasets`, `import_state` and `drop`."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from graphres.commands import archive
from graphres.commands.common import Consent, Place, confirmer
from graphres.store import dataset as store
from graphres.store import reading
from graphres.store.queries import opened


def datasets(*, uri: str | None = None) -> pl.DataFrame:
    """`name`, `references`, `entities` and `updated` of each stored dataset."""
    with opened(uri) as server:
        rows = [
            (found["graphres"], found["references"], found["entities"], found["updated"])
            for found in store.listing(server)
        ]
    return pl.DataFrame(
        rows, {"name": pl.String, "references": pl.Int64, "entities": pl.Int64, "updated": pl.String}, orient="row"
    )


def import_state(path: Place, *, dataset: str | None = None, uri: str | None = None, yes: Consent = False) -> str:
    """Load what `export_state` saved, and return the dataset's name."""
    saved = archive.read(Path(path))
    name = store.checked_name(dataset or saved.name)
    with opened(uri) as server, store.locked(graph := replace(server, dataset=name)):
        if old := store.stored(graph):
            confirmer(yes)(f"This would replace {_contents(old)}.")
        archive.restore(graph, saved)
    return name


def drop(name: str, *, uri: str | None = None, yes: Consent = False) -> None:
    """Delete a dataset, with its decisions and entity ids. Nothing else in the database is touched."""
    with opened(uri) as server:
        graph = replace(server, dataset=name)
        if not graph.rows("generations_stale"):  # which an interrupted drop leaves, for this one to finish
            store.named(server, name)
        with store.locked(graph):
            if old := store.stored(graph):
                confirmer(yes)(f"This would delete {_contents(old)}.")
            graph.rows("dataset_delete")
            store.sweep(graph)


def _contents(dataset: store.Dataset) -> str:
    decisions = len(reading.decisions(dataset.graph))
    return (
        f"the dataset {dataset.graph.dataset}, with {dataset.state.references:,} references and {decisions:,} decisions"
    )
