"""What the functions of the API share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from graphres.core.errors import InputError
from graphres.inputs import writers
from graphres.stages.changes import Changes
from graphres.stages.loading import Place, Systems, as_list, split_systems

__all__ = ["Place", "Systems", "as_list", "split_systems"]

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
