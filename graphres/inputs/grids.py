"""The rows below the header of a CSV file or a sheet, without those that are no records."""

import re

import polars as pl

from graphres.core import progress
from graphres.inputs.headers import Row, is_filled, listed, named

#: What a spreadsheet calls its last row. `Total` alone is also a company, so the figures beside it must bear it out.
TOTAL = r"(?i)^\W*((grand|overall|sub)[ -]?)?(totals?|totale|totaal|totalt|sum|suma|summe|summa|gesamt\w*|razem|итого|всего|合计|总计|合計|total g[eé]n[eé]ral)\W*$"  # noqa: E501
SURE_TOTAL = r"(?i)grand|overall|sub|totals|general|général|gesamt|summe|razem|итого|всего|[计計:]"
FIGURE = r"^\W*(\p{Lu}{3} )?\W*\d[\d\s.,'’]*(\p{Lu}{3}|kr)?\W*$"
#: A figure may be rounded to a whole number.
ROUNDING = 0.5
UNIT = r"(?i)^\s*(\(\D{1,12}\)|\[\D{1,12}\]|\p{Sc}|%|°[cf]|[kmc]?[gml]|usd|eur|gbp|pcs|days|years)\s*$"
SAMPLE = 100
#: It ends a table that was copied from a chat or from Markdown.
CODE_FENCE = "```"
#: Markdown and the consoles of databases rule off the header, and the consoles end with a count of the rows.
RULE, ROW_COUNT = r"[\s:+]*-{2}[-\s:+]*", r"\s*\(\d+ rows?( affected)?\)\s*"


def as_table(body: pl.DataFrame, header: Row, origin: str) -> pl.DataFrame:
    body = _without_repeated_header(without_empty_rows(body), header, origin)
    if body.height > 1 and _is_only(RULE, body.row(0)):
        progress.say(f"{origin}: skipped the line of dashes below the header.")
        body = body.slice(1)
    if body.height > 1 and _is_units(body.head(SAMPLE)):
        progress.say(f"{origin}: skipped the units below the header: {listed(filter(None, body.row(0)), 4)}.")
        body = body.slice(1)
    for ending in (CODE_FENCE, ROW_COUNT):
        if body.height and _is_only(ending, body.row(-1)):
            body = body.head(-1)
    if body.height > 2 and _is_totals(body.row(-1), body.head(-1)):
        progress.say(f"{origin}: skipped the totals in the last row: {listed(filter(None, body.row(-1)), 4)}.")
        body = body.head(-1)
    return named(body, header)


def without_empty_rows(body: pl.DataFrame) -> pl.DataFrame:
    suspects = pl.int_range(body.height, eager=True)
    for column in body:
        cells = column if len(suspects) == body.height else column[suspects]
        suspects = suspects.filter(~cells.str.contains(r"\S").fill_null(False))
    return _without(body, suspects)


def _without(body: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
    return body.filter(pl.repeat(True, body.height, eager=True).scatter(rows, False)) if len(rows) else body


def _without_repeated_header(body: pl.DataFrame, header: Row, origin: str) -> pl.DataFrame:
    """Files that were joined end to end have their header again, and perhaps their BOM."""
    names = [(column, name) for column, name in zip(body, header, strict=True) if is_filled(name)]
    if len(names) < 2:
        return body
    rows = (names[-1][0] == names[-1][1]).arg_true()
    for column, name in names[:-1]:
        rows = rows.filter(column[rows].str.strip_prefix("\ufeff") == name)
    if len(rows):
        progress.say(f"{origin}: skipped the header where it comes again, in {progress.counted(len(rows), 'row')}.")
    return _without(body, rows)


def _is_only(pattern: str, row: Row) -> bool:
    return all(re.fullmatch(pattern, cell) for cell in row if cell)


def _is_units(top: pl.DataFrame) -> bool:
    """Whether the first row has nothing but a unit above some columns of figures."""
    filled = [column for column in top if is_filled(column[0])]
    return all(
        column[:1].str.contains(UNIT)[0]
        and column[1:].str.contains(r"\d").any()
        and column[1:].str.contains(r"\d|^\s*$").all()
        for column in filled
    )


def _is_totals(last: Row, above: pl.DataFrame) -> bool:
    cells = pl.Series([cell if is_filled(cell) else None for cell in last], dtype=pl.String)
    is_figure = cells.str.contains(FIGURE)
    words = cells.filter(~is_figure)
    if len(words) != 1 or not words.str.contains(TOTAL)[0]:
        return False
    if words.str.contains(SURE_TOTAL)[0]:
        return True
    return any(_sums_up(cells[at : at + 1], above.to_series(at)) for at in is_figure.arg_true())


def _sums_up(figure: pl.Series, column: pl.Series) -> bool:
    """Whether it is the column's sum or count, with either decimal mark."""
    for mark in ".,":
        total, values = (
            cells.str.replace_all(rf"[^\d{mark}-]", "").str.replace(",", ".").cast(pl.Float64, strict=False)
            for cells in (figure, column)
        )
        if total[0] is not None and (abs(total[0] - values.sum()) <= ROUNDING or total[0] == column.count()):
            return True
    return False
