"""Arrivals may hold a dataset's attributes in other columns: `tel` for `phone`, or a full name for its two parts."""

from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from graphres.core import progress
from graphres.core.references import References
from graphres.inputs.headers import find, listed
from graphres.tables.columns import kind_of, spread_over
from graphres.tables.headers import Hint, hints_of
from graphres.tables.kinds import Comparison, dates, people, text
from graphres.tables.layout import Attribute, Layout, Part

#: Headers with one of these meanings are one attribute. Two identifiers or two categories need not be.
EXACT_MEANINGS = (
    "born", "died", "birthplace", "maiden", "sex", "email", "phone", "fax", "url", "address", "postcode", "town",
    "doi", "model", "price", "authors", "year", "date", "pages",
)  # fmt: skip
#: Where a header says nothing, a column of one of these kinds is the dataset's only attribute of that kind.
TELLING_KINDS = ("email", "phone", "url", "postcode", "address", "date")
#: The pieces that one value may be written in, in their order.
PIECES = {
    "person": ("given", "middle", "surname", "suffix"),
    "address": ("house", "address", "flat"),
    "coordinate": ("latitude", "longitude"),
}
_NAMES = ("person", "given", "firm", "name", "text")
_PARTICLES = "van|von|der|den|de|del|della|di|da|dos|du|la|le|ter|ten|bin|al|el"
_SUFFIX = rf"(?:[ ,]+(?i:{people.SUFFIX})\.?)?"
#: "Ada Quill, Jr.", "Quill, Ada", "Quill AM", a Chinese name, and "Ada van Quill Jr.". The first that fits is taken.
_NAME_ORDERS = (
    rf"^(?<given>[^,]*) (?<surname>[^ ,]+, *(?i:{people.SUFFIX})\.?)$",
    r"^(?<surname>[^,]+), *(?<given>.+)$",
    r"^(?<surname>.*\p{Ll}) (?<given>(?:\p{Lu}\.? ?){1,2})$",
    r"^(?<surname>\p{Han}) ?(?<given>\p{Han}+)$",
    rf"^(?:(?<given>.*?) +)??(?<surname>(?:(?i:{_PARTICLES}) +)*[^ ,]+{_SUFFIX})$",
)


@dataclass(frozen=True)
class OtherColumn:
    name: str
    values: pl.Series
    hint: Hint
    #: By its header, or where that leaves a doubt, by its values.
    kind: str

    @property
    def piece(self) -> str:
        return self.hint.meaning if self.kind == "coordinate" else self.kind


def in_dataset_columns(references: References, layout: Layout) -> pl.DataFrame:
    """The fields, with the values of unknown columns moved to the empty columns that mean the same."""
    fields = references.fields
    others = [_read(fields[name]) for name in references.evidence if name not in layout.kinds and fields[name].count()]
    if not others:
        return fields
    alone = sum(fields[name].count() > 0 for name in references.evidence) == 1
    for attribute in layout.attributes:
        own = [column for column in others if _belongs(column, attribute, layout, alone)]
        others = [column for column in others if all(column is not one for one in own)]
        for way in _ways(own, attribute, fields):
            fields = _moved(fields, way, attribute)
    return fields


@lru_cache(maxsize=1024)
def _hint(header: str) -> Hint:
    return hints_of([header])[0]


def _read(column: pl.Series) -> OtherColumn:
    hint, values = _hint(column.name), text.as_text(column)
    if hint.meaning and hint.kind != "date":
        return OtherColumn(column.name, values, hint, hint.kind or "")
    return OtherColumn(column.name, values, hint, kind_of(text.folded(spread_over(values)).drop_nulls(), hint))


def _belongs(column: OtherColumn, attribute: Attribute, layout: Layout, alone: bool) -> bool:
    hint = column.hint
    if find([attribute.name], column.name):
        return True
    if attribute is layout.attributes[0] and attribute.comparison in (Comparison.WORDS, Comparison.PERSON):
        is_name = hint.naming > 0 or (hint.meaning in PIECES["person"] and attribute.kind == "person")
        is_employer = column.kind == "firm" and attribute.kind == "person"
        only_words = alone and (hint.meaning == "alias" or (not hint.meaning and column.kind in _NAMES))
        return only_words or (is_name and not is_employer)
    if hint.kind == "date" and column.kind not in ("date", "year"):
        return False
    if hint.meaning == attribute.meaning and hint.meaning in EXACT_MEANINGS:
        return True
    if sum(one.kind == attribute.kind for one in layout.attributes) > 1:
        return False
    if attribute.kind != "person" and column.piece in PIECES.get(attribute.kind, ()):
        return True
    return column.kind == attribute.kind and column.kind in TELLING_KINDS and not (hint.meaning and attribute.meaning)


def _ways(columns: list[OtherColumn], attribute: Attribute, fields: pl.DataFrame) -> list[dict[str, OtherColumn]]:
    """The pieces of one value by their kinds, and then each column that is a whole value, the likeliest first."""
    order = PIECES.get(attribute.kind, PIECES["person"])
    pieces = {kind: column for kind in order for column in reversed(columns) if column.piece == kind}
    wholes = sorted((one for one in columns if one.piece not in pieces), key=lambda one: -one.hint.naming)
    # Beside a given name and no surname, as in "Vorname, Name", the name is the surname.
    known = {part.kind for parts in attribute.spellings for part in parts if part.column in fields.columns}
    if wholes and "given" in pieces and "surname" not in {*pieces, *known}:
        pieces = {kind: pieces.get(kind, wholes[0]) for kind in order if kind in pieces or kind == "surname"}
        wholes = wholes[1:]
    return [pieces] * bool(pieces) + [{"": column} for column in wholes]


def _moved(fields: pl.DataFrame, way: dict[str, OtherColumn], attribute: Attribute) -> pl.DataFrame:
    """Only rows that lack the attribute take the value. A column goes once all its values are taken."""
    spellings = [parts for parts in attribute.spellings if _hint(parts[0].column).meaning != "alias"]
    places = [_places(parts, attribute) for parts in spellings or attribute.spellings]
    if fitting := next((place for place in places if way.keys() <= place.keys()), None):
        values = {fitting[kind]: column.values for kind, column in way.items()}
        rivals = list(values)
    else:
        whole = pl.select(pl.concat_str([one.values for one in way.values()], separator=" ", ignore_nulls=True))
        values = _split(whole.to_series().str.strip_chars().replace("", None), min(places, key=len), attribute.kind)
        rivals = [column for place in places for column in place.values()]
    vacant = pl.all_horizontal(True, *(pl.col(name).is_null() for name in rivals if name in fields.columns))
    taking = fields.with_columns(vacant.alias(" vacant"))[" vacant"]
    if not any((column.values.is_not_null() & taking).any() for column in way.values()):
        return fields
    progress.say(f"Read {listed(column.name for column in way.values())} as {listed(values)}.")
    gone = [one.name for one in way.values() if (taking | one.values.is_null()).all() and one.name not in values]
    blank = pl.repeat(None, len(fields), dtype=pl.String, eager=True)
    return fields.drop(gone).with_columns(
        new.zip_with(taking, text.as_text(fields.get_column(name, default=blank))).alias(name)
        for name, new in values.items()
    )


def _places(parts: list[Part], attribute: Attribute) -> dict[str, str]:
    """The column for each piece of one spelling."""
    if attribute.kind == "coordinate" and len(parts) == 2:
        return {piece: part.column for piece, part in zip(PIECES["coordinate"], parts, strict=True)}
    return {part.kind: part.column for part in reversed(parts)}


def _split(whole: pl.Series, places: dict[str, str], kind: str) -> dict[str, pl.Series]:
    if places.keys() >= {"given", "surname"}:
        forms = pl.select(pl.coalesce(_fitting(whole, pattern) for pattern in _NAME_ORDERS)).to_series().struct
        return {places["given"]: forms.field("given"), places["surname"]: forms.field("surname").fill_null(whole)}
    if places.keys() >= {"year", "month"}:
        days = dates.instants(whole).cast(pl.Int64)
        numbers = {"year": days // 10_000, "month": days // 100 % 100, "day": days % 100}
        return {places[part]: numbers[part].replace(0, None).cast(pl.String) for part in numbers if part in places}
    return {places.get(kind) or next(reversed(places.values())): whole}


def _fitting(names: pl.Series, pattern: str) -> pl.Expr:
    parts = names.str.extract_groups(pattern).struct
    return pl.when(parts.field("surname").is_not_null()).then(pl.struct(parts.field("given"), parts.field("surname")))
