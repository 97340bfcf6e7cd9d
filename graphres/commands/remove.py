"""`remove`."""

from collections.abc import Sequence

from graphres.commands.common import Consent, as_list, confirmer
from graphres.core import progress
from graphres.stages import editing
from graphres.stages.changes import Changes
from graphres.stages.editing import Editor
from graphres.store import dataset as datasets


def remove(
    ids: str | Sequence[str],
    *,
    dataset: str | None = None,
    uri: str | None = None,
    yes: Consent = False,
    quiet: bool = False,
) -> Changes:
    """Delete references, with their candidates. Decisions on them go too, if `yes` agrees."""
    with progress.journal(quiet), datasets.existing(dataset, uri) as stored:
        return editing.remove(Editor(stored), [str(key) for key in as_list(ids)], confirmer(yes))
