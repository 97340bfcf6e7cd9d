from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from graphres.core.settings import Settings
from graphres.inputs.tables import Source
from graphres.stages.loading import Place, Systems, read_run, settings_from
from graphres.stages.run import Run


@dataclass(frozen=True)
class Job:
    systems: Systems = ()
    labels: Source | None = None
    model: Place | None = None
    config: Place | None = None
    overrides: dict[str, Any] | None = None

    def settings(self) -> Settings:
        return settings_from(self.config, self.overrides or {})

    def read(self, sources: Sequence[Source]) -> Run:
        return read_run(sources, self.settings(), labels=self.labels, systems=self.systems, model=self.model)
