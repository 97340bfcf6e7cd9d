"""What the functions of the API share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from graphres.core.errors import InputError
from graphres.inputs import writers
from graphres.inputs.writers import check_outputs
from graphres.stages.changes import Changes
from graphres.stages.loading import Place, Systems, as_list, split_systems

__all__ = ["Place", "Systems", "as_list", "check_outputs", "split_systems"]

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


def confirmer(yes: Consent) -> Callable[[str], None]:
    def confirm(loss: str) -> None:
        if not (yes(loss) if callable(yes) else yes):
            raise InputError(f"{loss} Nothing was changed. To go ahead, pass --yes.")

    return confirm


def written(table: pl.DataFrame, output: writers.Output | None) -> pl.DataFrame:
    if output is not None:
        writers.write_table(table, output)
    return table
