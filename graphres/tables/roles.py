"""From a table's columns to its layout: what the rows are about, which attribute names them, and each one's role."""

from dataclasses import replace

import polars as pl

from graphres.core.arrays import text_hashes
from graphres.core.missing import NA
from graphres.core.references import References
from graphres.core.settings import Settings
from graphres.tables.attributes import Group, find_groups, holds_several
from graphres.tables.columns import Column, read_columns, spread_over
from graphres.tables.headers import DESCRIBES, IDENTIFIES, SHARED
from graphres.tables.kinds import IGNORE, KINDS, Comparison, dates, quantities, text
from graphres.tables.layout import Attribute, Layout, Part
from graphres.tables.naming import are_people, naming_group

#: A wider table is compared on its most informative attributes.
MOST_ATTRIBUTES = 40
#: A value is a dummy if it is this many times as common as the fourth commonest.
DUMMY_RATIO = 8
#: In a table of people or organisations, these are about something that they bought.
_OF_GOODS = ("price", "model", "article", "variant", "product", "brand")
_WHOLE_NAMES = {"person": "name", "date": "date", "address": "address", "coordinate": "position"}


def infer_layout(references: References, settings: Settings) -> Layout:
    columns = read_columns(references, settings)
    describing = [column.name for column in columns if settings.roles.get(column.name) == DESCRIBES]
    groups = find_groups([one for one in columns if one.name not in describing], references, settings.attributes)
    kinds = {column.name: column.kind for column in columns}
    if not groups:
        return Layout([], "other", kinds, {}, set_aside=describing)
    names = _names(groups, settings)
    golden = {names[id(group)]: ways for group in groups if len(ways := _golden_spellings(group)) > 1}
    naming = _naming(groups, settings)
    groups = _with_aliases(groups, naming[0], settings)
    subject = _subject(naming[0], groups)
    others = sorted((group for group in groups if all(group is not one for one in naming)), key=_informativeness)
    others = sorted(others[-(MOST_ATTRIBUTES - len(naming)) :], key=_length)
    reader = _PartReader(references, naming[0])
    attributes = [
        Attribute(
            names[id(group)],
            group.kind,
            [[reader.part(column) for column in spelling] for spelling in group.spellings],
            IDENTIFIES if at < len(naming) else _role(group, subject, groups, settings),
            at < len(naming),
            "variant" if _is_measure(group, subject) else group.meaning,
        )
        for at, group in enumerate(naming + others)
    ]
    attributes.sort(key=lambda attribute: attribute.role == DESCRIBES)
    read = {column.name: column.kind for group in naming + others for column in group.columns}
    shown = {name: kind if name in describing else read.get(name, IGNORE) for name, kind in kinds.items()}
    return Layout(attributes, subject, shown, golden, bool(settings.identity), describing)


def dummy_hashes(values: pl.Series) -> pl.Series:
    return pl.Series(text_hashes(values)).cast(pl.String)


def _names(groups: list[Group], settings: Settings) -> dict[int, str]:
    """By the group's identity: the name that the settings give, else a whole column's, else one for its kind."""
    told = {column: name for name, ways in settings.attributes.items() for columns in ways for column in columns}
    taken, names = {column.name for group in groups for column in group.columns}, {}
    for group in groups:
        whole = [parts[0].name for parts in group.spellings if len(parts) == 1]
        name = "born" if group.meaning == "born" else _WHOLE_NAMES.get(group.kind, "")
        if not name or name in taken:
            name = " ".join(column.name for column in group.spellings[0])
        names[id(group)] = told.get(group.lead.name) or (whole[0] if whole else name)
        taken.add(names[id(group)])
    return names


def _golden_spellings(group: Group) -> list[list[str]]:
    """One spelling for each source. A second phone number is compared as an alternative, but is a value of its own."""
    ways: list[list[str]] = []
    seen: set[int] = set()
    for parts in group.spellings:
        if not parts[0].sources & seen or group.kind not in ("phone", "email"):
            ways.append([column.name for column in parts if column.kind != "title"])
            seen |= parts[0].sources
    return ways


def _naming(groups: list[Group], settings: Settings) -> list[Group]:
    told = [group for group in groups if any(column.name in settings.identity for column in group.columns)]
    allowed = [group for group in groups if settings.roles.get(group.lead.name) != SHARED] or groups
    naming = told or [naming_group(allowed)]
    if naming[0].kind == "name" and naming[0].lead.name not in settings.columns and are_people(naming[0], groups):
        naming[0].kind = "person"
        naming[0].spellings = [[replace(column, kind="person") for column in parts] for parts in naming[0].spellings]
    return sorted(naming, key=lambda group: -group.naming_merit)


def _with_aliases(groups: list[Group], naming: Group, settings: Settings) -> list[Group]:
    if naming.kind not in ("person", "firm", "name", "text"):
        return groups
    aliases = [
        group
        for group in groups
        if group.meaning == "alias" and group is not naming and KINDS[group.kind].comparison <= Comparison.PROSE
        if settings.roles.get(group.lead.name) != SHARED
    ]
    naming.spellings += [[replace(column, kind=naming.kind)] for group in aliases for column in group.columns]
    return [group for group in groups if all(group is not alias for alias in aliases)]


def _subject(naming: Group, groups: list[Group]) -> str:
    meanings, kinds = {group.meaning for group in groups}, {group.kind for group in groups}
    if naming.kind in ("person", "address"):
        return "person" if naming.kind == "person" else "premises"
    if "doi" in meanings or ("authors" in meanings and meanings & {"pages", "venue", "year"}):
        return "work"
    if kinds & {"address", "phone"} or ("coordinate" in kinds and "list" not in kinds):
        return "site"
    if naming.kind == "firm" or "coordinate" in kinds:
        return "organisation"
    if "venue" in meanings and "date" in kinds:  # an event, though it has a price
        return "work"
    if meanings & set(_OF_GOODS):
        return "product"
    return "work" if "year" in kinds or meanings & {"maker", "authors", "venue"} else "other"


def _role(group: Group, subject: str, groups: list[Group], settings: Settings) -> str:
    if told := settings.roles.get(group.lead.name):
        return told
    if settings.identity:
        return DESCRIBES if group.meaning == "record" else SHARED
    if group.meaning in _OF_GOODS and subject in ("person", "organisation", "site"):
        return DESCRIBES
    if hinted := next((column.hint.role for column in group.columns if column.hint.role), None):
        return SHARED if hinted == IDENTIFIES and group.meaning == "name" else hinted
    if _is_measure(group, subject):
        return IDENTIFIES
    if group.kind == "code":
        return IDENTIFIES if group.lead.distinct > 0.4 else SHARED
    if subject == "person" and group.kind in ("date", "year"):  # a person's only date, without a header, is of birth
        return IDENTIFIES if not group.meaning and sum(one.kind == group.kind for one in groups) == 1 else SHARED
    if group.kind == "date" and group.meaning == "date" and subject in ("other", "work"):  # of an event or an issue
        return IDENTIFIES
    return IDENTIFIES if (subject, group.kind) in (("person", "email"), ("work", "year")) else SHARED


def _is_measure(group: Group, subject: str) -> bool:
    """A dimension, or a column of quantities with their units such as 500 mg, tells a product's variants apart."""
    if group.meaning == "dimension":
        return subject == "product"
    if group.kind != "number" or group.meaning or subject not in ("product", "other"):
        return False
    return text.share(group.lead.sample, quantities.IN_TEXT) > 0.6


def _informativeness(group: Group) -> float:
    return max(column.filled * column.distinct for column in group.columns) - (group.meaning == "record")


def _length(group: Group) -> tuple[bool, float]:
    return group.kind == "prose", text.mean(group.lead.sample.str.len_bytes())


class _PartReader:
    """Finds how each column is to be read: its dummies, its order of day and month, and whether it lists items."""

    def __init__(self, references: References, naming: Group) -> None:
        self.references, self.naming = references, [column.name for column in naming.columns]
        self.columns_with_na = sum(bool((self._values(name) == NA).any()) for name in references.evidence)

    def part(self, column: Column) -> Part:
        dummies = self._dummies(column)
        # Where one column of words alone has it, NA is a surname or a country.
        worded = KINDS[column.kind].comparison <= Comparison.PERSON
        dummies += [NA.lower()] * (self.columns_with_na >= 1 + worded)
        hashes = sorted(dummy_hashes(pl.Series(dummies, dtype=pl.String))) if dummies else []
        day_first = column.kind != "date" or dates.is_day_first(column.sample)
        return Part(column.name, column.kind, holds_several(column), day_first, hashes)

    def _values(self, name: str) -> pl.Series:
        return text.as_text(self.references.fields[name])

    def _dummies(self, column: Column) -> list[str]:
        """Values far more common than any other in a column of rare ones, on rows that have little else in common."""
        if column.kind in ("category", "place", "number", "year") or KINDS[column.kind].part_of:
            return []
        counts = column.sample.rename("value").value_counts(sort=True)
        tally = counts["count"].to_numpy()
        suspects = counts.filter(pl.col("count") >= DUMMY_RATIO * tally[min(3, len(tally) - 1)])["value"]
        if suspects.is_empty() or len(tally) < (tally.sum() - tally[: len(suspects)].sum()) / 4:
            return []
        witnesses = self.naming
        if column.name in self.naming:
            witnesses = [name for name in self.references.evidence if name not in self.naming]
        if not witnesses:
            return []
        rows = spread_over(self._values(column.name).is_not_null().arg_true())
        values, others = text.folded(self._values(column.name).gather(rows)), self.references.fields.select(witnesses)

        def unrelated(value: str) -> bool:
            """The rows with this value vary as much as any others do. Those of one large entity would not."""
            held = others[rows.filter(values == value)]
            rest = others[rows.filter(values != value).head(len(held))]
            return all(a.n_unique() >= 0.7 * b.n_unique() for a, b in zip(held.head(len(rest)), rest, strict=True))

        return [value for value in suspects if unrelated(value)]
