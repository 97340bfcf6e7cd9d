"""What people read: a caption for each reference, and the evidence on a pair field by field."""

import numpy as np
import polars as pl

from graphres.arrays import Ints, Plain
from graphres.references import References
from graphres.similarity.tables.comparison import MISSING
from graphres.similarity.tables.layout import Layout, values_of
from graphres.systems.protocol import Clue
from graphres.systems.tables.field_weights import match_weight

CAPTION = 80
VERDICTS = (
    "missing", "different", "mostly different", "partly alike", "alike", "very alike", "nearly equal",
    "one contains the other", "equal",
)  # fmt: skip


def captions(references: References, layout: Layout) -> pl.Series:
    """The first column of words, with the next if it holds single names, as a given name and a surname do."""
    fields = sorted(layout.fields, key=lambda field: references.evidence.index(_present(references, field.columns)))
    filled = [f for f in fields if values_of(references, f.columns).null_count() < len(references) / 2] or fields
    worded = [field for field in filled if field.kind in ("name", "firm", "text")] or filled
    parts = [values_of(references, field.columns) for field in worded[:2]]
    single = (
        all(field.kind == "name" for field in worded[:2])
        and parts[0].head(200).str.contains(" ").sum() < len(parts[0].head(200)) / 3
    )
    caption = pl.concat_str(parts if single else parts[:1], separator=" ", ignore_nulls=True).str.slice(0, CAPTION)
    return pl.select(caption.replace("", None)).to_series()


def _present(references: References, columns: list[str]) -> str:
    return next(name for name in columns if name in references.evidence)


def clues(references: References, layout: Layout, left: int, right: int, compared: Ints, weights: Plain) -> list[Clue]:
    """One clue for each field that either reference fills, with its Fellegi-Sunter weight, the weightiest first."""
    found = []
    for at, (field, (level, _, surprisal)) in enumerate(zip(layout.fields, compared.tolist(), strict=True)):
        a, b = values_of(references, field.columns).gather([left, right]).fill_null("")
        name = " / ".join(field.columns) + (" (second number)" if field.part else "")
        if level != MISSING:
            log_m, log_u = (float(np.log(weights[shares][at][level])) for shares in ("m", "u"))
            found.append(Clue(name, a, b, VERDICTS[level], match_weight(level, surprisal / 10, log_m, log_u)))
        elif a or b:
            found.append(Clue(name, a, b, "no further evidence" if a and b else VERDICTS[MISSING]))
    return sorted(found, key=lambda clue: -abs(clue.weight or 0))
