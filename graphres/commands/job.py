"""The options of `resolve`, turned into a request. Mistakes show here, before anything is written."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from graphres.commands.common import Place, Systems, as_list, read_systems, split_systems
from graphres.core import progress
from graphres.core.errors import InputError
from graphres.core.model import Model
from graphres.core.references import Labels
from graphres.core.settings import Settings
from graphres.ensemble import methods
from graphres.inputs import writers
from graphres.inputs.config import read_settings
from graphres.inputs.labels import read_labels
from graphres.inputs.references import read_input
from graphres.inputs.tables import Source
from graphres.stages.given import given_outputs
from graphres.stages.proposing import Proposed, built_ins, check_systems, choose_built_in
from graphres.stages.resolving import Request

LISTS = ("no_duplicates_in", "ignore", "identity", "must_match", "must_differ", "base_systems", "prefer_sources")


@dataclass(frozen=True)
class Job:
    systems: Systems = ()
    labels: Source | None = None
    model: Place | None = None
    config: Place | None = None
    #: Fields of Settings, which override the config. None is not set.
    overrides: dict[str, Any] | None = None
    output: Place | None = None

    def settings(self, stored: Settings | None = None) -> Settings:
        changes = {name: value for name, value in (self.overrides or {}).items() if value is not None}
        known = [field.name for field in fields(Settings)]
        if unknown := sorted(changes.keys() - set(known)):
            raise InputError(f"There is no setting {unknown[0]!r}. There are {', '.join(known)}.")
        changes |= {name: tuple(as_list(changes[name])) for name in LISTS if name in changes}
        if "topics" in changes:
            changes["topics"] = str(Path(changes["topics"]).absolute())
        settings = replace(read_settings(self.config) if self.config else stored or Settings(), **changes)
        return replace(settings, method=methods.canonical(settings.method))

    def read(self, sources: Sequence[Source]) -> Request:
        model = None if self.model is None else Model.read(self.model)
        files, own = split_systems(self.systems)
        with progress.stage("Reading") as reading:
            references, settings = read_input(sources, self.settings())
            given = given_outputs(read_systems(files, settings.id), references)
            labels = Labels.none(len(references))
            if self.labels is not None:
                labels = read_labels(self.labels, references, settings.id)
            reading.summary = f"{len(references):,} references"
        if self.output is not None:
            writers.check_table(self.output, len(references))
        if model is None:
            systems = [*choose_built_in(references, settings), *own]
        else:
            systems = [*built_ins(model.learned), *own]
            found = [*given.systems, *(system.name for system in systems)]
            check_systems(found, [*model.given, *model.learned], f"The model {self.model}")
        return Request(references, settings, labels, systems, Proposed.given(references, given), model)
