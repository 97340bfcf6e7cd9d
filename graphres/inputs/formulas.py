"""Values that a spreadsheet would run. In CSV they go behind an apostrophe, which the reader takes off again."""

import polars as pl

_NAME = r"[A-Za-z_][\w.]*"
#: With a space before the bracket, only the arguments tell a call from `@ada (work)` or `+1 555 0100 ext (2)`.
_CALL = rf"""{_NAME}\(|{_NAME}\s+\(([^)]*["&(]|\s*\$?[A-Za-z]{{1,3}}\$?\d)"""
#: To a program, as in `cmd|' /c calc'!A0`, or to another file or sheet.
_LINK = r"""\|.*!|['\]]\s*!|!\$?[A-Za-z]{1,3}\$?\d|'#|://"""
#: A value that has apostrophes of its own before a formula gains one too, so that the reader can take off just one.
FORMULA = rf"(?s)^'*[\s\x00]*([=＝]|[-+@－＋＠].*({_CALL}|{_LINK}))"
#: How exports keep a spreadsheet from taking a code for a number: ="02134".
QUOTED_CODE = r'^="([^"]*)"$'


def guarded(table: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """The table with an apostrophe before each such value or column name, and their number."""
    names, count = _guarded(pl.Series(table.columns, dtype=pl.String))
    columns = []
    for name, column in zip(names, table, strict=True):
        column, found = _guarded(column) if column.dtype == pl.String else (column, 0)
        columns.append(column.alias(name))
        count += found
    return pl.DataFrame(columns), count


def unguarded(table: pl.DataFrame) -> pl.DataFrame:
    names = _unguarded(pl.Series(table.columns, dtype=pl.String))
    names = names if names.is_unique().all() else pl.Series(table.columns)
    return pl.DataFrame([_unguarded(column).alias(name) for name, column in zip(names, table, strict=True)])


def _guarded(column: pl.Series) -> tuple[pl.Series, int]:
    runs = column.str.contains(FORMULA).fill_null(False)
    count = int(runs.sum())
    return (("'" + column).zip_with(runs, column) if count else column), count


def _unguarded(column: pl.Series) -> pl.Series:
    if column.str.starts_with('="').any():
        column = column.str.replace(QUOTED_CODE, "$1")
    marked = column.str.starts_with("'")
    if not marked.any():
        return column
    return column.str.slice(1).zip_with((marked & column.str.contains(FORMULA)).fill_null(False), column)
