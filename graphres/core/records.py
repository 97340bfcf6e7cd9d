"""References with all that a store keeps about them before they are decided."""

from dataclasses import dataclass

import polars as pl

from graphres.core.arrays import Bools, Ints
from graphres.core.references import Labels, References
from graphres.core.system_outputs import SystemOutputs


@dataclass(frozen=True)
class Records:
    references: References
    #: `caption`, and any of `title`, `url`, `excerpt` and `traits`.
    notes: pl.DataFrame
    labels: Labels
    #: Which references `add` brought or updated, and so are not as the dataset's input files have them.
    added: Bools
    outputs: SystemOutputs

    def take(self, positions: Ints) -> "Records":
        return Records(
            self.references.take(positions),
            self.notes[positions],
            self.labels.take(positions),
            self.added[positions],
            self.outputs.take(positions),
        )
