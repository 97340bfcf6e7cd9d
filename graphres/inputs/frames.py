"""Typed tables as text: Parquet files, and polars and pandas frames."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from graphres.core.errors import InputError
from graphres.inputs import headers, limits
from graphres.inputs.content import Content
from graphres.inputs.records import text_column
from graphres.inputs.values import LIST


def read_parquet(content: Content) -> pl.DataFrame:
    origin = content.origin
    try:
        scan = pl.scan_parquet(content.data)
        limits.check_shape(scan.select(pl.len()).collect().item(), len(scan.collect_schema()), origin, content.packed)
        frame = scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{origin} cannot be read as Parquet: {str(error).splitlines()[0]}.") from None
    table = from_columns(frame.get_columns(), origin)
    limits.check_unpacked(sum(int(limits.cell_bytes(column).sum()) for column in table), content.packed, origin)
    return table


def from_frame(frame: Any, origin: str) -> pl.DataFrame:
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame):
        return from_columns(frame.get_columns(), origin)
    if hasattr(frame, "reset_index") and hasattr(frame, "columns"):
        return from_pandas(frame, origin)
    raise InputError(f"Expected a path, or a pandas or polars data frame, but got {type(frame).__name__}.")


def from_columns(columns: list[pl.Series], origin: str) -> pl.DataFrame:
    return _table([text for column in columns for text in _texts(column, origin, 1)])


def from_pandas(frame: Any, origin: str) -> pl.DataFrame:
    """Goes through numpy and Python objects, because polars' own conversion needs pyarrow."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns: list[pl.Series] = []
    for name, column in frame.items():
        values = column.to_numpy()
        if values.dtype.kind in "iufb" and not hasattr(column.dtype, "na_value") or values.dtype.kind == "M":
            series = pl.Series(values.astype("datetime64[us]") if values.dtype.kind == "M" else values)
        else:
            series = text_column(column.astype(object).where(column.notna(), None).tolist(), origin)
        columns += _texts(series.alias(str(name)), origin, 1)
    return _table(columns)


def _table(columns: list[pl.Series]) -> pl.DataFrame:
    body = pl.DataFrame({str(at): column for at, column in enumerate(columns)})
    return headers.named(body, [column.name for column in columns])


def _texts(column: pl.Series, origin: str, depth: int) -> Iterator[pl.Series]:
    """The column as text, or one column for each field of a struct."""
    limits.check_nesting(depth, origin)
    if column.dtype == pl.Struct:
        for field in column.struct.unnest():
            yield from _texts(field.alias(f"{column.name}.{field.name}"), origin, depth + 1)
    elif column.dtype == LIST:
        yield column.list.drop_nulls()
    elif column.dtype.is_nested() or column.dtype in (pl.Object, pl.Duration):
        yield text_column(column.to_list(), origin).alias(column.name)
    else:
        try:
            yield _plainest(column).cast(pl.String)
        except pl.exceptions.PolarsError:
            held = "bytes that are not UTF-8" if column.dtype == pl.Binary else f"{column.dtype}, not text"
            raise InputError(f"{origin}: column {column.name!r} holds {held}. Convert it or leave it out.") from None


def _plainest(column: pl.Series) -> pl.Series:
    """Undo what pandas does to whole numbers with gaps (7 becomes 7.0) and to dates (they gain a midnight)."""
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype == pl.Datetime:
        if (column.dt.truncate("1d") == column).all():
            return column.dt.date()
        return column.cast(pl.String).str.replace(r"\.0+($|[+-])", "$1")
    return column
