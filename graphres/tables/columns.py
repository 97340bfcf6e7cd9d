"""What each column holds. Its header is a hint, which its values overrule."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from graphres.core.arrays import Ints, numbered
from graphres.core.errors import InputError
from graphres.core.missing import NA
from graphres.core.references import References
from graphres.core.settings import Settings
from graphres.tables.headers import IDENTIFIES, VARIANT, Hint, hints_of
from graphres.tables.kinds import IGNORE, KINDS, addresses, codes, coordinates, dates, firms, people, quantities, text
from graphres.tables.kinds.text import mean, share

#: A column is judged by this many of its values.
SAMPLE = 600
#: Texts of more words than this, on the mean, are prose: they describe a thing, and do not name it.
PROSE_WORDS = 22
#: A list of items in one value, as in `a; b`, `a|b` or `["a", "b"]`.
SEPARATOR = r"""\s*(?:;|\||\*\*|["'], ?["'])\s*"""
_NOT_OF_PEOPLE = ("brand", "category", "position", "variant", "venue", "region", "record")
#: What each hinted kind may look like, by the values alone.
_WORDS = ("person", "given", "firm", "name", "text", "category")
_LOOKS = {
    **dict.fromkeys(("given", "middle", "surname", "suffix", "title", "place"), _WORDS),
    "person": (*_WORDS, "list"),
    "firm": (*_WORDS, "list", "address"),
    "list": (*_WORDS, "prose"),
    "category": (*_WORDS, "number"),
    "name": _WORDS,
    "text": _WORDS,
    "address": (*_WORDS, "list", "code"),
    "house": ("number", "code", "category"),
    "flat": ("number", "code", "category", "name", "text", "address"),
    "postcode": ("number", "code", "year", "category", "phone"),
    "code": ("number", "phone", "year", "date", "url", "postcode", "name", "text"),
    "phone": ("number", "code", "list", "text"),
    "number": ("code", "year", "coordinate"),
    "month": ("number",),
    "day": ("number",),
}


@dataclass(frozen=True)
class Column:
    name: str
    kind: str
    hint: Hint
    #: Folded values, none of them null, from rows all over the table.
    sample: pl.Series
    #: The sources that fill it, and the share of their rows that do.
    sources: frozenset[int]
    filled: float

    @property
    def distinct(self) -> float:
        return self.sample.n_unique() / max(len(self.sample), 1)


def read_columns(references: References, settings: Settings) -> list[Column]:
    _check(settings.columns, references)
    sources = np.zeros(len(references), np.int32) if references.sources is None else numbered(references.sources) + 1
    names = list(references.evidence)
    columns = [
        _column(references.fields[name], hint, sources) for name, hint in zip(names, hints_of(names), strict=True)
    ]
    columns = _with_neighbours(columns)
    return [replace(column, kind=settings.columns.get(column.name, column.kind)) for column in columns]


def spread_over(values: pl.Series, count: int = SAMPLE) -> pl.Series:
    if len(values) <= count:
        return values
    return values.gather(np.random.default_rng(0).choice(len(values), count, replace=False))


def kind_of(sample: pl.Series, hint: Hint, is_list: bool = False) -> str:
    """The kind of a sample of folded values, none of them null."""
    if sample.is_empty() or (share(sample, codes.UUID) > 0.9 and sample.is_unique().all()):
        return IGNORE
    look = _look_of(sample, is_list)
    if hint.kind == "date" and dates.share(sample) + share(sample, dates.SERIAL) > 0.5:
        return "date"
    if hint.kind == "year" and mean(quantities.years(sample).is_not_null()) > 0.7 and look != "date":
        return "year"
    if hint.kind == "month" and mean(dates.month_numbers(sample).is_not_null()) > 0.6:
        return "month"
    if hint.kind == "coordinate" and mean(coordinates.degrees(sample).is_not_null()) > 0.2:
        return "coordinate"
    if hint.kind is not None and look in _LOOKS.get(hint.kind, ()) and _bears_out(sample, hint.kind):
        return hint.kind
    if look in ("given", "person") and hint.meaning in _NOT_OF_PEOPLE:
        return "name"
    if hint.naming and look in ("category", "given", "list", "address"):
        return _look_of_words(sample) if look != "given" else "person"
    return look


def _bears_out(sample: pl.Series, kind: str) -> bool:
    if kind in ("given", "middle", "surname", "person"):
        return share(sample, r"\d") < 0.3 and firms.share(sample) < 0.3
    if kind in ("code", "phone", "postcode"):
        return share(sample, r"\d") > 0.6
    if kind == "address":  # and not a computer's
        return not codes.are_codes(sample) or share(sample, " ") > 0.5
    return kind != "suffix" or share(sample, rf"^{people.SUFFIX}\.?$") > 0.5


def _look_of(sample: pl.Series, is_list: bool) -> str:
    """The kind by the values alone."""
    if share(sample, codes.EMAIL) > 0.6:
        return "email"
    if share(sample, codes.DOI) > 0.6:
        return "code"
    if share(sample, codes.URL) > 0.6:
        return "url"
    look = _look_of_digits(sample) if share(sample, r"\d") > 0.5 else None
    if look in (None, "code") and (is_list or share(sample, rf"\w{SEPARATOR}\w") > 0.3):
        return "list"
    if look:
        return look
    if share(sample, rf"^{people.TITLE}\.?$") > 0.7:
        return "title"
    if sample.n_unique() <= min(30, len(sample) / 8) and mean(sample.str.count_matches(r"\w+")) < 3:
        return "category"
    words = mean(sample.str.count_matches(r"\w+"))
    if share(sample, addresses.SHAPE) > 0.6 and words < 10 and share(sample, r"^(19|20)\d\d\b") < 0.5:
        return "address"
    items = sample.str.count_matches(",") + 1
    if mean(items > 1) > 0.5 and mean(items > 2) > 0.2 and words / mean(items) < 2.7:
        return "list"
    is_given = words < 1.6 and sample.n_unique() > 1 and people.given_share(sample) > 0.35
    return "given" if is_given else _look_of_words(sample)


def _look_of_digits(sample: pl.Series) -> str | None:
    if share(sample, coordinates.POINT) > 0.6 or coordinates.are_degrees(sample):
        return "coordinate"
    if dates.share(sample) > 0.6:
        return "date"
    if codes.are_phones(sample):
        return "phone"
    if share(sample, addresses.POSTCODE) > 0.6:
        return "postcode"
    numbers = quantities.numbers(sample)
    if mean(numbers.is_between(1500, 2100)) > 0.7 and share(sample, r"\d[.,]\d*[1-9]") < 0.1:
        return "year"
    if mean(numbers.is_not_null()) > 0.8 and share(sample, r"^[a-z]+-?\d+[a-z]*$") < 0.3:
        return "code" if codes.are_serials(sample) else "number"
    return "code" if codes.are_codes(sample) else None


def _look_of_words(sample: pl.Series) -> str:
    words = sample.str.count_matches(r"[a-z\d]+|\p{Han}( +\p{Han})?")
    if mean(words) > PROSE_WORDS:
        return "prose"
    of_firms = firms.share(sample)
    if of_firms < 0.15 and (people.whole_share(sample) > 0.25 or share(sample, people.INVERTED) > 0.6):
        return "person"
    if of_firms > 0.2 and mean(words) < 8:
        return "firm"
    return "name" if mean((words <= 4) & ~sample.str.contains(r"\d")) > 0.85 else "text"


def _column(given: pl.Series, hint: Hint, sources: Ints) -> Column:
    values = text.as_text(given)
    held = values.is_not_null() & (values != NA)
    sample = text.folded(spread_over(values.filter(held))).drop_nulls()
    hint = VARIANT if hint == Hint() and text.are_sizes_or_colours(sample) else hint
    counts, sizes = np.bincount(sources, held.to_numpy()), np.bincount(sources)
    counts_rows = not values.has_nulls() and codes.is_counter(values) and hint.role != IDENTIFIES
    idle = counts_rows or (len(sizes) > 1 and len(sample) >= 20 and _follows_source(values, sources))
    kind = IGNORE if idle else kind_of(sample, hint, given.dtype == pl.List)
    filled = counts.sum() / max(sizes[counts > 0].sum(), 1)
    return Column(given.name, kind, hint, sample, frozenset(np.flatnonzero(counts).tolist()), float(filled))


def _follows_source(values: pl.Series, sources: Ints) -> bool:
    """Whether the column only names each source, or counts its rows."""
    parts = [part["value"] for part in pl.DataFrame({"value": values, "source": sources}).partition_by("source")]
    parts = [part.drop_nulls() for part in parts if part.null_count() < len(part)]
    return len(parts) > 1 and (all(map(codes.is_counter, parts)) or all((part == part[0]).all() for part in parts))


def _with_neighbours(columns: list[Column]) -> list[Column]:
    """Kinds that only the columns beside one show: a surname by a given name, a month and a day by a year."""
    columns = list(columns)

    def could_be(at: int, beside: Column, *kinds: str) -> bool:
        if not 0 <= at < len(columns) or columns[at].sources != beside.sources:
            return False
        return columns[at].kind in kinds and columns[at].hint.meaning in ("", "name", "born")

    def highest(at: int) -> float:
        return float(quantities.numbers(columns[at].sample).quantile(0.95) or 0)

    def is_one_name(at: int) -> bool:
        unheaded = could_be(at, columns[at - 1], "name") and not columns[at].hint.meaning
        return unheaded and columns[at].distinct > 0.15 and mean(columns[at].sample.str.count_matches(r"\w+")) < 1.6

    # Two single names that lead a table with dates or email addresses are a person's, in any language.
    kinds = [column.kind for column in columns]
    lead = next((at for at, kind in enumerate(kinds) if kind in _WORDS), len(kinds))
    personal = {"date", "email"} & set(kinds) and not {"given", "surname", "person"} & set(kinds)
    if personal and lead + 1 < len(kinds) and is_one_name(lead) and is_one_name(lead + 1):
        columns[lead] = replace(columns[lead], kind="given")
    for at in range(len(columns)):
        column = columns[at]
        peers = [other.kind for other in columns if other.sources == column.sources]
        if column.kind == "given" and "surname" not in peers:
            after = next((side for side in range(at + 1, len(columns)) if columns[side].filled > 0.5), at)
            for side in (after, at - 1):
                if could_be(side, column, "name") and mean(columns[side].sample.str.count_matches(r"\w+")) < 1.6:
                    columns[side] = replace(columns[side], kind="surname")
                    break
        if column.kind == "surname" and "given" not in peers:
            for side in (at - 1, at + 1):
                if could_be(side, column, "name", "person") and columns[side].hint.meaning == "name":
                    columns[side] = replace(columns[side], kind="given")
                    break
        for step in (1, -1) * (column.kind == "year"):
            month, day = at + step, at + 2 * step
            if could_be(month, column, "number") and could_be(day, column, "number"):
                month, day = sorted((month, day), key=highest)
                if 6 < highest(month) <= 12 < highest(day) <= 31:
                    columns[month], columns[day] = (
                        replace(columns[month], kind="month"),
                        replace(columns[day], kind="day"),
                    )
    return columns


def _check(told: dict[str, str], references: References) -> None:
    kinds = [*KINDS, IGNORE]
    mistakes = [f"there is no column {name!r}" for name in told if name not in references.fields.columns]
    mistakes += [f"{kind!r}, given for {name!r}, is no kind" for name, kind in told.items() if kind not in kinds]
    if mistakes:
        raise InputError(f"In the settings' columns, {'; '.join(mistakes)}. The kinds are {', '.join(kinds)}.")
