"""Columns of text and of lists of text: the only two types that a table has once it is read."""

from collections.abc import Sequence

import polars as pl

LIST = pl.List(pl.String)

_STRING = r'"(?:[^"\\\x00-\x1f]|\\["\\nrtbf]|\\u00[01][0-9a-f])*"'
#: Exactly what graphres writes for a list, so that reading one and writing it again changes nothing.
_WRITTEN_LIST = rf"^\[(?:{_STRING}(?:,{_STRING})*)?\]$"


def with_lists(column: pl.Series) -> pl.Series:
    """The column as lists, if all its values are JSON arrays of strings without spaces between them."""
    if column.dtype != pl.String or not str(column.first(ignore_nulls=True)).startswith("["):
        return column
    return column.str.json_decode(LIST) if column.str.contains(_WRITTEN_LIST).all() else column


def with_nulls(column: pl.Series) -> pl.Series:
    """The column with null for empty text, which most formats cannot tell apart."""
    if column.dtype != pl.String or not (empty := column == "").any():
        return column
    return column.set(empty.fill_null(False), None)


def as_list(column: pl.Series) -> pl.Series:
    if column.dtype == LIST:
        return column
    return pl.select(pl.when(column.is_not_null()).then(pl.concat_list(column)).alias(column.name)).to_series()


def trimmed(column: pl.Series) -> pl.Series:
    """One text for each cell, without the spaces around it, and null where nothing is left."""
    text = column.list.join(", ") if column.dtype == LIST else column
    return with_nulls(text.str.strip_chars()) if len(text) else text


def stacked(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """The tables one below the other, with the columns of all. A column that holds lists anywhere does everywhere."""
    lists = {column.name for table in tables for column in table if column.dtype == LIST}
    alike = [table.with_columns(as_list(column) for column in table if column.name in lists) for table in tables]
    return pl.concat(alike, how="diagonal")
