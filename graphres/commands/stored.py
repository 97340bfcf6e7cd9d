"""The ways in which `resolve` meets Neo4j: from files, from the user's own nodes, or from the stored graph alone."""

from dataclasses import dataclass, replace
from pathlib import Path

from graphres.commands.common import Consent, confirmer, split_systems
from graphres.commands.job import Job
from graphres.core.errors import InputError
from graphres.core.model import Model
from graphres.inputs.checks import checked, source_name
from graphres.inputs.labels import read_labels
from graphres.inputs.tables import Source, path_of
from graphres.stages import resolving, storing
from graphres.stages.resolving import Request, Result
from graphres.store import dataset as datasets
from graphres.store import user_graph
from graphres.store.queries import opened

#: What may change when a dataset is decided again without its input. The rest shapes the references and candidates.
DECIDING = (
    "threshold",
    "method",
    "one_to_one",
    "no_duplicates_in",
    "must_match",
    "must_differ",
    "newest",
    "prefer_sources",
)


@dataclass(frozen=True)
class Target:
    dataset: str | None
    uri: str | None
    replace: bool
    yes: Consent
    in_memory: bool


def resolve(job: Job, sources: list[Source], query: str | None, target: Target) -> tuple[str | None, Result]:
    if query:
        table, nodes = user_graph.read(query, job.settings().id, target.uri)
        request, origin = job.read([table]), storing.Origin([query], nodes)
        name = nodes["labels"][0].lower() if nodes and nodes["labels"] else "query"
    elif sources:
        paths = [path.resolve() for path in map(path_of, sources) if path is not None]
        request, origin = job.read(sources), storing.Origin(sorted(map(str, paths)))
        name = _name(paths[0]) if paths else "frame"
    else:
        with datasets.existing(target.dataset, target.uri) as old:
            origin = storing.Origin(old.state.inputs, old.state.nodes)
            return old.graph.dataset, storing.store(old.graph, old, _again(job, old), origin)
    if target.in_memory:
        return None, resolving.in_memory(request)
    name = datasets.checked_name(name if target.dataset is None else target.dataset)
    with opened(target.uri) as server, datasets.locked(graph := replace(server, dataset=name)):
        found = datasets.stored(graph)
        if found is not None and found.state.inputs != origin.inputs and not target.replace:
            raise InputError(
                f"The dataset {name} was loaded from {', '.join(found.state.inputs) or 'a frame'}. "
                "Choose another name with --dataset, or pass --replace."
            )
        return name, storing.store(graph, found, request, origin, confirmer(target.yes))


def _name(path: Path) -> str:
    return path.name if path.is_dir() else source_name(path.name)


def _again(job: Job, dataset: datasets.Dataset) -> Request:
    state = dataset.state
    wanted = job.settings(state.settings)
    fixed = [name for name, value in (job.overrides or {}).items() if value is not None and name not in DECIDING]
    if fixed := fixed + ["system"] * any(split_systems(job.systems)):
        raise InputError(f"--{fixed[0].replace('_', '-')} changes the candidates, so it needs the references again.")
    request = storing.stored_request(dataset, propose=job.model is not None)
    references = request.references
    settings = replace(state.settings, **{name: getattr(wanted, name) for name in DECIDING})
    sources = None if references.sources is None else references.sources.drop_nulls().unique().to_list()
    named = checked(replace(settings, id=None, columns={}), references.fields.columns, sources)
    request = replace(request, settings=replace(named, id=settings.id, columns=settings.columns))
    if job.labels is not None:
        request = replace(request, labels=read_labels(job.labels, references, settings.id))
    if job.labels is not None or settings.method != state.settings.method:
        request = replace(request, model=None)
    return request if job.model is None else replace(request, model=Model.read(job.model))
