"""`resolve`: read, propose, store, decide, write.

What needs Neo4j is imported where it is used, because the driver is slow to import.
"""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

from graphres.commands.common import Consent, Resolution, confirmer, written
from graphres.core import progress, workers
from graphres.core.errors import InputError
from graphres.core.model import Model
from graphres.core.settings import Settings
from graphres.inputs import writers
from graphres.inputs.checks import checked
from graphres.inputs.config import write_settings
from graphres.inputs.headers import listed
from graphres.inputs.labels import read_labels
from graphres.inputs.results import result_table
from graphres.inputs.sources import Source, name_of
from graphres.stages.changes import Changes
from graphres.stages.loading import Place, Systems, as_list, read_run, settings_from, split_systems
from graphres.stages.rules import with_comparisons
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
    output: writers.Output | None = None,
    output_table: str | None = None,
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
    output = writers.destination(output, output_table)
    sources, wanted = as_list(references), settings_from(config, settings)
    if sources and query:
        raise InputError("Give either references or --query, not both.")
    if in_memory and not (sources or query):
        raise InputError("--in-memory needs references: it stores nothing that could be decided again.")
    inputs = [*sources, *split_systems(systems)[0].values(), labels, model, config, wanted.topics]
    writers.check_outputs(output, [save_model, save_config], inputs)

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
            name, run, changes = _decide_again(dataset, uri, config, settings, labels, model, confirmer(yes))

        _save(run, save_model, save_config)
        table = result_table(run.references, run.members, run.described)
        return Resolution(written(table, output), name, changes, journal.notices, journal.seconds)


def _through_neo4j(run: Run, name: str, uri: str | None, replace: bool, confirm: Callable[[str], None]) -> Changes:
    from graphres.stages import carrying_over, storing, unchanged
    from graphres.store import dataset as datasets
    from graphres.store import rehearsal, writing
    from graphres.store.connection import during_first_start
    from graphres.store.queries import opened

    def rehearse() -> None:
        with opened(uri) as server:
            rehearsal.rehearse(server, len(run.references))

    datasets.checked_name(name)
    writing.check_ids(run.references.keys)
    run.fingerprint = unchanged.fingerprint(run)
    proposed = during_first_start(uri, run.propose, once_started=rehearse)
    with opened(uri) as server, datasets.locked(graph := dataclasses.replace(server, dataset=name)):
        old, before = datasets.stored(graph), None
        if old is not None:
            if not replace:
                _refuse_other_inputs(name, old.state.inputs, run.inputs)
            if nothing := unchanged.read_result(run, old):
                return nothing
            before = carrying_over.carry_over(run, old)
            carrying_over.ask_before_losses(run, old, before, confirm)
        if old is not None or not proposed:
            with rehearsal.meanwhile(server, len(run.references)):
                run.propose()
        return storing.write(run, graph, old, before)


def _decide_again(
    name: str | None,
    uri: str | None,
    config: Place | None,
    overrides: dict[str, Any],
    labels: Source | None,
    model: Place | None,
    confirm: Callable[[str], None],
) -> tuple[str | None, Run, Changes]:
    """A stored dataset, from its graph alone."""
    from graphres.stages import carrying_over, rerunning, storing
    from graphres.store import dataset as datasets
    from graphres.store import reading

    with datasets.existing(name, uri) as old:
        stored = old.state.settings
        run = rerunning.stored_run(old, reading.load(old), propose=model is not None)
        run.settings = _with_deciding(run, settings_from(config, overrides, stored))
        if config is not None:
            carrying_over.ask(old, carrying_over.dropped_rules(stored, run.settings), confirm)
        if labels is not None:
            run.labels = read_labels(labels, run.references, stored.id, stored.encoding)
        if labels is not None or run.settings.method != stored.method:
            run.pretrained = None
        if model is not None:
            run.apply(Model.read(model), f"The model {model}")
        before = carrying_over.carry_over(run, old)
        run.propose()
        return old.graph.dataset, run, storing.write(run, old.graph, old, before)


def _read_nodes(query: str, uri: str | None, settings: Settings, **options: Any) -> Run:
    from graphres.store import user_graph

    table, nodes, vectors = user_graph.read(query, settings.id, uri)
    ignore = [*settings.ignore, *(name for name in vectors if name not in settings.ignore)]
    if vectors:
        progress.say(f"Vectors are carried along, and are no evidence: {listed(vectors)}.")
    if nodes is not None and (field := nodes.label_field) is not None and field not in ignore:
        progress.say(
            f"The nodes have different labels ({listed(nodes.label_sets)}), and only those with the same can match. "
            f"To match across labels, pass --ignore {field}."
        )
        settings, ignore = dataclasses.replace(settings, must_differ=(*settings.must_differ, field)), [*ignore, field]
    source = settings.source or (None if nodes is None else nodes.label_field)
    settings = dataclasses.replace(settings, source=source, ignore=tuple(ignore))
    run = read_run([table], settings, **options)
    run.inputs, run.nodes = [query], nodes
    return run


def _default_name(sources: list[Source], run: Run) -> str:
    if not sources:
        return run.nodes.labels[0].lower() if run.nodes and run.nodes.labels else "query"
    return next(filter(None, map(name_of, sources)), "frame")


def _refuse_other_inputs(name: str, stored: list[str], given: list[str]) -> None:
    """A dataset's name is taken for its own only with the files that it was loaded from, and perhaps more."""
    # Another table is more only if the stored one was named too. If not, it may take that one's place.
    chosen = [any(name.startswith(("table ", "query ")) for name in names) for names in (stored, given)]
    extended = stored and set(stored) <= set(given) and chosen[0] == chosen[1]
    if stored != given and not extended:
        raise InputError(
            f"The dataset {name} was loaded from {', '.join(stored) or 'a frame'}. "
            "Choose another name with --dataset, or pass --replace."
        )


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
    settings = dataclasses.replace(run.settings, **{name: getattr(deciding, name) for name in DECIDING})
    # A rule that the dataset already had keeps its way to compare.
    unchanged = (settings.must_match, settings.must_differ) == (run.settings.must_match, run.settings.must_differ)
    return settings if unchanged else with_comparisons(references, settings)


def _save(run: Run, model: Place | None, config: Place | None) -> None:
    if model is not None:
        with writers.whole_file(model) as path:
            path.write_text(run.model.dumps(), encoding="utf-8")
    if config is not None:
        given, inferred = run.settings, run.proposals
        settings = dataclasses.replace(
            given,
            compared_as={},
            columns=given.columns | inferred.kinds,
            roles=given.roles | inferred.roles,
            attributes=inferred.attributes or given.attributes,
        )
        write_settings(settings, config)
