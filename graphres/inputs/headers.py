"""Column names: which row holds them, and how they are matched."""

import unicodedata
from collections.abc import Container, Iterable, Sequence

import polars as pl

from graphres import progress
from graphres.errors import InputError

#: The header is among this many rows from the top, empty ones not counted.
TOP_ROWS = 30

Row = Sequence[str | None]


def folded(name: str) -> str:
    """What is left of a name without its letter case and stray spaces."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())


def find(columns: Iterable[str], *names: str) -> str | None:
    """The column that has the first of these names. An exact spelling beats one that differs in case or spaces."""
    spellings = {column: column for column in columns}
    loose = {folded(column): column for column in reversed(spellings)}
    return next((found for name in names if (found := spellings.get(name) or loose.get(folded(name)))), None)


def unused(name: str, taken: Container[str]) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def listed(names: Iterable[str], most: int = 12) -> str:
    """Names for a message."""
    shown = [repr(name[:60]) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def is_filled(cell: str | None) -> bool:
    return bool(cell and cell.strip())


def header_row(top: Sequence[Row], origin: str) -> int:
    """The first of these non-empty rows that reaches over more than half of the table. Rows above it are a title."""
    if not top:
        raise InputError(f"{origin} is empty.")
    filled = [[at for at, cell in enumerate(row) if is_filled(cell)] for row in top]
    margin = min(cells[0] for cells in filled)
    reaches = [cells[-1] + 1 - margin for cells in filled]
    usual = sorted(reaches)[len(reaches) * 3 // 4]
    header = next(row for row, reach in enumerate(reaches) if 2 * reach > usual)
    if header:
        progress.say(f"{origin}: skipped the title {listed([top[0][filled[0][0]] or ''])} above the header.")
    return header


def named(body: pl.DataFrame, header: Row) -> pl.DataFrame:
    """The table under distinct, trimmed names. A column with neither a name nor a value is dropped."""
    given = [(name or "").strip() for name in header]
    spoken_for = set(given)
    columns: dict[str, pl.Series] = {}
    for number, (name, column) in enumerate(zip(given, body, strict=True), 1):
        if name and name not in columns:
            columns[name] = column
        elif name or column.dtype != pl.String or column.str.contains(r"\S").any():
            columns[unused(name or f"column_{number}", spoken_for | columns.keys())] = column
    return pl.DataFrame(columns)


def without_empty_rows(body: pl.DataFrame) -> pl.DataFrame:
    suspects = pl.int_range(body.height, eager=True)
    for column in body:
        cells = column if len(suspects) == body.height else column[suspects]
        suspects = suspects.filter(~cells.str.contains(r"\S").fill_null(False))
    return body.filter(pl.repeat(True, body.height, eager=True).scatter(suspects, False)) if len(suspects) else body
