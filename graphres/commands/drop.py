"""`drop`: delete a dataset."""

from dataclasses import replace

from graphres.commands.common import Consent, confirmer
from graphres.core.progress import counted
from graphres.store import dataset as store
from graphres.store import reading
from graphres.store.queries import opened


def drop(name: str, *, uri: str | None = None, yes: Consent = False) -> None:
    """Delete a dataset, with its decisions and entity ids. Nothing else in the database is touched."""
    with opened(uri) as server:
        graph = replace(server, dataset=name)
        if not graph.rows("generations_stale"):  # which an interrupted drop leaves, for this one to finish
            store.named(server, name)
        with store.locked(graph):
            if old := store.stored(graph):
                confirmer(yes)(f"This would delete {contents(old)}.")
            store.delete(graph)


def contents(dataset: store.Dataset) -> str:
    references = counted(dataset.state.references, "reference")
    decisions = counted(len(reading.decisions(dataset.graph)), "decision")
    return f"the dataset {dataset.graph.dataset}, with {references} and {decisions}"
