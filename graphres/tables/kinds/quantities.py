"""Numbers, prices and durations in columns, and quantities with their units wherever they stand."""

import re

import polars as pl

from graphres.tables.kinds import marks

#: For each base unit, how many of it each other unit is.
_UNITS: dict[str, dict[str, float]] = {
    "gr": {
        "mg": 0.001, "g gr gram grams gramm": 1, "kg kgs kilo kilos kilogram kilograms": 1000,
        "oz ounce ounces": 28.35, "lb lbs pound pounds": 453.6,
    },
    "ml": {"ml": 1, "cl": 10, "dl": 100, "l lt ltr litre litres liter liters": 1000, "gal gallon gallons": 3785},
    "mm": {"mm": 1, "cm": 10, "m meter meters metre metres": 1000, "km": 1e6},
    "in": {"inch inches zoll": 1, "ft feet foot": 12},
    "gb": {"mb": 0.001, "gb go": 1, "tb": 1000},
    "hz": {"hz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9},
    "wt": {"watt watts": 1, "kw": 1000},
    "pk": {"pack pk pcs ct count": 1},
}  # fmt: skip
UNITS = {
    name: (size, base) for base, units in _UNITS.items() for names, size in units.items() for name in names.split()
}
IN_TEXT = rf"\b(\d+(?:[.,]\d+)*)[ -]?({'|'.join(UNITS)})\b"
_IN_TEXT = re.compile(rf"(?<![\w.]){IN_TEXT}")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")

_CURRENCY = "usd|eur|gbp|chf|cad|aud|inr|rs|kr|r|us|y="
NUMBER = rf"^(?:(?:{_CURRENCY})?[^\w-]{{0,2}})(-?\d[\d.,' ]*|-?\.\d+)\W{{0,2}}([a-z]{{0,6}})\.?$"
DURATION = r"^(\d{1,3})(?::|m |min )(\d\d?)(?:s|sec)?$"


def in_base_units(text: str) -> str:
    """The text with each quantity as one marked word: both `1.5 l` and `1500ml` become `$1500ml`."""
    return _IN_TEXT.sub(_as_word, text)


def _as_word(found: re.Match[str]) -> str:
    digits, (size, base) = found[1], UNITS[found[2]]
    digits = digits.replace(",", "" if _THOUSANDS.fullmatch(digits) else ".")
    if digits.count(".") > 1:
        return found[0]
    amount = f"{float(digits) * size:.3f}".rstrip("0").rstrip(".").replace(".", "p")
    return f" {marks.QUANTITY}{amount}{base} "


def numbers(values: pl.Series) -> pl.Series:
    """Float64, from prices, durations, and measures in their base units, in either decimal convention."""
    written, unit = values.str.extract_groups(NUMBER).struct.unnest()
    digits = written.str.replace_all(r"[' ]|[.,]$", "")
    comma_decimal = digits.str.contains(r",(\d{1,2}|\d{4,})$|\..*,|^-?0,|\.\d{3}\.").fill_null(False)
    with_comma = digits.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    plain = with_comma.zip_with(comma_decimal, digits.str.replace_all(",", "", literal=True))
    sizes = unit.replace_strict({name: float(size) for name, (size, _) in UNITS.items()}, default=1.0)
    minutes, seconds = values.str.extract_groups(DURATION).struct.unnest().cast(pl.Float64)
    return (60 * minutes + seconds).fill_null(plain.cast(pl.Float64, strict=False) * sizes)


def years(values: pl.Series) -> pl.Series:
    """Float64. A year of two digits stays below 100, and is compared without its century."""
    whole = values.str.extract(r"\b(1[5-9]\d\d|20\d\d)[a-z]?\b")
    return whole.fill_null(values.str.extract(r"^'?(\d\d)(\.0)?$")).cast(pl.Float64)


def as_words(amounts: pl.Series, decimals: int = 4) -> pl.Series:
    rounded = amounts.round(decimals).cast(pl.String).str.strip_suffix(".0")
    return rounded.str.replace_many({".": "p", "-": "m", "+": ""})
