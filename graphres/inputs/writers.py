"""Files that graphres writes. Each appears whole or not at all, and none replaces an input."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, Literal

import polars as pl

from graphres.core.errors import GraphresError, InputError

Place = str | os.PathLike[str]

TEXT_FORMATS = (".csv", ".tsv", ".jsonl", ".ndjson")
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767


def check_output(path: Place, inputs: Iterable[object] = ()) -> None:
    """Refuse, before any work is done, a path that cannot be written or that is an input. Frames are passed over."""
    path = Path(path)
    try:
        target = path.resolve()
        for given in (Path(source) for source in inputs if isinstance(source, str | os.PathLike)):
            if target == given.resolve() or (target.exists() and given.exists() and target.samefile(given)):
                raise InputError(f"{path} is also an input, and would be overwritten. Choose another name.")
            if given.is_dir() and target.is_relative_to(given.resolve()) and target.parent != given.resolve():
                raise InputError(f"{path} is among the pages of the input {given}. Choose another folder.")
        if target.exists() and not target.is_file():
            raise InputError(f"{path} is a folder or a device. Give the name of a file.")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"Cannot write {path}: it is read-only.")
        tempfile.TemporaryFile(dir=target.parent).close()
    except FileNotFoundError:
        raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def check_table(path: Place, rows: int = 0) -> str:
    """The format that the name asks for, such as `.csv`. It must exist and have room for so many rows."""
    name = Path(path).name.lower()
    suffix = Path(name.removesuffix(".gz")).suffix
    if suffix not in TEXT_FORMATS and not name.endswith((".parquet", ".xlsx")):
        raise InputError(
            f"Cannot tell a format from the name {path}. End it with .csv, .tsv or .jsonl (each also with .gz), "
            ".parquet or .xlsx."
        )
    if suffix == ".xlsx" and rows > EXCEL_ROWS:
        raise _past_excel(path, f"{rows:,} rows", EXCEL_ROWS)
    return suffix


@contextmanager
def whole_file(path: Place) -> Iterator[Path]:
    """A temporary path, which takes the place of `path` if the block ends without an error."""
    target = Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(4)}.partial{target.suffix}")
    try:
        draft.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    except OSError as error:
        raise GraphresError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        draft.unlink(missing_ok=True)


def write_table(frame: pl.DataFrame, path: Place) -> None:
    """Write the format that the name asks for. Where a format has no lists, they are JSON arrays."""
    suffix = check_table(path, frame.height)
    compression: Literal["gzip", "uncompressed"] = "gzip" if str(path).lower().endswith(".gz") else "uncompressed"
    with whole_file(path) as draft, draft.open("wb") as file:
        try:
            if suffix == ".parquet":
                frame.write_parquet(file)
            elif suffix == ".xlsx":
                _write_sheet(flat(frame), file, path)
            elif suffix in (".csv", ".tsv"):
                flat(frame).write_csv(file, separator="," if suffix == ".csv" else "\t", compression=compression)
            else:
                frame.write_ndjson(file, compression=compression)
        except pl.exceptions.ComputeError as error:
            raise OSError(str(error)) from None


def flat(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([_as_json(column) if column.dtype.is_nested() else column for column in frame])


def _as_json(column: pl.Series) -> pl.Series:
    text = column.to_frame("v").to_struct().struct.json_encode().str.strip_prefix('{"v":').str.strip_suffix("}")
    return text.set(column.is_null(), None).alias(column.name)


def _write_sheet(frame: pl.DataFrame, file: BinaryIO, path: Place) -> None:
    import xlsxwriter

    _check_sheet(frame, path)
    options = {"constant_memory": True, "use_zip64": True, "nan_inf_to_errors": True}
    try:
        with tempfile.TemporaryDirectory() as scratch, xlsxwriter.Workbook(file, options | {"tmpdir": scratch}) as book:
            _fill(book, frame)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise OSError(str(error)) from None


def _fill(book: Any, frame: pl.DataFrame) -> None:
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    # The text format keeps `=1+1` and `007` as they are even when someone edits the cell.
    text = book.add_format({"num_format": "@"})
    for row, cells in enumerate(chain([frame.columns], frame.iter_rows())):
        for at, cell in enumerate(cells):
            if isinstance(cell, int | float):
                sheet.write(row, at, cell)
            elif cell is not None:
                sheet.write_string(row, at, str(cell), text)


def _check_sheet(frame: pl.DataFrame, path: Place) -> None:
    if frame.width > EXCEL_COLUMNS:
        raise _past_excel(path, f"{frame.width:,} columns", EXCEL_COLUMNS)
    for column in frame:
        lengths = column.cast(pl.String).str.len_chars().fill_null(0).to_numpy()
        longest = lengths.max(initial=len(column.name))
        if longest > EXCEL_CHARACTERS:
            raise _past_excel(path, f"a cell of {longest:,} characters in {column.name[:60]!r}", EXCEL_CHARACTERS)


def _past_excel(path: Place, what: str, limit: int) -> InputError:
    return InputError(f"{path} would have {what}, and Excel's limit is {limit:,}. Write .csv or .parquet instead.")
