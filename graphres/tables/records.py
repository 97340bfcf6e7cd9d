"""Rows in normal form, as one run of bytes, and the kernel that splits a row into words."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from graphres.core.arrays import Floats, Ints, kernel, text_bytes
from graphres.core.references import References
from graphres.core.workers import threaded
from graphres.tables import spelling
from graphres.tables.kinds import NUMERIC
from graphres.tables.layout import Field, Layout, dummy_hashes, values_of

#: A row is read up to this many words, and letters.
MOST_WORDS, MOST_LETTERS = 200, 2000
TAB, SPACE, NINE = 9, 32, 57
ROWS = 100_000

WORD = np.dtype(
    [
        ("hash", np.uint64),
        ("start", np.int32),
        ("end", np.int32),
        ("field", np.int32),
        ("letters", np.uint32),  # a bit for each letter or digit in it
        ("weight", np.float32),
        ("match", np.float32),
        ("digits", np.bool_),
        ("fresh", np.bool_),  # not a repeat of an earlier word of the row
    ],
    align=True,
)
#: A field's words are `first` to `last`, and its letters `start` to `end`.
CELL = np.dtype(
    [("hash", np.uint64), ("first", np.int32), ("last", np.int32), ("start", np.int32), ("end", np.int32)], align=True
)


class Records(NamedTuple):
    #: uint8. Each field of a row is words with spaces between them, and ends with a tab.
    text: Ints
    offsets: Ints
    #: (rows, numeric fields) float64, NaN where there is none.
    numbers: Floats

    def take(self, rows: Ints) -> "Records":
        offsets = np.r_[0, np.cumsum(self.offsets[rows + 1] - self.offsets[rows])]
        return Records(_gather(self.text, self.offsets[rows], offsets), offsets, self.numbers[rows])


def read_records(references: References, layout: Layout) -> Records:
    read = list(threaded(lambda field: _read_field(references, field), layout.fields))
    numbers = [column.gather(places).to_numpy() for _, places, column in read if column is not None]

    def rows(low: int) -> tuple[Ints, Ints]:
        cells = [words.gather(places[low : low + ROWS]) for words, places, _ in read]
        text, offsets = text_bytes(pl.select(pl.concat_str([*cells, pl.lit("")], separator="\t")).to_series())
        return text, np.diff(offsets)

    text, lengths = map(np.concatenate, zip(*threaded(rows, range(0, len(references), ROWS)), strict=True))
    offsets = np.r_[0, np.cumsum(lengths)]
    return Records(text, offsets, np.column_stack(numbers) if numbers else np.empty((len(references), 0)))


def _read_field(references: References, field: Field) -> tuple[pl.Series, pl.Series, pl.Series | None]:
    """The words of each distinct value, each reference's place among those values, and their numbers if numeric."""
    values = values_of(references, field.columns).fill_null("").rename("value")
    distinct = values.unique()
    places = values.to_frame().join(distinct.to_frame().with_row_index(), on="value", maintain_order="left")["index"]
    clean = spelling.folded(distinct)
    if field.dummies:
        clean = clean.set(dummy_hashes(clean).is_in(field.dummies), None)
    words = spelling.normal_form(clean, field.kind, field.day_first)
    if field.kind not in NUMERIC:
        return words.fill_null(""), places, None
    numbers = spelling.numbers(clean, field.part)
    if field.kind == "coordinate":
        numbers = numbers.set((numbers == 0).fill_null(False), None)  # where geocoders put what they cannot find
    rounded = numbers.round(2 if field.kind == "coordinate" else 4).cast(pl.String).str.strip_suffix(".0")
    spelled = rounded.str.replace_many({".": "p", "-": "m", "+": ""})
    words = spelled if field.kind == "coordinate" else spelled.fill_null(words)
    return words.fill_null(""), places, numbers


@kernel
def _gather(text: Ints, starts: Ints, offsets: Ints) -> Ints:
    taken = np.empty(offsets[-1], np.uint8)
    for row in range(len(starts)):
        for at in range(offsets[row + 1] - offsets[row]):
            taken[offsets[row] + at] = text[starts[row] + at]
    return taken


@kernel
def workspace(fields: int) -> tuple[Ints, Any, Any]:
    """Room for one split row: its letters without spaces, its words and its cells."""
    return np.zeros(MOST_LETTERS, np.uint8), np.zeros(MOST_WORDS, WORD), np.zeros(fields, CELL)


@kernel
def split(text: Ints, at: int, letters: Ints, words: Any, cells: Any) -> int:
    """Fill a workspace from the row that begins at `at`, and return its number of words."""
    count = used = 0
    for field in range(len(cells)):
        cell = cells[field]
        cell.first, cell.start, cell.hash = count, used, np.uint64(field + 1)
        while text[at] != TAB:
            if text[at] == SPACE or count == MOST_WORDS or used == MOST_LETTERS:
                at += 1
                continue
            start, value, bits, digits = used, np.uint64(0xCBF29CE484222325), 0, False
            while text[at] > SPACE and used < MOST_LETTERS:
                letter = letters[used] = text[at]
                value = (value ^ np.uint64(letter)) * np.uint64(0x100000001B3)
                bits |= 1 << (letter & 31)
                digits |= letter <= NINE
                at, used = at + 1, used + 1
            word = words[count]
            word.hash = (value ^ (value >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
            word.start, word.end, word.field, word.letters, word.digits = start, used, field, bits, digits
            fresh = True
            for earlier in range(count):
                fresh &= words[earlier].hash != word.hash
            word.fresh = fresh
            cell.hash = (cell.hash ^ word.hash) * np.uint64(0x94D049BB133111EB)
            count += 1
        cell.last, cell.end = count, used
        at += 1
    return count
