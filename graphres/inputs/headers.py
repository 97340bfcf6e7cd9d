"""Column names: how they are matched, and made distinct."""

import re
import unicodedata
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache

import polars as pl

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
