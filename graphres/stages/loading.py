"""Files, frames and options as a run. Mistakes show here, before anything is written."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import polars as pl

from graphres.core import progress
from graphres.core.errors import InputError
from graphres.core.model import Model
from graphres.core.protocol import System
from graphres.core.references import Labels
from graphres.core.settings import Settings
from graphres.ensemble import methods
from graphres.inputs.checks import source_name
from graphres.inputs.config import read_settings
from graphres.inputs.labels import read_labels
from graphres.inputs.references import read_input
from graphres.inputs.sources import addresses
from graphres.inputs.systems import read_system
from graphres.inputs.tables import Source, origin_of, path_of
from graphres.stages.given import given_outputs
from graphres.stages.proposing import Proposals, built_ins, check_systems, choose_built_in
from graphres.stages.rules import prepared
from graphres.stages.run import Run

Place = str | os.PathLike[str]
#: Files, frames and System objects; or a mapping from each system's name to its file or frame.
Systems = Iterable[Source | System] | Mapping[str, Source]


def settings_from(config: Place | None, overrides: Mapping[str, Any], stored: Settings | None = None) -> Settings:
    """The config's settings, or else the stored ones, with the overrides that are not None."""
    changes = {name: value for name, value in overrides.items() if value is not None}
    types = {field.name: str(field.type) for field in fields(Settings)}
    if unknown := sorted(changes.keys() - types.keys()):
        raise InputError(f"There is no setting {unknown[0]!r}. There are {', '.join(types)}.")
    changes |= {name: tuple(as_list(value)) for name, value in changes.items() if types[name].startswith("tuple")}
    if "topics" in changes:
        changes["topics"] = str(Path(changes["topics"]).absolute())
    settings = replace(read_settings(config) if config else stored or Settings(), **changes)
    return replace(settings, method=methods.canonical(settings.method))


def read_run(
    sources: Sequence[Source],
    settings: Settings,
    *,
    labels: Source | None = None,
    systems: Systems = (),
    model: Place | None = None,
) -> Run:
    saved = None if model is None else Model.read(model)
    files, own = split_systems(systems)
    with progress.stage("Reading") as reading:
        references, settings = prepared(*read_input(sources, settings))
        given = given_outputs(read_systems(files, settings.id, settings.encoding), references)
        known = Labels.none(len(references))
        if labels is not None:
            known = read_labels(labels, references, settings.id, settings.encoding)
        reading.summary = f"{len(references):,} references"
    built_in = choose_built_in(references, settings) if saved is None else built_ins(saved.learned)
    run = Run(
        references, settings, known, [*built_in, *own], Proposals.given(references, given), addresses(sources, settings)
    )
    if saved is not None:
        found = [*given.systems, *(system.name for system in run.systems)]
        check_systems(found, [*saved.given, *saved.learned], f"The model {model}")
        run.apply(saved, f"The model {model}")
    return run


def as_list(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def split_systems(systems: Systems) -> tuple[dict[str, Source], list[System]]:
    """The files and frames by name, and the System objects. A file's name is its system's."""
    if isinstance(systems, Mapping):
        return dict(systems), []
    objects: list[Any] = [system for system in as_list(systems) if hasattr(system, "propose")]
    sources = [system for system in as_list(systems) if not hasattr(system, "propose")]
    paths = [path_of(source) for source in sources]
    names = [source_name(str(path)) if path else f"system-{place}" for place, path in enumerate(paths, 1)]
    for qualifier in (lambda path: f"{path.absolute().parent.name}/{source_name(str(path))}", os.path.abspath):
        names = [
            qualifier(path) if path and names.count(name) > 1 else name for name, path in zip(names, paths, strict=True)
        ]
    return dict(zip(names, sources, strict=True)), objects


def read_systems(
    sources: Mapping[str, Source], id_column: str | None, encoding: str | None = None
) -> dict[str, tuple[str, pl.DataFrame]]:
    return {name: (origin_of(source), read_system(source, id_column, encoding)) for name, source in sources.items()}
