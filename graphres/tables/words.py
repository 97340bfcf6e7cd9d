"""The tokeniser: the kernel that splits a row in normal form into marked words."""

from typing import Any, NamedTuple

import numpy as np

from graphres.core.arrays import Ints, kernel, mixed
from graphres.core.routines import routine
from graphres.tables.kinds import marks
from graphres.tables.vocabulary import FEMALE, MALE

#: A row is read up to this many words, and letters.
MOST_WORDS, MOST_LETTERS = 200, 2000
#: The forms of a word. Two words of one form from `NUMERAL` on, that differ, are a contrast and no slip.
PLAIN, FILLER, HAN, LEGAL_FORM, NUMERAL, LETTER, CODE, QUANTITY, COLOUR, SIZE, QUALIFIER, FLAT = range(12)
#: A number of this many digits is a code, which can be mistyped.
CODE_DIGITS = 6
#: `word_table` lists this many words of a row.
LISTED_WORDS = 60

WORD = np.dtype(
    [
        ("hash", np.uint64),
        ("start", np.int32),
        ("end", np.int32),
        ("letters", np.uint32),  # a bit for each letter or digit in it
        ("weight", np.float32),  # its surprisal
        ("log_count", np.float32),
        ("familiarity", np.float32),  # this and `senses` are from the vocabulary, and only for the row's name
        ("match", np.float32),  # from 0 to 1: how well a word of the other row stands for it
        ("near", np.float32),  # the likeness of a number or code of the other row that differs from it
        ("partner", np.int16),  # the word that stands for it
        ("how", np.uint8),
        ("attribute", np.uint8),
        ("part", np.uint8),
        ("item", np.uint8),
        ("form", np.uint8),
        ("senses", np.uint8),
        ("aside", np.bool_),
        ("fresh", np.bool_),  # no earlier word of the row is the same
        ("elsewhere", np.bool_),  # the other row has it, in any attribute
    ],
    align=True,
)
#: An attribute's words are `first` to `last`. Those of the item that is compared are `low` to `high`.
#: `sex` is that of a title, or 0. The hash leaves out legal forms.
CELL = np.dtype(
    [("hash", np.uint64), *((name, np.int32) for name in ("first", "last", "low", "high", "sex"))], align=True
)

_FIELD_END, _ITEM_END, _SECOND_PART, _FIRST_PART, _ASIDE, _ASIDE_END = (
    ord(mark)
    for mark in (marks.FIELD_END, marks.ITEM_END, marks.SECOND_PART, marks.FIRST_PART, marks.ASIDE, marks.ASIDE_END)
)
_MAN, _WOMAN = ord(marks.MAN), ord(marks.WOMAN)
_ZERO, _NINE, _LAST_ASCII = ord("0"), ord("9"), 127
_FORMS = np.zeros(_ZERO, np.uint8)
for _mark, _form in {
    marks.FILLER: FILLER,
    marks.LEGAL_FORM: LEGAL_FORM,
    marks.DECIMAL: NUMERAL,
    marks.QUANTITY: QUANTITY,
    marks.COLOUR: COLOUR,
    marks.SIZE: SIZE,
    marks.QUALIFIER: QUALIFIER,
    marks.FLAT: FLAT,
}.items():
    _FORMS[ord(_mark)] = _form


class Row(NamedTuple):
    """Room for one split row."""

    #: Without spaces, so that words written apart can be compared with one written together.
    letters: Ints
    words: Any
    cells: Any


@kernel
def empty_row(attributes: int) -> Row:
    return Row(np.zeros(MOST_LETTERS, np.uint8), np.zeros(MOST_WORDS, WORD), np.zeros(attributes, CELL))


@routine
def split(text: Ints, at: int, letters: Ints, words: Any, cells: Any) -> int:
    """Fill a `Row` from the text that begins at `at`, and return its number of words.

    A word's hash is that of `text_hashes`. A plain word that its item repeats is left out.
    """
    count = used = 0
    for attribute in range(len(cells)):
        cell = cells[attribute]
        cell.first, cell.hash, cell.sex = count, np.uint64(attribute + 1), 0
        item = part = form = 0
        aside, item_start = False, count
        while text[at] != _FIELD_END:
            mark = text[at]
            if mark < _ZERO or count == MOST_WORDS or used == MOST_LETTERS:
                at, form = at + 1, _FORMS[mark] if mark < _ZERO else PLAIN
                part = 1 if mark == _SECOND_PART else 0 if mark in (_FIRST_PART, _ITEM_END) else part
                aside = mark == _ASIDE or (aside and mark not in (_ASIDE_END, _ITEM_END))
                cell.sex = MALE if mark == _MAN else FEMALE if mark == _WOMAN else cell.sex
                if mark == _ITEM_END and count > item_start:
                    item, item_start = item + 1, count
                continue
            start, value, bits, digits = used, np.uint64(0xCBF29CE484222325), 0, 0
            while text[at] >= _ZERO and used < MOST_LETTERS:
                letter = letters[used] = text[at]
                value = (value ^ np.uint64(letter)) * np.uint64(0x100000001B3)
                bits |= 1 << (letter & 31)
                digits += letter <= _NINE
                at, used = at + 1, used + 1
            value, length, repeats = mixed(value), used - start, -1
            for earlier in range(count):
                if words[earlier].hash == value:
                    repeats = earlier
            if form == PLAIN and digits:
                form = NUMERAL if digits == length < CODE_DIGITS else CODE
            elif form == PLAIN:
                form = HAN if mark > _LAST_ASCII else LETTER if length == 1 else PLAIN
            if repeats >= item_start and form == PLAIN:
                used = start
                continue
            word = words[count]
            word.hash, word.start, word.end, word.letters, word.fresh = value, start, used, bits, repeats < 0
            word.attribute, word.part, word.item, word.form, word.aside = attribute, part, item, form, aside
            word.familiarity, word.senses = 0, 0
            if form != LEGAL_FORM:
                cell.hash = (cell.hash ^ value) * np.uint64(0x94D049BB133111EB)
            count += 1
        cell.last, cell.low, cell.high = count, cell.first, count
        at += 1
    return count


@kernel
def row_hashes(text: Ints, offsets: Ints) -> Ints:
    """A uint64 for each row, the same for rows that differ only in their spaces."""
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for row in range(len(hashes)):
        value = np.uint64(0xCBF29CE484222325)
        for at in range(offsets[row], offsets[row + 1]):
            if text[at] != ord(" ") or text[at + 1] >= _ZERO:
                value = (value ^ np.uint64(text[at])) * np.uint64(0x100000001B3)
        hashes[row] = mixed(value)
    return hashes


@kernel
def word_table(text: Ints, starts: Ints, attributes: int) -> tuple[Ints, Ints, Ints, Ints]:
    """Each row's cell hashes, 0 for a blank; and the row, hash and attribute of each word that is no filler."""
    letters, words, cells = empty_row(attributes)
    hashes, found = np.zeros((len(starts), attributes), np.uint64), 0
    rows, terms = np.empty(len(starts) * LISTED_WORDS, np.int32), np.empty(len(starts) * LISTED_WORDS, np.uint64)
    places = np.empty(len(rows), np.uint8)
    for row in range(len(starts)):
        for at in range(min(split(text, starts[row], letters, words, cells), LISTED_WORDS)):
            word = words[at]
            if word.fresh and word.form != FILLER and word.form != LEGAL_FORM:
                rows[found], terms[found], places[found], found = row, word.hash, word.attribute, found + 1
        for attribute in range(attributes):
            cell = cells[attribute]
            hashes[row, attribute] = cell.hash if cell.last > cell.first else 0
    return hashes, rows[:found], terms[:found], places[:found]
