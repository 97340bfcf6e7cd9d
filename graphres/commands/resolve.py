"""`resolve`."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from graphres.commands.common import Consent, Place, Resolution, Systems, as_list, check_outputs, split_systems, written
from graphres.commands.job import Job
from graphres.core import progress, workers
from graphres.core.errors import InputError
from graphres.inputs import writers
from graphres.inputs.config import write_settings
from graphres.inputs.results import result_table
from graphres.inputs.tables import Source
from graphres.stages import resolving


def resolve(
    references: Source | Sequence[Source] | None = None,
    *,
    systems: Systems = (),
    labels: Source | None = None,
    output: Place | None = None,
    dataset: str | None = None,
    replace: bool = False,
    in_memory: bool = False,
    model: Place | None = None,
    save_model: Place | None = None,
    config: Place | None = None,
    save_config: Place | None = None,
    query: str | None = None,
    uri: str | None = None,
    scheduler: str | None = None,
    yes: Consent = False,
    quiet: bool = False,
    **settings: Any,
) -> Resolution:
    """Decide which references are about the same entity.

    `references` are files, folders of pages, or pandas or polars frames. Without them and without a `query`, a stored
    dataset is decided again from its graph. `settings` are fields of `Settings`, and override those in `config`.
    """
    sources = as_list(references)
    if sources and query:
        raise InputError("Give either references or --query, not both.")
    if in_memory and not (sources or query):
        raise InputError("--in-memory needs references: it stores nothing that could be decided again.")
    job = Job(systems, labels, model, config, settings, output)
    inputs = [*sources, *split_systems(systems)[0].values(), labels, model, config, job.settings().topics]
    check_outputs(output, [save_model, save_config], inputs)
    with progress.journal(quiet) as journal, workers.cluster(scheduler):
        if in_memory and not query:
            name, result = None, resolving.in_memory(job.read(sources))
        else:
            from graphres.commands import stored  # the driver is slow to import

            name, result = stored.resolve(job, sources, query, stored.Target(dataset, uri, replace, yes, in_memory))
        request, proposed = result.pending.request, result.pending.proposed
        if save_model is not None:
            with writers.whole_file(save_model) as path:
                path.write_text(result.model.dumps(), encoding="utf-8")
        if save_config is not None:
            columns = request.settings.columns | proposed.kinds
            write_settings(dataclasses.replace(request.settings, columns=columns), save_config)
        table = result_table(request.references, result.members, "traits" in proposed.notes.columns)
        return Resolution(written(table, output), name, result.changes, journal.notices, journal.seconds)
