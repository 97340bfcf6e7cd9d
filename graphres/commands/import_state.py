"""`import`: load a saved dataset."""

from dataclasses import replace
from pathlib import Path

from graphres.commands import archive
from graphres.commands.common import Consent, Place, confirmer
from graphres.commands.drop import contents
from graphres.store import dataset as store
from graphres.store.queries import opened


def import_state(path: Place, *, dataset: str | None = None, uri: str | None = None, yes: Consent = False) -> str:
    """Load what `export_state` saved, and return the dataset's name."""
    saved = archive.read(Path(path))
    name = store.checked_name(dataset or saved.name)
    with opened(uri) as server, store.locked(graph := replace(server, dataset=name)):
        if old := store.stored(graph):
            confirmer(yes)(f"This would replace {contents(old)}.")
        archive.restore(graph, saved)
    return name
