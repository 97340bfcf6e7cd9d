"""Addresses: the street as the first part, and the house number and the flat as the second."""

import polars as pl

from graphres.tables.kinds import marks, text

_STREET_TYPES = (
    "st street saint", "rd road", "ave avenue av", "blvd boulevard", "dr drive", "ln lane", "ct court", "pl place",
    "hwy highway", "pkwy parkway", "ter terrace", "cres crescent", "sq square", "cl close", "way", "str strasse",
    "rue", "via", "calle", "weg",
)  # fmt: skip
_DIRECTIONS = ("n north", "s south", "e east", "w west", "ne northeast", "nw northwest", "se southeast", "sw southwest")
_FORMS = (
    {word: form for word, form in text.WORD_FORMS.items() if form[0] == marks.FILLER or form.isdigit()}
    | text.spelled_as_first(_STREET_TYPES, marks.LEGAL_FORM)  # it may be left out, but Oak Road is not Oak Lane
    | text.spelled_as_first(_DIRECTIONS, marks.QUALIFIER)
)
_FLAT_WORD = r"(?:\b(?:flat|apt|apartment|unit|suite|ste|room|rm|whg|wohnung|app|appt|piso)\b[. #]*|# ?)"
_FLAT = rf"{_FLAT_WORD}([a-z]?-?\d+-?[a-z]?|[a-z])\b"
_FLOOR = r"\b\d+(?:st|nd|rd|th) (?:floor|fl)\b|\b(?:floor|fl)\.? \d\d?\b"
#: A house number leads the address, or else is the first number that stands alone. An ordinal is a street's name.
_HOUSE = r"\b(\d{1,5})(?:-(\d{1,4}))?([a-z])?\b"
SHAPE = rf"^(?:{_FLAT},? )?\d+(-\d+)?\w?,? +\w*[a-z]|^\D+ \d{{1,3}} ?\w?(,|$)"
POSTCODE = r"^([a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|\d{5}-\d{4}|[a-z]\d[a-z] ?\d[a-z]\d|\d{4} ?[a-z]{2})$"


def words(values: pl.Series) -> pl.Series:
    named = values.str.extract(_FLAT)
    flats = flat(named).fill_null("") if named.count() else ""
    rest = values.str.replace_all(rf"{_FLAT}|{_FLOOR}", " ").str.replace_all(r"(\w)(?:strasse|str\b)", "$1 str")
    houses = house(rest.str.extract(_HOUSE, 0)).fill_null("")
    street = text.plain_words(rest.str.replace(_HOUSE, " ").str.replace_all(r"\b(\d+)(?:st|nd|rd|th)\b", "$1"))
    return houses + text.replaced_words(street, _FORMS) + flats


def house(values: pl.Series) -> pl.Series:
    """The letter of 14a is a flat, so that 14 is its house without the flat."""
    number = text.plain_words(values.str.replace(r"\.0$", "")).str.replace(r"(\d)([a-z])\b", f"$1 {marks.FLAT}$2")
    return marks.SECOND_PART + number + marks.FIRST_PART


def flat(values: pl.Series) -> pl.Series:
    name = values.str.replace(_FLAT_WORD, "").str.replace_all(text.NOT_A_LETTER, "")
    return marks.SECOND_PART + marks.FLAT + name + marks.FIRST_PART


def postcode(values: pl.Series) -> pl.Series:
    """Without the four digits that may follow a ZIP code, and the leading zeros that spreadsheets drop."""
    short = values.str.replace(r"^(\d{5})[- ]?\d{4}$|^(\d+)\.0$", "$1$2")
    return short.str.replace_all(rf"{text.NOT_A_LETTER}|^0+", "")
