"""The kinds of value that a column can hold. Each file says how one is recognised and brought to its normal form."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import polars as pl

from graphres.tables.kinds import addresses, codes, firms, people, text


class Comparison(IntEnum):
    """How two values are compared."""

    WORDS = 0
    PERSON = 1
    ADDRESS = 2
    PROSE = 3
    CODE = 4
    NUMBER = 5
    YEAR = 6
    DATE = 7
    POINT = 8


@dataclass(frozen=True)
class Kind:
    comparison: Comparison
    #: From folded values to their normal form. None where that is made from the values' numbers.
    normal_form: Callable[[pl.Series], pl.Series] | None = None
    #: The kind of attribute that a column of this kind is a part of.
    part_of: str | None = None


IGNORE = "ignore"
KINDS = {
    "person": Kind(Comparison.PERSON, people.whole_name),
    "given": Kind(Comparison.PERSON, people.given_name, "person"),
    "middle": Kind(Comparison.PERSON, people.given_name, "person"),
    "surname": Kind(Comparison.PERSON, people.surname, "person"),
    "suffix": Kind(Comparison.PERSON, people.suffix, "person"),
    "title": Kind(Comparison.PERSON, people.title, "person"),
    "firm": Kind(Comparison.WORDS, firms.words),
    "name": Kind(Comparison.WORDS, text.marked_words),
    "text": Kind(Comparison.WORDS, text.marked_words),
    "prose": Kind(Comparison.PROSE, text.plain_words),
    "list": Kind(Comparison.WORDS, text.plain_words),
    "category": Kind(Comparison.WORDS, text.marked_words),
    "address": Kind(Comparison.ADDRESS, addresses.words),
    "house": Kind(Comparison.ADDRESS, addresses.house, "address"),
    "flat": Kind(Comparison.ADDRESS, addresses.flat, "address"),
    "place": Kind(Comparison.WORDS, text.marked_words),
    "postcode": Kind(Comparison.CODE, addresses.postcode),
    "code": Kind(Comparison.CODE, codes.code),
    "phone": Kind(Comparison.CODE, codes.phone),
    "email": Kind(Comparison.CODE, codes.email),
    "url": Kind(Comparison.CODE, codes.url),
    "number": Kind(Comparison.NUMBER),
    "year": Kind(Comparison.YEAR),
    "month": Kind(Comparison.NUMBER, part_of="date"),
    "day": Kind(Comparison.NUMBER, part_of="date"),
    "date": Kind(Comparison.DATE),
    "coordinate": Kind(Comparison.POINT),
}
#: The kinds that a whole attribute can have, in the order of the pair classifier's inputs.
ATTRIBUTE_KINDS = tuple(name for name, kind in KINDS.items() if kind.part_of is None)
