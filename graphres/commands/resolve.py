"""`resolve`: read, propose, store, decide, write.

What needs Neo4j is imported where it is used, because the driver is slow to import.
"""

import dataclasses
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from graphres.commands.common import Consent, Resolution, check_outputs, confirmer, written
from graphres.core import progress, workers
from graphres.core.errors import InputError
from graphres.core.model import Model
from graphres.core.settings import Settings
from graphres.inputs import writers
from graphres.inputs.checks import checked, source_name
from graphres.inputs.config import write_settings
from graphres.inputs.labels import read_labels
from graphres.inputs.results import result_table
from graphres.inputs.tables import Source, path_of
from graphres.stages.changes import Changes
from graphres.stages.loading import Place, Systems, as_list, read_run, settings_from, split_systems
from graphres.stages.run import Run
from graphres.store.memory import MemoryStore

#: What may change when a dataset is decided again without its input. The rest shapes the references and candidates.
DECIDING = (
    "threshold", "method", "one_to_one", "no_duplicates_in", "must_match", "must_differ", "newest", "prefer_sources",
)  # fmt: skip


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
    sources, wanted = as_list(references), settings_from(config, settings)
    if sources and query:
        raise InputError("Give either references or --query, not both.")
    if in_memory and not (sources or query):
        raise InputError("--in-memory needs references: it stores nothing that could be decided again.")
    inputs = [*sources, *split_systems(systems)[0].values(), labels, model, config, wanted.topics]
    check_outputs(output, [save_model, save_config], inputs)

    with progress.journal(quiet) as journal, workers.cluster(scheduler):
        name, changes = None, None
        if sources or query:
            if query:
                run = _read_nodes(query, uri, wanted, labels=labels, systems=systems, model=model)
            else:
                run = read_run(sources, wanted, labels=labels, systems=systems, model=model)
            if output is not None:
                writers.check_table(output, len(run.references))
            if in_memory:
                run.propose()
                run.decide(MemoryStore(run.proposals.outputs), named=run.described)
            else:
                name = _default_name(sources, run) if dataset is None else dataset
                changes = _through_neo4j(run, name, uri, replace, confirmer(yes))
        else:
            _refuse_new_candidates(settings, systems)
            name, run, changes = _decide_again(dataset, uri, config, settings, labels, model)

        _save(run, save_model, save_config)
        table = result_table(run.references, run.members, run.described)
        return Resolution(written(table, output), name, changes, journal.notices, journal.seconds)


def _through_neo4j(run: Run, name: str, uri: str | None, replace: bool, confirm: Callable[[str], None]) -> Changes:
    from graphres.stages import storing
    from graphres.store import dataset as datasets
    from graphres.store.queries import opened

    datasets.checked_name(name)
    with opened(uri) as server, datasets.locked(graph := dataclasses.replace(server, dataset=name)):
        old = datasets.stored(graph)
        if old is not None and old.state.inputs != run.inputs and not replace:
            raise InputError(
                f"The dataset {name} was loaded from {', '.join(old.state.inputs) or 'a frame'}. "
                "Choose another name with --dataset, or pass --replace."
            )
        before = None if old is None else storing.carry_over(run, old, confirm)
        run.propose()
        return storing.write(run, graph, old, before)


def _decide_again(
    name: str | None,
    uri: str | None,
    config: Place | None,
    overrides: dict[str, Any],
    labels: Source | None,
    model: Place | None,
) -> tuple[str | None, Run, Changes]:
    """A stored dataset, from its graph alone."""
    from graphres.stages import storing
    from graphres.store import dataset as datasets
    from graphres.store import reading

    with datasets.existing(name, uri) as old:
        stored = old.state.settings
        run = storing.stored_run(old, reading.load(old), propose=model is not None)
        run.settings = _with_deciding(run, settings_from(config, overrides, stored))
        if labels is not None:
            run.labels = read_labels(labels, run.references, stored.id)
        if labels is not None or run.settings.method != stored.method:
            run.pretrained = None
        if model is not None:
            run.apply(Model.read(model), f"The model {model}")
        before = storing.carry_over(run, old)
        run.propose()
        return old.graph.dataset, run, storing.write(run, old.graph, old, before)


def _read_nodes(query: str, uri: str | None, settings: Settings, **options: Any) -> Run:
    from graphres.store import user_graph

    table, nodes = user_graph.read(query, settings.id, uri)
    run = read_run([table], settings, **options)
    run.inputs, run.nodes = [query], nodes
    return run


def _default_name(sources: list[Source], run: Run) -> str:
    if not sources:
        return run.nodes["labels"][0].lower() if run.nodes and run.nodes["labels"] else "query"
    first: Path | None = next((path.resolve() for path in map(path_of, sources) if path is not None), None)
    return "frame" if first is None else first.name if first.is_dir() else source_name(first.name)


def _refuse_new_candidates(overrides: dict[str, Any], systems: Systems) -> None:
    fixed = [name for name, value in overrides.items() if value is not None and name not in DECIDING]
    if fixed := fixed + ["system"] * any(split_systems(systems)):
        raise InputError(f"--{fixed[0].replace('_', '-')} changes the candidates, so it needs the references again.")


def _with_deciding(run: Run, wanted: Settings) -> Settings:
    """The run's settings with the wanted ones for deciding, checked against its columns and sources."""
    references = run.references
    sources = None if references.sources is None else references.sources.drop_nulls().unique().to_list()
    deciding = Settings(source=run.settings.source, **{name: getattr(wanted, name) for name in DECIDING})
    deciding = checked(deciding, references.fields.columns, sources)
    return dataclasses.replace(run.settings, **{name: getattr(deciding, name) for name in DECIDING})


def _save(run: Run, model: Place | None, config: Place | None) -> None:
    if model is not None:
        with writers.whole_file(model) as path:
            path.write_text(run.model.dumps(), encoding="utf-8")
    if config is not None:
        given, inferred = run.settings, run.proposals
        settings = dataclasses.replace(
            given,
            columns=given.columns | inferred.kinds,
            roles=given.roles | inferred.roles,
            attributes=inferred.attributes or given.attributes,
        )
        write_settings(settings, config)
