"""What people read: a caption for each reference, the evidence on a pair field by field, and how two are related."""

from functools import cache, partial
from itertools import compress

import numpy as np
import polars as pl

from graphres.core.arrays import Floats, Ints
from graphres.core.missing import NA
from graphres.core.protocol import Clue, Relation
from graphres.core.references import References
from graphres.tables.features import CONTAINED, MISSING, NATS, SHORTENED, SIMILAR, Comparisons
from graphres.tables.headers import IDENTIFIES
from graphres.tables.kinds import Comparison, text
from graphres.tables.layout import Attribute, Layout, Part
from graphres.tables.roles import dummy_hashes

CAPTION = 80
VERDICTS = (
    "missing", "a contrast", "different", "partly alike", "alike", "one contains the other", "one slip apart",
    "one is short for the other", "equal",
)  # fmt: skip
#: For numbers and points, the levels only grade how near two values are.
NEARNESS = ("missing", "far apart", "far apart", "apart", "fairly near", "near", "very near", "next to equal", "equal")
#: Two rows are related by what they share if that is this rare, in nats, beside their name.
BINDING = 4.5
#: Two names have a stem in common above this likeness, and above the second, that alone makes them relatives.
STEM, STEM_ALONE = 0.45, 0.78
#: Sharing one of these makes relatives. Sharing a town, a year or a category does not.
SORTING_MEANINGS = ("category", "position")
BINDING_KINDS = ("address", "phone", "email", "url", "code", "list", "firm", "person", "name", "text")
#: What a sentence calls the attributes whose headers are seldom words.
SPOKEN = {"born": "birth date", "died": "date of death", "postcode": "postcode", "phone": "phone", "doi": "DOI"}


def values_of(references: References, attribute: Attribute) -> pl.Series:
    """As they were given: of the first spelling that a reference fills."""
    fields, joined = references.fields, [pl.repeat(None, len(references), dtype=pl.String)]
    for parts in attribute.spellings:
        # A full name beside its own parts follows the surname, and would only repeat them.
        end = next((at for at, part in enumerate(parts) if part.kind == "surname"), len(parts))
        shown = [part for at, part in enumerate(parts) if at <= end or part.kind != "middle"]
        shown.sort(key=lambda part: part.kind != "title")
        if texts := [_shown(fields[part.column], part) for part in shown if part.column in fields.columns]:
            joined.append(pl.concat_str(texts, separator=" ", ignore_nulls=True).replace("", None))
    return pl.select(pl.coalesce(joined)).to_series()


def _shown(column: pl.Series, part: Part) -> pl.Series:
    """Without the NA that R writes for a middle name that is not there."""
    values = text.as_text(column)
    return values.replace(NA, None) if part.dummies and _na_hash() in part.dummies else values


@cache
def _na_hash() -> str:
    return str(dummy_hashes(pl.Series([NA.lower()]))[0])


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
        [one.kind in BINDING_KINDS and one.meaning not in SORTING_MEANINGS and not one.naming for one in attributes]
    )
    telling = identifying | np.array([layout.subject == "site" and one.kind == "address" for one in attributes])
    differing = telling & (levels != MISSING) & ((levels <= SIMILAR) | (naming & (levels <= CONTAINED)))
    stem = naming & (layout.subject != "person") & differing & (fields["likeness"] > STEM) & (nats > BINDING)
    bound = (nats * shared * binding).sum(axis=1) > BINDING
    related = (bound & differing.any(axis=1)) | (stem & (fields["likeness"] > STEM_ALONE)).any(axis=1)
    # A sentence has the name first, and then follows the table's columns.
    columns = list(layout.kinds)
    order = np.argsort([-1 if one.naming else columns.index(one.columns[0]) for one in attributes], kind="stable")
    worded = cache(partial(_worded, *(tuple(names[at] for at in order) for names in _spoken(layout))))
    found: list[Relation | None] = [None] * len(levels)
    marks = (of[related][:, order].tolist() for of in (shared, differing, stem))
    for pair, *of_pair in zip(np.flatnonzero(related), *marks, strict=True):
        found[pair] = worded(*map(tuple, of_pair))
    return found


def _spoken(layout: Layout) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What a sentence calls each field when it is shared, and when it differs."""
    shared, differing = [], []
    for field in layout.fields:
        attribute = layout.attributes[field.attribute]
        name = SPOKEN.get(attribute.meaning, attribute.name.replace("_", " "))
        if attribute.naming and attribute.comparison == Comparison.PERSON:
            name = field.label
        elif attribute.naming and attribute.meaning == "name":
            name = "title" if layout.subject in ("work", "product") else "name"
        shared.append(name)
        differing.append(field.label if field.part and attribute.kind == "address" else name)
    return tuple(shared), tuple(differing)


def _worded(
    as_shared: tuple[str, ...], as_differing: tuple[str, ...],
    shared: tuple[bool, ...], differing: tuple[bool, ...], parting: tuple[bool, ...],
) -> Relation:  # fmt: skip
    common = list(dict.fromkeys(compress(as_shared, shared)))
    common = ["name", *common[2:]] if common[:2] == ["given name", "surname"] else common
    common += [f"stem of the {name}" for name in compress(as_shared, parting)]
    apart: dict[str, str] = {}
    for name, part, has_stem in compress(zip(as_shared, as_differing, parting, strict=True), differing):
        # Where the streets differ, the house numbers go without saying.
        apart.setdefault(name, f"the rest of the {name}" if has_stem else part)
    return Relation(tuple(common), tuple(apart.values()))
