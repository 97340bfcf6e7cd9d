"""Dates, with their time of day, in the forms that people and spreadsheets write."""

import polars as pl

from graphres.tables.kinds import text

#: How the months' names begin in English, German, French, Spanish, Italian, Portuguese and Dutch.
MONTHS = (
    "jan|ene|gen", "feb|fev", "mar|maa|mrt|mrz", "apr|avr|abr", "may|mai|mag|mei", "jun|juin|giu",
    "jul|juil|lug", "aug|aou|ago", "sep|set", "oct|okt|ott|out", "nov", "dec|dez|dic",
)  # fmt: skip
TIME = r"[t ]+(\d{1,2}):(\d\d)(?::(\d\d))?(?:\.\d+)? ?([ap]m)?.*$"
#: Excel counts days from the end of 1899. Five digits reach from 1927 to 2064 here.
SERIAL, DAYS_TO_1970 = r"^([1-5]\d{4})(?:\.\d+)?$", 25_569
#: Where one must be chosen, a year of two digits below this is in the 2000s.
PIVOT = 50
_ISO = r"^\d{4}-\d\d-\d\d$"


def numbers(values: pl.Series, day_first: bool = True) -> pl.Series:
    """Float64 YYYYMMDD, and the time as a fraction. Unknown centuries, months and days are zeros. Null is no date."""
    found = values.str.replace_all("-", "", literal=True).cast(pl.Float64, strict=False)
    others = (~values.str.contains(_ISO)).arg_true()
    return found.scatter(others, _parsed(values.gather(others), day_first)) if len(others) else found


def as_words(days: pl.Series) -> pl.Series:
    """YYMMDD: the same with and without a century. A year alone stays a year."""
    whole = days.cast(pl.Int64)
    return (whole // 10_000).cast(pl.String).zip_with(whole % 10_000 == 0, (whole % 10**6).cast(pl.String).str.zfill(6))


def instants(values: pl.Series) -> pl.Series:
    """For values as they were given, a Float64 that sorts them by date and time, or null."""
    clean = text.folded(text.as_text(values))
    day = pl.lit(numbers(clean, is_day_first(clean)))
    century = pl.when(day >= 10**6).then(0).when(day < PIVOT * 10**4).then(20).otherwise(19)
    return pl.select(day + century * 10**6).to_series()


def month_numbers(names: pl.Series) -> pl.Series:
    return _in_digits("1 " + names + " 2000").str.extract(r"^2000-(\d+)-1$").cast(pl.Float64)


def is_day_first(values: pl.Series) -> bool:
    first, second = values.str.extract_groups(r"^(\d\d?)[-/. ](\d\d?)[-/. ]").struct.unnest().cast(pl.Int32)
    return bool((first > 12).sum() >= (second > 12).sum())


def share(values: pl.Series) -> float:
    """Of the values that are whole dates. A serial is none, since any number of five digits could be one."""
    days = numbers(values.filter(~values.str.contains(SERIAL))).cast(pl.Int64).cast(pl.String).str.zfill(8)
    return float(days.str.contains(r"^(00|1[5-9]|20)\d\d(0[1-9]|1[0-2])[0-3]\d$").sum()) / max(len(values), 1)


def _parsed(values: pl.Series, day_first: bool) -> pl.Series:
    written = _in_digits(values.str.replace(TIME, ""))
    serials = (written.str.extract(SERIAL).cast(pl.Int32) - DAYS_TO_1970).cast(pl.Date).cast(pl.String)
    written = serials.fill_null(written).str.replace(r"^(\d{4})(\d\d)(\d\d)(\.0)?$", "$1-$2-$3")
    written = written.str.replace(r"^(\d{4})(\.0)?$", "$1-0-0").str.replace(r"^(\d{4})[-/](\d\d?)$", "$1-$2-0")
    parts = written.str.extract_groups(r"^(?<a>\d{1,4})[-/. ]+(?<b>\d\d?)[-/. ]+(?<c>\d{1,4})\.?$").struct.unnest()
    a, b, c = (pl.col(name).cast(pl.Int64) for name in "abc")
    day = (
        pl.when(a > 31)
        .then(a * 10_000 + b * 100 + c)
        .when((a > 12) | ((b <= 12) & day_first))
        .then(c * 10_000 + b * 100 + a)
        .otherwise(c * 10_000 + a * 100 + b)
    )
    days = parts.select(day).to_series().cast(pl.Float64)
    return days + _time_of_day(values) if values.str.contains(":", literal=True).any() else days


def _in_digits(values: pl.Series) -> pl.Series:
    """Dates with a month's name as day, month and year in digits, or year first where that is sure."""
    if not values.str.contains("[a-z]").any():
        return values
    dated = values.str.replace_all(r"\b(de|of|(mon|tue|wed|thu|fri|sat|sun)[a-z]*)\b", "").str.strip_chars(" ,.")
    dated = dated.str.replace(r"(\d)(st|nd|rd|th|er)\b", "$1").str.replace(r"^([a-z]+)\W+(\d\d?)\b", "$2 $1")
    dated = dated.str.replace(r"^([a-z]+)\W+(\d{4})$", "0 $1 $2")
    named = dated.str.contains(r"^\d\d?\W*[a-z]{3}").fill_null(False)
    for number, month in enumerate(MONTHS, 1):
        dated = dated.str.replace(rf"\W*({month})[a-z]*\W*", f"-{number}-")
    return dated.str.replace(r"^(\d+)-(\d+)-(\d{4})$", "$3-$2-$1").zip_with(named, dated)


def _time_of_day(values: pl.Series) -> pl.Series:
    parts = values.str.extract_groups(TIME).struct.unnest()
    hours, minutes, seconds = (pl.nth(at).cast(pl.Int32).fill_null(0) for at in range(3))
    hours = pl.when(pl.nth(3).is_null()).then(hours).otherwise(hours % 12 + 12 * (pl.nth(3) == "pm"))
    return parts.select(((hours * 60 + minutes) * 60 + seconds).clip(0, 86_399) / 86_400).to_series()
