"""A column as the hard rules and the blocks compare it: by its kind's normal form, where that loses no difference.

How a column is compared is settled once, on the whole input, and stored with the settings. After that, a value's form
depends on no other value, so a record that comes alone is read as the others were.
"""

import polars as pl

from graphres.core.missing import NA, NO_IDENTIFIER
from graphres.core.references import References
from graphres.tables.columns import kind_of, spread_over
from graphres.tables.headers import hints_of
from graphres.tables.kinds import KINDS, Comparison, codes, dates, quantities, text

#: What may follow the kind in the way that a column is compared.
MONTH_FIRST, NA_IS_A_VALUE = ", month first", ", NA is a value"
#: A number of more digits than this is not exact as a float.
EXACT_DIGITS = 15
#: A country's calling code, by the ITU's zones.
_CALLING_CODE = r"^\W*(?:\+|00)\W*(?:[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3})"


def way_to_compare(references: References, column: str, told: str | None) -> str:
    given = spread_over(text.as_text(references.fields[column]).drop_nulls())
    others = given.filter(given != NA)
    sample = text.folded(others).drop_nulls()
    sample = sample.filter(~sample.str.contains(NO_IDENTIFIER))
    kind = told if told in KINDS else kind_of(sample, hints_of([column])[0])
    kind = kind if kind in KINDS else "code" if text.share(sample, codes.UUID) else "name"
    if kind == "date" and not dates.is_day_first(sample):
        return kind + MONTH_FIRST
    # Among such values as EU and APAC, and in no other column, NA is not R's null.
    if text.share(others, r"^\p{Lu}{2,5}$") > 0.8:
        elsewhere = (text.as_text(values) for values in references.fields if values.name != column)
        return kind + NA_IS_A_VALUE * (not any((values == NA).any() for values in elsewhere))
    return kind


def comparable(column: pl.Series, way: str, *, identifying: bool = False) -> pl.Series:
    """Text, and null where a value says nothing. An `identifying` column has more placeholders, such as `pending`."""
    kind = way.partition(",")[0]
    if column.dtype == pl.List:
        column, kind = column.list.eval(pl.element().str.to_lowercase()).list.sort().list.join("; "), "list"
    values = column.unique()
    clean = text.folded(values)
    blank = (values.str.strip_chars() == NA) & (identifying or not way.endswith(NA_IS_A_VALUE))
    if identifying or KINDS[kind].comparison >= Comparison.CODE:
        blank |= clean.str.contains(NO_IDENTIFIER) & (identifying or KINDS[kind].comparison != Comparison.NUMBER)
    forms = _forms(clean.set(blank.fill_null(False), None), kind, not way.endswith(MONTH_FIRST)).replace("", None)
    forms = values.str.to_lowercase().zip_with((values.str.len_chars() > text.LONGEST).fill_null(False), forms)
    return column.replace_strict(values, forms, default=None, return_dtype=pl.String)


def _forms(values: pl.Series, kind: str, day_first: bool) -> pl.Series:
    normal_form, comparison = KINDS[kind].normal_form, KINDS[kind].comparison
    if kind == "email":
        return _only(values.str.strip_prefix("mailto:"), values.str.contains("@"))
    if kind == "phone":
        national = values.str.replace_all(rf"{_CALLING_CODE}|\.0$", "").str.replace_all(r"\D", "")
        return national.str.replace(r"^0+|^1(\d{10})$", "$1")
    if comparison == Comparison.CODE and normal_form:
        return normal_form(values)
    if kind in ("person", "firm", "address", "text") and normal_form:
        return _words(text.plain_words(normal_form(values)))
    if kind == "date":
        days = dates.numbers(values, day_first)
        days += (days < 10**6) * (19 + (days < dates.PIVOT * 10**4).cast(pl.Int64)) * 10**6
        return days.round(6).cast(pl.String).fill_null(_only(_words(values), values.str.contains(r"\d")))
    if comparison in (Comparison.NUMBER, Comparison.YEAR):
        unit = values.str.extract(quantities.NUMBER, 2).fill_null("")
        exact = unit.is_in(["", *quantities.UNITS]) & (values.str.count_matches(r"\d") <= EXACT_DIGITS)
        amounts = _only(quantities.numbers(values), exact).round_sig_figs(EXACT_DIGITS)
        words = _only(_words(values), values.str.contains(r"\d") | (kind != "year"))
        return amounts.cast(pl.String).str.strip_suffix(".0").fill_null(words)
    return _words(values)


def _words(values: pl.Series) -> pl.Series:
    """Without punctuation, but for the signs of `-1`, `A+`, `A-` and `C#`."""
    values = values.str.replace(r"^(-?\d+)\.0$", "$1").str.replace_all("'", "", literal=True)
    return values.str.extract_all(r"(?:^-\d|[\p{Han}a-z\d])[a-z\d]*(?:[+#]+|-$)?").list.join(" ")


def _only(values: pl.Series, where: pl.Series) -> pl.Series:
    return values.set(~where.fill_null(False), None)
