"""Find the columns that describe a row and not its entity: a time of entry, an order number, an amount."""

import numpy as np

from graphres.core.arrays import Ints, pair_ends
from graphres.tables.comparison import LEVEL, LIKENESS, MISSING, UNIT
from graphres.tables.measures import SHARED, weight_of
from graphres.tables.table import Table

#: Only these kinds are suspected. Where names or titles differ and all else agrees, the rows are kin.
SUSPECTS = ("date", "code", "number")
SAMPLE = 10_000
#: It takes this many plain duplicates, and this many for each reference, to show that a field is no evidence.
FEWEST, FEWEST_EACH = 20, 0.05


def row_details(table: Table, candidates: Ints) -> list[str]:
    """The columns that next to never agree in pairs whose words all do, and by far more than chance would explain."""
    suspect = np.isin([field.kind for field in table.layout.fields], SUSPECTS)
    worded = ~suspect & np.array([field.kind != "category" for field in table.layout.fields])
    if not (suspect.any() and worded.any()):
        return []
    step = len(candidates) // SAMPLE + 1
    fields, measures = table.comparer.compare(table.records, *pair_ends(candidates[::step]))
    compared, likeness = fields[:, :, LEVEL] != MISSING, fields[:, :, LIKENESS] / 250
    striking = weight_of(measures[:, SHARED] / UNIT, table.frequencies.rarest) > np.log(table.pool) + 4
    plain = striking & (~compared | (likeness > 0.7))[:, worded].all(axis=1) & compared[:, worded].any(axis=1)
    seen, agreed = compared[plain].sum(axis=0), (likeness[plain] > 0.85).sum(axis=0)
    idle = suspect & (seen >= FEWEST) & (seen * step >= FEWEST_EACH * len(table)) & (agreed < 0.02 * seen)
    return [name for field, dropped in zip(table.layout.fields, idle, strict=True) if dropped for name in field.columns]
