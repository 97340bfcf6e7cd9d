"""What people read: a caption for each reference, and the evidence on a pair field by field."""

import numpy as np
import polars as pl

from graphres.core.arrays import Ints, Plain
from graphres.core.protocol import Clue
from graphres.core.references import References
from graphres.tables.comparison import MISSING
from graphres.tables.field_weights import match_weight
from graphres.tables.layout import Layout, values_of

CAPTION = 80
VERDICTS = (
    "missing", "different", "mostly different", "partly alike", "alike", "very alike", "nearly equal",
    "one contains the other", "equal",
)  # fmt: skip


def caption_fields(references: References, layout: Layout) -> list[int]:
    """The first field that nearly always holds distinctive words, with the next if both are parts of a name."""
    order = {name: at for at, name in enumerate(references.evidence)}
    places = sorted(range(len(layout.fields)), key=lambda at: order[layout.fields[at].columns[0]])
    samples = [values_of(references, field.columns).gather_every(len(references) // 500 + 1) for field in layout.fields]
    worded = [len(sample.str.contains(r"^\W*\p{L}{2}").arg_true()) / len(sample) for sample in samples]
    merits = [
        share * min(field.information, 3.5) * (1 if field.kind in ("name", "firm", "text") else 0.5)
        for share, field in zip(worded, layout.fields, strict=True)
    ]
    chosen = [at for at in places if merits[at] >= 0.8 * max(merits)][:2]
    single = samples[chosen[0]].str.contains(" ").sum() < len(samples[chosen[0]]) / 3
    return chosen if single and all(layout.fields[at].kind == "name" for at in chosen) else chosen[:1]


def captions(references: References, layout: Layout, fields: list[int]) -> pl.Series:
    parts = [values_of(references, layout.fields[at].columns) for at in fields]
    caption = pl.concat_str(parts, separator=" ", ignore_nulls=True).str.slice(0, CAPTION)
    return pl.select(caption.replace("", None)).to_series()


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
