"""Any table, from a file or a frame, as columns of text. Nothing is ever taken for a number or a missing value."""

import os
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import polars as pl

from graphres.core.errors import InputError
from graphres.inputs import frames, limits
from graphres.inputs.delimited import read_delimited
from graphres.inputs.records import read_json_lines
from graphres.inputs.values import with_lists, with_nulls


class PandasFrame(Protocol):
    def reset_index(self) -> Any: ...


Source: TypeAlias = str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | PandasFrame


def path_of(source: Source) -> Path | None:
    return Path(source) if isinstance(source, str | os.PathLike) else None


def origin_of(source: Source) -> str:
    """What a message calls the source."""
    return str(path_of(source) or "the data frame")


def read_table(source: Source) -> pl.DataFrame:
    """Every column is String or List(String), under a distinct name. Empty text is null."""
    origin = origin_of(source)
    if path := path_of(source):
        table = _read_file(path)
    elif isinstance(source, pl.DataFrame | pl.LazyFrame):
        table = frames.from_polars(source.lazy().collect(), origin)
    elif hasattr(source, "reset_index") and hasattr(source, "columns"):
        table = frames.from_pandas(source, origin)
    else:
        raise InputError(f"Expected a path, or a pandas or polars data frame, but got {type(source).__name__}.")
    limits.check_shape(*table.shape, origin)
    limits.check_cells(table, origin)
    return pl.DataFrame([with_lists(with_nulls(column)) for column in table])


def _read_file(path: Path) -> pl.DataFrame:
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if path.is_dir():
        raise InputError(f"{path} is a folder, and a table is needed here.")
    if not os.access(path, os.R_OK):
        raise InputError(f"Cannot read {path}: permission denied.")
    match Path(path.name.lower().removesuffix(".gz")).suffix:
        case ".parquet" | ".pq":
            return frames.read_parquet(path)
        case ".xlsx" | ".xlsm":
            from graphres.inputs.sheets import read_sheet

            return read_sheet(path)
        case ".jsonl" | ".ndjson" | ".json":
            return read_json_lines(path)
        case ".xls" | ".xlsb" | ".ods" | ".numbers" | ".zip" | ".bz2" | ".xz" | ".zst" as suffix:
            raise InputError(f"{path}: {suffix} files are not read. Give CSV, TSV, Parquet, JSON Lines or xlsx.")
    return read_delimited(path)
