"""People's names: given names and a suffix as the first part, and the surname as the second."""

import polars as pl

from graphres.tables.kinds import marks, text
from graphres.tables.kinds.nicknames import given_names
from graphres.tables.vocabulary import all_given_names

TITLE = r"(?:mr|mrs|ms|miss|mx|dr|prof|sir|dame|rev|hon|herr|frau|monsieur|mme|madame|mlle|sra|phd|esq)"
_SEXES = dict.fromkeys(("mr", "sir", "herr", "monsieur"), marks.MAN) | dict.fromkeys(
    ("mrs", "ms", "miss", "dame", "frau", "mme", "madame", "mlle", "sra"), marks.WOMAN
)
SUFFIX = r"(?:jr|jnr|junior|sr|snr|senior|ii|iii|iv|2nd|3rd)"
INVERTED = r"^[a-z'-]+, [a-z.'-]+( [a-z.'-]+)?$"
#: This share of any words may be a given name in some country.
NAMES_BY_CHANCE = 0.3
_PARTICLE = r"(?:van|von|der|den|de|del|della|di|da|dos|du|la|le|ter|ten|bin|al|el|mac|mc|st)"
_GENERATIONS = text.spelled_as_first(("jr jnr junior ii 2nd", "sr snr senior", "iii 3rd", "iv"), marks.QUALIFIER)
_TO_SURNAME = f" {marks.SECOND_PART} "


def whole_name(values: pl.Series) -> pl.Series:
    """From "Ada M. Quill Jr.", "Quill, Ada" or "Quill AM"."""
    names, suffixes = _without_suffix(values)
    inverted = names.str.extract_groups(r"^([^,]*[^, ][^,]*),(.*[^, .].*)$").struct.unnest()
    surname, given = map(text.plain_words, inverted)
    words = text.plain_words(names).str.strip_chars()
    initials_last = words.str.replace(r"^(.*[a-z]{2})((?: [a-z])+)$", f"$2{_TO_SURNAME}$1")
    in_order = words.str.replace(rf"(?:^| )((?:{_PARTICLE} )*[^ ]+)$", f"{_TO_SURNAME}$1")
    ordered = (given + _TO_SURNAME + surname).fill_null(in_order.zip_with(initials_last == words, initials_last))
    in_han = words.str.replace(r"^(\p{Han}) ", f"{marks.SECOND_PART}$1{marks.FIRST_PART}")  # the surname comes first
    return ordered.zip_with(in_han == words, in_han) + f" {marks.FIRST_PART} " + suffixes


def given_name(values: pl.Series) -> pl.Series:
    names, suffixes = _without_suffix(values)
    return text.plain_words(names) + " " + suffixes


def surname(values: pl.Series) -> pl.Series:
    names, suffixes = _without_suffix(values)
    return marks.SECOND_PART + text.plain_words(names) + marks.FIRST_PART + suffixes


def suffix(values: pl.Series) -> pl.Series:
    return text.replaced_words(text.plain_words(values), _GENERATIONS)


def title(values: pl.Series) -> pl.Series:
    """The mark of the sex that a leading title tells, or an empty text."""
    return values.str.extract(rf"^({'|'.join(_SEXES)})\b").replace(_SEXES).fill_null("")


def _without_suffix(values: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The names without titles and suffixes, and the marks and marked words that stand for those."""
    if not values.str.contains(rf"\b(?:{TITLE}|{SUFFIX})\b").any():
        return values, values.clear(len(values)).fill_null("")
    names = values.str.replace_all(rf"^(?:{TITLE}\b\.? *)+|[ ,]+{TITLE}\b\.?", "")
    pattern = rf"[ ,]+({SUFFIX})\b\.?"
    generations = names.str.extract(pattern).replace(_GENERATIONS).fill_null("")
    return names.str.replace(pattern, ""), generations + title(values)


def given_share(values: pl.Series) -> float:
    """Of the values that begin with a known given name."""
    first = values.str.extract(r"^([a-z]+)")
    english, of_any_country = (text.mean(first.is_in(one.implode())) for one in (given_names(), all_given_names()))
    return max(english, of_any_country - NAMES_BY_CHANCE)


def whole_share(values: pl.Series) -> float:
    """Of the values that are two to four words, of which the first, or the first after a comma, is a given name."""
    names = _without_suffix(values)[0]
    shaped = names.str.contains(r"^[a-z.'-]+( [a-z.'-]+,|,)?( [a-z.'-]+){1,3}$")
    named = given_share(names.str.replace(r"^.*, ", "").set(~shaped.fill_null(False), None))
    return max(named, text.mean(title(values) != ""))
