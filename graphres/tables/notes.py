"""What people read: a caption for each reference, the evidence on a pair field by field, and how two are related."""

import numpy as np
import polars as pl

from graphres.core.arrays import Floats, Ints
from graphres.core.protocol import Clue, Relation
from graphres.core.references import References
from graphres.tables.features import CONTAINED, CONTRAST, EQUAL, MISSING, NATS, SHORTENED, SIMILAR, Comparisons
from graphres.tables.headers import IDENTIFIES
from graphres.tables.kinds import Comparison, text
from graphres.tables.layout import Attribute, Layout

CAPTION = 80
VERDICTS = (
    "missing", "a contrast", "different", "partly alike", "alike", "one contains the other", "one slip apart",
    "one is short for the other", "equal",
)  # fmt: skip
#: For numbers and points, the levels only grade how near two values are.
NEARNESS = ("missing", "far apart", "far apart", "apart", "fairly near", "near", "very near", "next to equal", "equal")
#: Two rows are related by what they share if that is this rare, in nats, beside their name.
BINDING = 4.5
#: Sharing one of these makes relatives. Sharing a town, a year or a category does not.
BINDING_KINDS = ("address", "phone", "email", "url", "code", "list", "firm", "person", "name", "text")


def values_of(references: References, attribute: Attribute) -> pl.Series:
    """As they were given: of the first spelling that a reference fills."""
    fields, joined = references.fields, [pl.repeat(None, len(references), dtype=pl.String)]
    for parts in attribute.spellings:
        # A full name beside its own parts follows the surname, and would only repeat them.
        end = next((at for at, part in enumerate(parts) if part.kind == "surname"), len(parts))
        shown = [part for at, part in enumerate(parts) if at <= end or part.kind != "middle"]
        if texts := [text.as_text(fields[part.column]) for part in shown if part.column in fields.columns]:
            joined.append(pl.concat_str(texts, separator=" ", ignore_nulls=True).replace("", None))
    return pl.select(pl.coalesce(joined)).to_series()


def captions(references: References, layout: Layout) -> pl.Series:
    return values_of(references, layout.attributes[0]).str.slice(0, CAPTION)


def clues(pair: References, layout: Layout, levels: Ints, weights: Floats) -> list[Clue]:
    """One clue for each field that either of the two fills, with its match weight, the weightiest first."""
    found = []
    for at, (field, level) in enumerate(zip(layout.fields, levels.tolist(), strict=True)):
        attribute = layout.attributes[field.attribute]
        a, b = values_of(pair, attribute).fill_null("")
        verdicts = NEARNESS if attribute.comparison in (Comparison.NUMBER, Comparison.POINT) else VERDICTS
        if level != MISSING:
            found.append(Clue(field.label, a, b, verdicts[level], float(weights[at])))
        elif (a or b) and not field.part:
            found.append(Clue(field.label, a, b, "no evidence" if a and b else VERDICTS[MISSING]))
    return sorted(found, key=lambda clue: -abs(clue.weight or 0))


def relations(compared: Comparisons, layout: Layout) -> list[Relation | None]:
    """Relatives share something that binds them, or the stem of a name, and differ in what identifies them."""
    levels, fields = compared.levels, compared.fields
    attributes = [layout.attributes[field.attribute] for field in layout.fields]
    owner = np.array([field.attribute for field in layout.fields])
    naming, identifying = np.array([(one.naming, one.role == IDENTIFIES) for one in attributes]).T
    nats = NATS * fields["shared"] ** 2
    # An address is shared only with its house number.
    agreeing = (levels >= SHORTENED) | ((levels == CONTAINED) & np.array([one.kind == "address" for one in attributes]))
    whole = np.column_stack([(agreeing | (levels == MISSING))[:, owner == one].all(axis=1) for one in owner])
    shared = agreeing & (whole | naming) & (nats > 1.5)
    binding = np.array(
        [one.kind in BINDING_KINDS and one.meaning != "category" and not one.naming for one in attributes]
    )
    stem = naming & (layout.subject != "person") & (levels >= CONTRAST) & (fields["likeness"] > 0.5)
    related = ((nats * shared * binding).sum(axis=1) > BINDING) | (stem & (nats > BINDING)).any(axis=1)
    telling = identifying | np.array([layout.subject == "site" and one.kind == "address" for one in attributes])
    differing = telling & (levels != MISSING) & ((levels <= SIMILAR) | (naming & (levels <= CONTAINED)))
    labels = [field.label for field in layout.fields]
    names = [label if one.naming else one.name for label, one in zip(labels, attributes, strict=True)]
    found: list[Relation | None] = [None] * len(levels)
    for pair in np.flatnonzero(related & differing.any(axis=1)):
        common = [f"stem of the {names[at]}" for at in np.flatnonzero(stem[pair] & (levels[pair] < EQUAL))]
        common += [names[at] for at in np.flatnonzero(shared[pair])]
        found[pair] = Relation(
            tuple(dict.fromkeys(common)), tuple(labels[at] for at in np.flatnonzero(differing[pair]))
        )
    return found
