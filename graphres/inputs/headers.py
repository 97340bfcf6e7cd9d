"""Column names: which row holds them, and how they are matched."""

import re
import unicodedata
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from statistics import median_low

import polars as pl

from graphres.core import progress
from graphres.core.errors import InputError

#: The header is among this many rows from the top, empty ones not counted.
TOP_ROWS = 30
#: An e-mail address, a date and a long number.
NEVER_NAMES = (r"[^@\s]{1,64}@[\w-]+\.[\w.-]+", r"\d{1,4}[-./]\d\d?[-./]\d{1,4}", r"\d{5,}")

Row = Sequence[str | None]


def folded(name: str) -> str:
    """What is left of a name without its letter case and stray spaces."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())


def find(columns: Iterable[str], *names: str) -> str | None:
    """The column that has the first of these names. `First Name` is `first_name`, unless a column is spelled so."""
    exact = {column: column for column in columns}
    loose = {_loose(column): column for column in reversed(exact)}
    return next((found for name in names if (found := exact.get(name) or loose.get(_loose(name)))), None)


@lru_cache(maxsize=8192)
def _loose(name: str) -> str:
    return re.sub(r"(?<=\w)[ -](?=\w)", "_", folded(name))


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
    """The first of these non-empty rows that names more than half of the columns. Rows above it are a title."""
    if not top:
        raise InputError(f"{origin} is empty.")
    filled = [[at for at, cell in enumerate(row) if is_filled(cell)] for row in top]
    margin = min(cells[0] for cells in filled)
    width = median_low(cells[-1] + 1 - margin for cells in filled[len(top) // 2 :])
    # The first column counts as named even when it is not: pandas and R put their row numbers there.
    counts = [len({margin, *cells}) for cells in filled]
    header = next((row for row, count in enumerate(counts) if 2 * count > width), 0)
    if header + 2 < len(top) and counts[header] < counts[header + 1]:
        # Names of groups of columns, or a line such as "Printed, 2 May", with the real names below.
        header += not _has_number(top[header + 1]) and all(map(_has_number, top[header + 2 :]))
    if header + 1 < len(top):
        _refuse_values(top[header], top[header + 1], origin)
    if header:
        progress.say(f"{origin}: skipped the title {listed([top[0][filled[0][0]] or ''])} above the header.")
    return header


def _has_number(row: Row) -> bool:
    return any((cell or "").strip()[:1].isdigit() for cell in row)


def _refuse_values(header: Row, below: Row, origin: str) -> None:
    """A first record that was taken for the header would be lost."""
    for name, value in zip(header, below, strict=False):
        if any(all(re.fullmatch(shape, (cell or "").strip()) for cell in (name, value)) for shape in NEVER_NAMES):
            raise InputError(
                f"{origin} seems to have no header: {listed([name or ''])} is a value. "
                "Start with a row that names every column."
            )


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
