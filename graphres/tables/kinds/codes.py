"""Identifiers, phone numbers, and email and web addresses: values that are compared whole, as one word."""

import polars as pl

from graphres.tables.kinds import text

EMAIL = r"^\S+@\S+\.\w+([;,] ?\S+@\S+)*$"
URL = r"^(https?://|www\.)\S+$|^[a-z][a-z\d-]+(\.[a-z\d-]+)*\.(com|org|net|edu|gov|io|de|uk|fr|example)(/\S*)?$"
DOI = r"^(https?://(dx\.)?doi\.org/|doi:? ?)?10\.\d{4,}/"
UUID = r"^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$"
PHONE = r"^\+?[\s().\-/]*(\d[\s().\-/]*){7,15}((x|ext)\W*\d+)?$"
_LONG_ISBN = r"^978[0-9]{10}$"
#: A country's calling code, by the ITU's zones.
_CALLING_CODE = r"^\W*(?:\+|00)\W*(?:[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3})"


def code(values: pl.Series) -> pl.Series:
    bare = values.str.replace(r"^(\d+)\.0$|^(?:https?://(?:dx\.)?doi\.org/|doi:? ?)", "$1")
    dotted = bare.str.contains(r"^\d{1,3}(\.\d{1,3}){2,}$").fill_null(False)  # 10.0.1.11 is not 10.0.11.1
    bare = bare.str.replace_all(".", "p", literal=True).zip_with(dotted, bare)
    bare = bare.str.replace_all(text.NOT_A_LETTER, "")
    return text.rewritten(bare, bare.str.contains(_LONG_ISBN), _short_isbn).str.strip_chars_start("0")


def _short_isbn(long: str) -> str:
    """The ten-digit ISBN of the same book."""
    check = sum(place * int(digit) for place, digit in enumerate(long[3:12], 1)) % 11
    return long[3:12] + "0123456789x"[check]


def phone(values: pl.Series) -> pl.Series:
    """The national number, without a trunk prefix or an extension."""
    national = values.str.replace_all(rf"{_CALLING_CODE}|(x|ext)\W*\d+$|\.0$", "").str.replace_all(r"\D", "")
    return national.str.replace(r"^0+|^1(\d{10})$", "$1")


def email(values: pl.Series) -> pl.Series:
    return values.str.replace(r"^mailto:|\+[^@]*", "").str.replace_all(text.NOT_A_LETTER, "")


def url(values: pl.Series) -> pl.Series:
    return values.str.replace(r"^(https?://)?(www\.)?", "").str.replace_all(text.NOT_A_LETTER, "")


def are_phones(values: pl.Series) -> bool:
    return text.share(values, PHONE) > 0.7 and text.share(values, r"^[+(]|\d[ \-/.]\d+[ \-.]\d|^0\d+ \d{5}") > 0.2


def are_codes(values: pl.Series) -> bool:
    """Short, with digits, and without words."""
    wordy = text.share(values, r"(^| )[a-z]{4,}( |$)") > 0.3
    return text.share(values, r"\d") > 0.6 and text.share(values, r"^(\S{1,4} )?\S+( \S{1,4})?$") > 0.8 and not wordy


def are_serials(values: pl.Series) -> bool:
    """Whole numbers that name a thing: long ones of one width, unlike amounts. Near is not alike there."""
    whole = values.str.extract(r"^(\d+)(\.0)?$").drop_nulls()
    if len(whole) < 0.8 * len(values) or text.share(whole, "00$") > 0.4:
        return False
    widths = whole.str.len_bytes()
    return text.mean(widths >= 7) > 0.8 or text.mean((widths == widths.mode().max()) & (widths >= 4)) > 0.85


def is_counter(values: pl.Series) -> bool:
    """Whether the values only count rows, as 1, 2, 3 or C0001, C0002 do, perhaps with gaps."""
    if len(values) < 5 or not values.head(1000).is_unique().all():
        return False
    counts = values.str.extract(r"^[^\d\s]{0,12}(\d{1,15})$").cast(pl.Int64)
    if counts.has_nulls() or not values.is_unique().all():
        return False
    return text.mean(counts.sort().diff().drop_nulls() <= 2) > 0.7
