"""The normal form of each kind of value, so that equal things are spelled alike."""

import polars as pl
from anyascii import anyascii

from graphres.core.missing import PLACEHOLDER

#: Characters of a value that are compared. The rest of a long text adds time and little evidence.
LONGEST = 600
#: How the months' names begin in English, German, French, Spanish, Italian, Portuguese and Dutch.
MONTHS = (
    "jan|ene|gen", "feb|fev", "mar|maa|mrt|mrz", "apr|avr|abr", "may|mai|mag|mei", "jun|juin|giu",
    "jul|juil|lug", "aug|aou|ago", "sep|set", "oct|okt|ott|out", "nov", "dec|dez|dic",
)  # fmt: skip
TIME = r"[t ]+\d{1,2}:\d\d.*$"
NUMBER = r"^(?:(?:usd|eur|gbp|chf|cad|aud|inr|rs|kr|r|us|y=)?[^\w-]{0,2})(-?\d[\d.,' ]*|-?\.\d+)\W{0,2}[a-z]{0,4}\.?$"
DURATION = r"^(\d{1,3})(?::|m |min )(\d\d?)(?:s|sec)?$"
POINT = r"^[a-z\s(\[]*(-?\d{1,3}\.\d+)[\s,;]+(-?\d{1,3}\.\d+)[\s)\]]*$"
#: Words that are written both ways. Abbreviations that only cut a word short are matched without a list.
SHORT_FORMS = {
    "address": {
        "street": "st", "road": "rd", "avenue": "ave", "boulevard": "blvd", "drive": "dr", "lane": "ln", "court": "ct",
        "place": "pl", "highway": "hwy", "parkway": "pkwy", "suite": "ste", "apartment": "apt", "north": "n",
        "south": "s", "east": "e", "west": "w", "strasse": "str",
    },
    "firm": {"limited": "ltd", "incorporated": "inc", "corporation": "corp", "company": "co", "brothers": "bros"},
}  # fmt: skip


def as_text(column: pl.Series) -> pl.Series:
    return column.list.join("; ") if column.dtype == pl.List else column.cast(pl.String)


def folded(values: pl.Series) -> pl.Series:
    """Lower-case ASCII, with placeholders null. Han characters stay, each as a word: too many of them sound alike."""
    values = values.str.slice(0, LONGEST)
    foreign = (values.str.len_bytes() != values.str.len_chars()).arg_true()
    if len(foreign):
        spelled = ["".join(map(_letter, text)) for text in values.gather(foreign).str.normalize("NFKC")]
        values = values.scatter(foreign, spelled)
    values = values.str.to_lowercase().str.strip_chars()
    return values.set(values.str.contains(PLACEHOLDER).fill_null(False), None)


def _letter(character: str) -> str:
    if character.isascii():
        return character
    return f" {character} " if "\u4e00" <= character <= "\u9fff" else anyascii(character)


def normal_form(values: pl.Series, kind: str, day_first: bool = True) -> pl.Series:
    """Folded values as words of letters and digits, with one space between them."""
    if kind == "date":
        values = dates(values, day_first).fill_null(values)
    if kind == "phone":  # the last nine digits are the same with and without a country code or a trunk prefix
        return values.str.replace(r"(x|ext)\W*\d+$", "").str.replace_all(r"\D", "").str.slice(-9)
    if kind == "code":
        return values.str.replace(r"^(\d+)\.0$", "$1").str.replace_all(r"[^\p{Han}a-z0-9]+|^0+", "")
    words = values.str.replace_all("'", "", literal=True).str.replace_all(r"[^\p{Han}a-z0-9]+", " ")
    if kind in SHORT_FORMS:
        forms = {f" {long} ": f" {short} " for long, short in SHORT_FORMS[kind].items()}
        words = (" " + words.str.replace_all(" ", "  ", literal=True) + " ").str.replace_many(forms)
    return words


def date_parts(values: pl.Series) -> pl.DataFrame:
    """The three numbers `a`, `b` and `c` of each date, as text, in the order written. A named month comes second."""
    text = values.str.replace(TIME, "")
    if text.str.contains("[a-z]").any():
        text = text.str.replace_all(r"\b(de|of|(mon|tue|wed|thu|fri|sat|sun)[a-z]*)\b", "").str.strip_chars(" ,.")
        text = text.str.replace(r"(\d)(st|nd|rd|th|er)\b", "$1").str.replace(r"^([a-z]+)\W+(\d\d?)\b", "$2 $1")
        named = text.str.contains(r"^\d\d?\W*[a-z]{3}").fill_null(False)
        for number, month in enumerate(MONTHS, 1):
            text = text.str.replace(rf"\W*({month})[a-z]*\W*", f"-{number}-")
        text = text.str.replace(r"^(\d+)-(\d+)-(\d{4})$", "$3-$2-$1").zip_with(named, text)
    text = text.str.replace(r"^(\d{4})(\d\d)(\d\d)$", "$1-$2-$3")
    return text.str.extract_groups(r"^(?<a>\d{1,4})[-/. ]+(?<b>\d\d?)[-/. ]+(?<c>\d{1,4})\.?$").struct.unnest()


def dates(values: pl.Series, day_first: bool) -> pl.Series:
    """Year, month and day as one run of digits, or null where the value is no date."""
    a, b, c = pl.col("a"), pl.col("b"), pl.col("c")
    day_leads = (a.cast(pl.Int32) > 12) | ((b.cast(pl.Int32) <= 12) & day_first)
    spelled = (
        pl.when(a.str.len_bytes() > 2)
        .then(a + b.str.zfill(2) + c.str.zfill(2))
        .when(day_leads)
        .then(c + b.str.zfill(2) + a.str.zfill(2))
        .otherwise(c + a.str.zfill(2) + b.str.zfill(2))
    )
    return date_parts(values).select(spelled).to_series()


def numbers(values: pl.Series, part: int = 0) -> pl.Series:
    """Float64, from prices, measures and durations in either decimal convention, or from one part of a point."""
    digits = values.str.extract(NUMBER).str.replace_all(r"[' ]|[.,]$", "")
    comma_decimal = digits.str.contains(r",(\d{1,2}|\d{4,})$|\..*,|^-?0,|\.\d{3}\.").fill_null(False)
    with_comma = digits.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    plain = with_comma.zip_with(comma_decimal, digits.str.replace_all(",", "", literal=True))
    minutes, seconds = (values.str.extract(DURATION, group).cast(pl.Float64) for group in (1, 2))
    point = values.str.extract(POINT, part + 1).cast(pl.Float64)
    return point.fill_null(60 * minutes + seconds).fill_null(plain.cast(pl.Float64, strict=False))
