"""Points on the ground, from one column or two."""

import polars as pl

from graphres.tables.kinds import quantities, text

POINT = r"^[a-z\s(\[]*(-?\d{1,3}\.\d+)[\s,;]+(-?\d{1,3}\.\d+)[\s)\]]*$"


def degrees(values: pl.Series) -> pl.Series:
    """Float64. Zero is where geocoders put what they cannot find."""
    found = values.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return found.set(((found == 0) | ~found.is_between(-360, 360)).fill_null(False), None)


def points(values: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Latitudes and longitudes. Well-known text, `POINT(x y)`, has the longitude first."""
    first, second = map(degrees, values.str.extract_groups(POINT).struct.unnest())
    turned = (values.str.starts_with("point") | (first.abs() > 90)).fill_null(False)
    return second.zip_with(turned, first), first.zip_with(turned, second)


def as_words(latitudes: pl.Series, longitudes: pl.Series) -> pl.Series:
    """The squares of about a kilometre and about a hundred metres that each point lies in."""
    wide, narrow = (
        quantities.as_words(latitudes, decimals) + "x" + quantities.as_words(longitudes, decimals)
        for decimals in (2, 3)
    )
    return wide + " " + narrow


def are_degrees(values: pl.Series) -> bool:
    known = values.filter(~values.str.contains(r"^0([.,]0*)?$"))
    decimals = known.str.extract(r"^-?(?:1[0-7]\d|\d\d?)[.,](\d+)$").str.len_bytes()
    return text.mean(decimals > 0) > 0.7 and text.mean(decimals >= 4) > 0.25
