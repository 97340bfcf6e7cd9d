"""`add`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from graphres.commands.common import (
    Place,
    Resolution,
    Systems,
    as_list,
    check_outputs,
    read_systems,
    split_systems,
    written,
)
from graphres.core import progress
from graphres.core.references import References
from graphres.inputs.references import read_references
from graphres.inputs.results import result_table
from graphres.inputs.tables import Source, path_of
from graphres.stages import arrivals
from graphres.stages.editing import Editor
from graphres.stages.given import Tables
from graphres.store import dataset as datasets


def add(
    references: Source | Sequence[Source],
    *,
    systems: Systems = (),
    output: Place | None = None,
    dataset: str | None = None,
    uri: str | None = None,
    quiet: bool = False,
) -> Resolution:
    """Insert references, or update those whose id is stored, with the stored model. The table has only them."""
    paths = [str(path.resolve()) for path in map(path_of, as_list(references)) if path is not None]
    with (
        progress.journal(quiet) as journal,
        arriving(references, systems, output, dataset, uri) as (editor, new, files),
    ):
        new, members, changes = arrivals.add(editor, new, files, paths)
        table = result_table(new, members, "traits" in editor.state.layout.notes)
        return Resolution(written(table, output), editor.graph.dataset, changes, journal.notices, journal.seconds)


@contextmanager
def arriving(
    references: Source | Sequence[Source], systems: Systems, output: Place | None, dataset: str | None, uri: str | None
) -> Iterator[tuple[Editor, References, Tables]]:
    sources, (files, own) = as_list(references), split_systems(systems)
    with datasets.existing(dataset, uri) as stored:
        state = stored.state
        check_outputs(output, inputs=[*sources, *files.values(), *state.inputs])
        new = read_references(sources, state.settings, qualified=state.layout.qualified)
        yield Editor(stored, own), new, read_systems(files, state.settings.id)
