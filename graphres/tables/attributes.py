"""Which columns are one attribute: parts of one value within a source, and spellings of one value across sources."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import polars as pl

from graphres.core.references import References
from graphres.tables.columns import SEPARATOR, Column, spread_over
from graphres.tables.headers import DESCRIBES, SHARED
from graphres.tables.kinds import IGNORE, KINDS, Comparison, coordinates, dates, quantities, text

NAME_KINDS = {
    "person": 1.0, "firm": 0.8, "text": 0.6, "name": 0.5, "address": 0.0, "prose": -0.5, "email": -0.5, "url": -0.5,
    "category": -1.0, "phone": -1.0,
}  # fmt: skip
#: The merit of any other kind, by its header: a host is named by an address, and a car only by its number.
NAME_MEANINGS = {"name": -0.5, "identifier": -1.5}
#: Two sources' columns are one attribute above this likeness of their values, to which their headers add.
ALIKE, SAME_MEANING, SAME_KIND, BOTH_NAME = 0.35, 0.3, 0.2, 0.3
#: Kinds that say enough alone: two sources' phone numbers are one attribute, even if no number is in both.
TELLING_KINDS = ("person", "address", "phone", "email", "url", "coordinate", "postcode", "date")
#: When two spellings differ in kind, the earlier of these holds for both.
_PRECEDENCE = ("person", "address", "date", "phone", "postcode", "firm", "text", "list", "place", "name", "code")
_NUMERIC = (Comparison.NUMBER, Comparison.YEAR)
#: The kinds that join a column of each kind from beside it, to make one value.
_COMPANIONS = {
    "given": ("title", "middle", "surname", "suffix"),
    "surname": ("middle", "suffix", "title"),
    "person": ("suffix", "title"),
    "address": ("house", "flat"),
    "year": ("month", "day"),
}
_LONE_KINDS = {
    "middle": "name",
    "suffix": "category",
    "title": "category",
    "house": "code",
    "flat": "code",
    "month": "category",
    "day": "number",
}


@dataclass
class Group:
    """An attribute in the making."""

    kind: str
    spellings: list[list[Column]]

    @property
    def lead(self) -> Column:
        return self.spellings[0][0]

    @property
    def columns(self) -> list[Column]:
        return [column for spelling in self.spellings for column in spelling]

    @property
    def sources(self) -> frozenset[int]:
        return frozenset().union(*(column.sources for column in self.columns))

    @property
    def meaning(self) -> str:
        meaning = next((column.hint.meaning for column in self.columns if column.hint.meaning), "")
        return {"given": "name", "surname": "name"}.get(meaning, meaning)

    @property
    def distinct(self) -> float:
        return max(column.distinct for column in self.columns)

    @property
    def filled(self) -> float:
        return max(column.filled for column in self.columns)

    @property
    def naming_merit(self) -> float:
        """How likely it is to name the entity: by its header, its kind, and how full and how varied it is."""
        hint = max((column.hint for column in self.columns), key=lambda hint: hint.naming)
        against = {SHARED: 1.5, DESCRIBES: 4.0}.get(hint.role or "", 0.0) + 2 * (self.meaning == "alias")
        of_kind = NAME_KINDS.get(self.kind, NAME_MEANINGS.get(self.meaning, -3.0))
        return hint.naming - against + of_kind + 2.5 * self.distinct**0.5 + 2 * self.filled

    @cached_property
    def terms(self) -> pl.DataFrame:
        """Each word and trigram of the values, and its `share` among them."""
        if self.kind == "coordinate":
            sample = pl.concat([quantities.as_words(coordinates.degrees(one.sample), 3) for one in self.columns])
        else:
            sample = pl.concat([_comparable(column) for column in self.columns])
        words = sample.str.extract_all(r"\w+").explode().drop_nulls()
        trigrams = pl.concat([("<" + words + ">").str.slice(start, 3) for start in range(8)])
        parts = [" " + words, trigrams.filter(trigrams.str.len_chars() == 3)]
        shares = [part.rename("term").value_counts(normalize=True, name="share") for part in parts]
        return pl.concat(shares).with_columns(pl.col("share") / 2)


def find_groups(columns: list[Column], references: References, told: dict[str, list[list[str]]]) -> list[Group]:
    by_name = {column.name: column for column in columns if column.kind != IGNORE}
    given = [[[by_name.pop(name) for name in names if name in by_name] for names in ways] for ways in told.values()]
    groups = _with_whole_names(_composed(list(by_name.values())), references)
    groups += [_joined([_told(parts) for parts in ways if parts]) for ways in given if any(ways)]
    order = {column.name: at for at, column in enumerate(columns)}
    groups.sort(key=lambda group: min(order[column.name] for column in group.columns))
    return _with_localities(_across_sources(_pooled(groups, references)))


def holds_several(column: Column) -> bool:
    """Whether each item of a value is an alternative, and not a part of it."""
    listing = text.share(column.sample, rf"\w\W*{SEPARATOR}\W*\w")
    if column.hint.meaning == "alias" or column.kind in ("phone", "email", "url"):
        return listing > 0
    return listing > 0.2 and column.kind in ("code", "person", "firm", "name")


def _comparable(column: Column) -> pl.Series:
    kind = KINDS[column.kind]
    if column.kind == "date":  # in any spelling, by its year
        return (dates.instants(column.sample) // 10_000).cast(pl.Int64).cast(pl.String)
    return kind.normal_form(column.sample) if kind.normal_form and kind.comparison == Comparison.CODE else column.sample


def _told(parts: list[Column]) -> Group:
    kinds = {column.kind for column in parts}
    if kinds & {"given", "surname"} or kinds >= {"year", "month"}:
        return Group("date" if "year" in kinds else "person", [parts])
    return Group(min(kinds, key=_precedence) if len(parts) > 1 else _alone(parts[0]).kind, [parts])


def _precedence(kind: str) -> tuple[int, str]:
    return _PRECEDENCE.index(kind) if kind in _PRECEDENCE else len(_PRECEDENCE), kind


def _joined(groups: list[Group]) -> Group:
    """One group with all their spellings. A whole column of another kind is read as the group's kind."""
    kind = min((group.kind for group in groups), key=_precedence)
    spellings = [
        parts if len(parts) > 1 or group.kind == kind else [replace(parts[0], kind=kind)]
        for group in groups
        for parts in group.spellings
    ]
    return Group(kind, spellings)


def _alone(column: Column) -> Group:
    if column.kind in _LONE_KINDS:
        column = replace(column, kind=_LONE_KINDS[column.kind])
    return Group(KINDS[column.kind].part_of or column.kind, [[column]])


def _composed(columns: list[Column]) -> list[Group]:
    """Join each given name to its surname, each street to its number, and so on."""
    free, groups = dict(enumerate(columns)), []
    surname_first = next((column.kind for column in columns if column.kind in ("given", "surname")), "") == "surname"

    def nearest(at: int, kind: str, reach: int = 4) -> list[Column]:
        fitting = [place for place, one in free.items() if one.kind == kind and one.sources & columns[at].sources]
        place = min(fitting, key=lambda place: (abs(place - at), place if surname_first else -place), default=None)
        return [] if place is None or abs(place - at) > reach else [free.pop(place)]

    for kind, companions in _COMPANIONS.items():
        for at in [at for at, column in free.items() if column.kind == kind]:
            if at not in free or (kind == "year" and not any(one.kind == "month" for one in free.values())):
                continue
            parts = [free.pop(at)]
            parts += nearest(at, kind, 1) if kind == "given" and _continued(columns, at) else []
            parts += [part for companion in companions for part in nearest(at, companion)]
            if kind == "given" and parts[-1].kind == "surname" and _continued(columns, columns.index(parts[-1])):
                parts += nearest(columns.index(parts[-1]), "surname", 1)
            whole = "date" if kind == "year" and len(parts) > 1 else KINDS[kind].part_of or kind
            groups.append(Group(whole, [sorted(parts, key=lambda part: part.kind != "house")]))
    for at in [at for at, column in free.items() if column.kind == "coordinate"]:
        if at in free and not text.share(columns[at].sample, coordinates.POINT):
            parts = [free.pop(at), *nearest(at, "coordinate", 1)]
            parts = sorted(parts, key=_is_longitude) if len(parts) > 1 else [replace(parts[0], kind="number")]
            groups.append(Group(parts[0].kind, [parts]))
    return groups + [_alone(column) for column in free.values()]


def _continued(columns: list[Column], at: int) -> bool:
    """Whether the next column goes on with this one, as a second given name does."""
    return at + 1 < len(columns) and columns[at + 1].kind == columns[at].kind


def _is_longitude(column: Column) -> bool:
    return column.hint.meaning == "longitude" or bool((coordinates.degrees(column.sample).abs() > 90).any())


def _values(references: References, column: Column) -> pl.Series:
    return text.as_text(spread_over(references.fields[column.name])).str.to_lowercase()


def _with_whole_names(groups: list[Group], references: References) -> list[Group]:
    """A full name beside its own parts adds only the words that they lack."""
    for group in [group for group in groups if group.kind == "person" and len(group.columns) > 1]:
        surnames = [column for column in group.columns if column.kind == "surname"]
        for other in list(groups) if surnames else ():
            if len(other.columns) > 1 or other.kind not in ("person", "name", "text") or other is group:
                continue
            whole, surname = (pl.lit(_values(references, column)) for column in (other.lead, surnames[0]))
            held = pl.select(whole.str.contains(surname, literal=True)).to_series()
            if held.count() and text.mean(held.drop_nulls()) > 0.6:
                group.spellings[0].append(replace(other.lead, kind="middle"))
                groups = [one for one in groups if one is not other]
    return groups


def _pooled(groups: list[Group], references: References) -> list[Group]:
    """Columns that are alternatives in one source: a home and a mobile number, or a full name where parts are blank."""

    def alternatives(a: Group, b: Group) -> bool:
        if a.kind != b.kind or not a.sources & b.sources or a.meaning != b.meaning:
            return False
        if a.kind in ("phone", "email"):
            return True
        both = _values(references, a.lead).is_not_null() & _values(references, b.lead).is_not_null()
        return a.meaning == "name" and not both.any()

    pooled: list[Group] = []
    for group in groups:
        at = next((at for at, earlier in enumerate(pooled) if alternatives(earlier, group)), None)
        if at is None:
            pooled.append(group)
        else:
            pooled[at] = _joined([pooled[at], group])
    return pooled


def _across_sources(groups: list[Group]) -> list[Group]:
    """Join groups that no source fills both of and whose values look alike, the likeliest first."""
    sources = frozenset().union(*(group.sources for group in groups))
    naming = [
        max((one for one in groups if source in one.sources), key=lambda one: one.naming_merit) for source in sources
    ]
    likeness = {
        (a, b): _likeness(first, second) + BOTH_NAME * all(any(one is own for own in naming) for one in (first, second))
        for (a, first), (b, second) in combinations(enumerate(groups), 2)
        if not first.sources & second.sources and _compatible(first.kind, second.kind)
    }
    members = {at: [at] for at in range(len(groups))}
    for a, b in sorted(likeness, key=lambda pair: -likeness[pair]):
        if likeness[a, b] > ALIKE and not any(
            groups[x].sources & groups[y].sources for x in members[a] for y in members[b]
        ):
            joined = sorted(members[a] + members[b])
            members.update(dict.fromkeys(joined, joined))
    return [_joined([groups[one] for one in joined]) for at, joined in members.items() if at == joined[0]]


def _compatible(a: str, b: str) -> bool:
    first, second = KINDS[a].comparison, KINDS[b].comparison
    if first == second or {first, second} <= {*_NUMERIC, Comparison.CODE} or {a, b} == {"date", "year"}:
        return True
    return max(first, second) <= Comparison.PROSE


def _likeness(a: Group, b: Group) -> float:
    both = a.terms.join(b.terms, on="term").sort("term")
    overlap = float((both["share"] * both["share_right"]).sqrt().sum())
    if a.meaning and b.meaning:
        overlap += SAME_MEANING if a.meaning == b.meaning else -SAME_MEANING / 2
    return overlap + SAME_KIND * (a.kind == b.kind and a.kind in TELLING_KINDS)


def _with_localities(groups: list[Group]) -> list[Group]:
    """Where one source writes the town and postcode into its address, another source's columns for them join theirs."""
    for address in [group for group in groups if group.kind == "address" and len(group.spellings) > 1]:
        for locality in [group for group in groups if group.kind in ("place", "postcode") and len(group.columns) == 1]:
            own = [parts for parts in address.spellings if parts[0].sources == locality.sources]
            others = [parts[0].sample for parts in address.spellings if not parts[0].sources & locality.sources]
            values = locality.lead.sample.filter(locality.lead.sample.str.len_chars() > 2).unique().to_list()
            if own and others and values and text.mean(pl.concat(others).str.contains_any(values)) > 0.3:
                own[0].append(replace(locality.lead, kind="place"))
                groups = [group for group in groups if group is not locality]
    return groups
