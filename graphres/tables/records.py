"""Rows in normal form, as one run of bytes and an array of numbers."""

import os
import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import polars as pl

from graphres.core.arrays import FEW_ROWS, Floats, Ints, kernel, text_bytes
from graphres.core.references import References
from graphres.core.workers import threaded
from graphres.tables.columns import SEPARATOR
from graphres.tables.kinds import KINDS, Comparison, coordinates, dates, marks, quantities, text
from graphres.tables.layout import Attribute, Layout, Part
from graphres.tables.roles import dummy_hashes

#: Rows are joined this many at a time.
ROWS = 100_000
#: A list of alternatives is read up to this many.
MOST_ITEMS = 12


class Records(NamedTuple):
    #: uint8. Each attribute of a row is its normal form, and ends with a tab.
    text: Ints
    offsets: Ints
    #: (rows, numbers) float64, NaN where there is none. `number_places` tells where each attribute's are.
    numbers: Floats
    #: uint8: how many earlier rows have this row's name.
    namesakes: Ints

    def take(self, rows: Ints) -> "Records":
        offsets = np.r_[0, np.cumsum(self.offsets[rows + 1] - self.offsets[rows])]
        return Records(
            _gather(self.text, self.offsets[rows], offsets), offsets, self.numbers[rows], self.namesakes[rows]
        )


class Values(NamedTuple):
    """One attribute or part of every row."""

    words: pl.Series
    numbers: list[pl.Series]


#: The columns that are folded already, by their names.
Folded = dict[str, pl.Series]
#: By the identity of the references, for as long as they live.
_READ: dict[int, tuple[list[Attribute], Records]] = {}


def number_places(layout: Layout) -> Ints:
    """Where each attribute's numbers begin in a row of `Records.numbers`."""
    counts = np.array([number_count(attribute) for attribute in layout.attributes], np.int64)
    return np.cumsum(counts) - counts


def read_records(references: References, layout: Layout) -> Records:
    """A few references are read only once for all questions about them."""
    if len(references) >= FEW_ROWS:
        return _records(references, list(threaded(partial(_read_attribute, references, {}), layout.attributes)))
    key = id(references)
    if key not in _READ:
        weakref.finalize(references, _READ.pop, key)
    if key not in _READ or _READ[key][0] != layout.attributes:
        read = partial(_read_attribute, references, _folded_together(references, layout))
        reading = [_reader(one.kind, os.getpid()).submit(read, one) for one in layout.attributes]
        _READ[key] = layout.attributes, _records(references, [values.result() for values in reading])
    return _READ[key][1]


def _folded_together(references: References, layout: Layout) -> Folded:
    """With few rows, each call of polars costs more than its work."""
    parts = (part for attribute in layout.attributes for parts in attribute.spellings for part in parts)
    names = [part.column for part in parts if not part.several and part.column in references.fields]
    if not names:
        return {}
    cells = text.folded(pl.concat([text.as_text(references.fields[name]) for name in names], rechunk=True))
    return {name: cells.slice(at * len(references), len(references)) for at, name in enumerate(names)}


@cache
def _reader(kind: str, process: int) -> ThreadPoolExecutor:
    """A lasting thread for each kind. Polars keeps only a thread's last 32 patterns compiled, which is too few for a
    whole row, and compiling them takes longer than reading a few rows.
    """
    return ThreadPoolExecutor(1)


def _records(references: References, read: list[Values]) -> Records:
    numbers = [column.to_numpy() for values in read for column in values.numbers]

    def rows(low: int) -> tuple[Ints, Ints]:
        cells = [pl.lit(values.words.slice(low, ROWS)).fill_null("") for values in read]
        joined = pl.select(pl.concat_str([*cells, pl.lit("")], separator=marks.FIELD_END)).to_series()
        letters, offsets = text_bytes(joined)
        return letters, np.diff(offsets)

    letters, lengths = map(np.concatenate, zip(*threaded(rows, range(0, len(references), ROWS)), strict=True))
    table = np.column_stack(numbers) if numbers else np.empty((len(references), 0))
    return Records(letters, np.r_[0, np.cumsum(lengths)], table, _namesakes(read[0].words))


def _namesakes(names: pl.Series) -> Ints:
    hashes = names.hash().to_numpy()
    order = np.argsort(hashes, kind="stable")
    earlier = np.empty(len(names), np.uint8)
    earlier[order] = np.minimum(np.arange(len(names)) - np.searchsorted(hashes[order], hashes[order]), 255)
    return earlier * (names.str.len_bytes().to_numpy() > 0)


def _read_attribute(references: References, folded: Folded, attribute: Attribute) -> Values:
    spellings = [[part for part in parts if part.column in references.fields.columns] for parts in attribute.spellings]
    if not any(references.fields[part.column].count() for parts in spellings for part in parts):
        blank = pl.repeat(None, len(references), dtype=pl.String, eager=True)
        return Values(blank, [blank.cast(pl.Float64)] * number_count(attribute))
    read = [_read_spelling(references, folded, attribute, parts) for parts in spellings if parts]
    if len(read) == 1:
        return read[0]
    if not number_count(attribute):
        return Values(_joined([values.words for values in read], marks.ITEM_END), [])
    words, *numbers = (
        pl.select(pl.coalesce(same)).to_series() for same in zip(*([w, *n] for w, n in read), strict=True)
    )
    return Values(words, numbers)


def number_count(attribute: Attribute) -> int:
    return 2 if attribute.comparison == Comparison.POINT else int(attribute.comparison >= Comparison.NUMBER)


def _joined(parts: list[pl.Series], separator: str) -> pl.Series:
    return pl.select(pl.concat_str(parts, separator=separator, ignore_nulls=True)).to_series()


def _read_spelling(references: References, folded: Folded, attribute: Attribute, parts: list[Part]) -> Values:
    if attribute.comparison == Comparison.PERSON:  # a word that a full name repeats stays a surname
        parts = sorted(parts, key=lambda part: part.kind == "middle")
    read = [
        _from_folded(folded[part.column], part) if part.column in folded else _read_part(references, part)
        for part in parts
    ]
    numbers = [column for values in read for column in values.numbers]
    if attribute.comparison == Comparison.POINT:
        latitudes, longitudes = numbers[0], numbers[-1]
        return Values(coordinates.as_words(latitudes, longitudes), [latitudes, longitudes])
    if attribute.comparison == Comparison.DATE and len(numbers) > 1:
        by_kind = {part.kind: values.numbers[0] for part, values in zip(parts, read, strict=True) if values.numbers}
        terms = [
            by_kind[kind] * size for kind, size in (("year", 10_000), ("month", 100), ("day", 1)) if kind in by_kind
        ]
        days = pl.select(pl.sum_horizontal(terms).replace(0, None)).to_series()
        return Values(dates.as_words(days), [days])
    words = read[0].words if len(read) == 1 else _joined([values.words for values in read], " ")
    count = number_count(attribute)
    return Values(words, numbers[:count] or [words.clear(len(words)).cast(pl.Float64) for _ in range(count)])


def _read_part(references: References, part: Part) -> Values:
    """Each distinct value is brought to its normal form once."""
    values = text.as_text(references.fields[part.column]).fill_null("").rename("value")
    distinct = values.unique()
    places = values.to_frame().join(distinct.to_frame().with_row_index(), on="value", maintain_order="left")["index"]
    words, numbers = _items(distinct, part) if part.several else normal_form(distinct, part)
    return Values(words.gather(places), [column.gather(places) for column in numbers])


def _items(values: pl.Series, part: Part) -> Values:
    lists = values.str.replace_all(SEPARATOR, "\x1f").str.split("\x1f").list.head(MOST_ITEMS)
    items = lists.rename("item").to_frame().with_row_index().explode("item")
    words = normal_form(items["item"].str.strip_chars("[]\"' "), part).words
    joined = (
        items.with_columns(item=words)
        .group_by("index", maintain_order=True)
        .agg(pl.col("item").str.join(marks.ITEM_END))
    )
    return Values(joined["item"], [])


def normal_form(values: pl.Series, part: Part) -> Values:
    return _from_folded(text.folded(values), part)


def _from_folded(clean: pl.Series, part: Part) -> Values:
    kind = KINDS[part.kind]
    if part.dummies:
        clean = clean.set(dummy_hashes(clean).is_in(part.dummies), None)
    if kind.normal_form is not None:
        return Values(kind.normal_form(clean), [])
    if kind.comparison == Comparison.POINT:
        are_points = clean.str.contains(coordinates.POINT).any()
        return Values(clean, list(coordinates.points(clean)) if are_points else [coordinates.degrees(clean)])
    if kind.comparison == Comparison.DATE:
        numbers = dates.numbers(clean, part.day_first)
        words = dates.as_words(numbers)
    else:
        numbers = quantities.years(clean) if kind.comparison == Comparison.YEAR else quantities.numbers(clean)
        numbers = numbers.fill_null(dates.month_numbers(clean)) if part.kind == "month" else numbers
        words = quantities.as_words(numbers)
    return Values(words.fill_null(text.plain_words(clean)) if words.has_nulls() else words, [numbers])


@kernel
def _gather(letters: Ints, starts: Ints, offsets: Ints) -> Ints:
    taken = np.empty(offsets[-1], np.uint8)
    for row in range(len(starts)):
        for at in range(offsets[row + 1] - offsets[row]):
            taken[offsets[row] + at] = letters[starts[row] + at]
    return taken
