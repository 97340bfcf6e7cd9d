"""What the functions of the API share."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from graphres.core.errors import InputError
from graphres.core.protocol import System
from graphres.inputs import writers
from graphres.inputs.checks import source_name
from graphres.inputs.systems import read_system
from graphres.inputs.tables import Source, origin_of, path_of
from graphres.stages.changes import Changes

Place = str | os.PathLike[str]
#: Files, frames and System objects; or a mapping from each system's name to its file or frame.
Systems = Iterable[Source | System] | Mapping[str, Source]
#: True agrees to any loss, False refuses it, and a function is asked.
Consent = bool | Callable[[str], bool]


@dataclass(frozen=True)
class Resolution:
    #: `id`, `entity` and `confidence`, then the input's columns, in the input's order.
    table: pl.DataFrame
    #: None after a run in memory.
    dataset: str | None = None
    changes: Changes | None = None
    notices: list[str] = field(default_factory=list)
    #: By stage.
    seconds: dict[str, float] = field(default_factory=dict)

    @property
    def entities(self) -> dict[str, str]:
        """The entity id of each reference id."""
        return dict(zip(self.table["id"], self.table["entity"], strict=True))

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame(self.table.to_dict(as_series=False))


def as_list(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def confirmer(yes: Consent) -> Callable[[str], None]:
    def confirm(loss: str) -> None:
        if not (yes(loss) if callable(yes) else yes):
            raise InputError(f"{loss} Nothing was changed. To go ahead, pass --yes.")

    return confirm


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


def read_systems(sources: Mapping[str, Source], id_column: str | None) -> dict[str, tuple[str, pl.DataFrame]]:
    return {name: (origin_of(source), read_system(source, id_column)) for name, source in sources.items()}


def check_outputs(table: Place | None, others: Iterable[Place | None] = (), inputs: Iterable[object] = ()) -> None:
    paths, inputs = [path for path in (table, *others) if path is not None], list(inputs)
    if len({Path(path).resolve() for path in paths}) < len(paths):
        raise InputError("Two outputs have the same path. Give each its own.")
    for path in paths:
        writers.check_output(path, inputs)
    if table is not None:
        writers.check_table(table)


def written(table: pl.DataFrame, output: Place | None) -> pl.DataFrame:
    if output is not None:
        writers.write_table(table, output)
    return table
