"""Files and tables that graphres writes. Each appears whole or not at all, and none replaces an input."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, Literal

import polars as pl

from graphres.core import progress
from graphres.core.errors import GraphresError, InputError
from graphres.inputs import databases, formulas
from graphres.inputs.sources import origin_of, path_of

Place = str | os.PathLike[str]

TEXT_FORMATS = (".csv", ".tsv", ".jsonl", ".ndjson")
RESULT_TABLE = "graphres_result"
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767


@dataclass(frozen=True)
class DatabaseTable:
    database: databases.Database
    name: str

    def __str__(self) -> str:
        return f"the table {self.name!r} in {self.database}"


Output = Place | DatabaseTable


def destination(output: Output | None, table: str | None = None) -> Output | None:
    """What `--output` and `--output-table` name together: a file, or a table in a database."""
    if isinstance(output, DatabaseTable):
        return output
    if output is not None and (database := databases.database_at(output, may_be_new=True)):
        return DatabaseTable(database, RESULT_TABLE if table is None else table)
    if table is not None:
        raise InputError("--output-table needs a database for --output: a URL, or a .sqlite, .db or .duckdb file.")
    return output


def check_outputs(table: Output | None, others: Iterable[Place | None] = (), inputs: Iterable[object] = ()) -> None:
    """Refuse, before any work is done, a result or another file that could not be written."""
    table, inputs = destination(table), list(inputs)
    result = path_of(table.database.source) if isinstance(table, DatabaseTable) else table
    paths = [path for path in (result, *others) if path is not None]
    if len({Path(path).resolve() for path in paths}) < len(paths):
        raise InputError("Two outputs have the same path. Give each its own.")
    for path in paths:
        # A result may go back to the database that its input is in.
        check_output(path, () if path is result and isinstance(table, DatabaseTable) else inputs)
    if isinstance(table, DatabaseTable):
        databases.check_target(table.database, table.name)
    elif table is not None:
        check_table(table)


def check_output(path: Place, inputs: Iterable[object] = ()) -> None:
    """Refuse, before any work is done, a path that cannot be written or that is an input. Frames are passed over."""
    if path_of(path) is None:
        raise InputError(f"Cannot write {'-' if path == '-' else origin_of(path)}: give the name of a file.")
    path = Path(path)
    try:
        target = path.resolve()
        for given in filter(None, map(path_of, inputs)):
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


def check_table(path: Output, rows: int = 0) -> str:
    """The format that the name asks for, such as `.csv`. It must exist and have room for so many rows."""
    if isinstance(path, DatabaseTable) or databases.database_at(path, may_be_new=True):
        return ""
    name = Path(path).name.lower()
    suffix = Path(name.removesuffix(".gz")).suffix
    if suffix not in TEXT_FORMATS and not name.endswith((".parquet", ".xlsx")):
        raise InputError(
            f"Cannot tell a format from the name {path}. End it with .csv, .tsv or .jsonl (each also with .gz), "
            ".parquet, .xlsx, .sqlite or .duckdb."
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


def write_table(frame: pl.DataFrame, path: Output) -> None:
    """Write the format that the name asks for. Where a format has no lists, they are JSON arrays."""
    path = destination(path) or path
    if isinstance(path, DatabaseTable):
        databases.write(flat(frame), path.database, path.name)
        return
    suffix = check_table(path, frame.height)
    compression: Literal["gzip", "uncompressed"] = "gzip" if str(path).lower().endswith(".gz") else "uncompressed"
    with whole_file(path) as draft, draft.open("wb") as file:
        try:
            if suffix == ".parquet":
                frame.write_parquet(file)
            elif suffix == ".xlsx":
                _write_sheet(flat(frame), file, path)
            elif suffix in (".csv", ".tsv"):
                if notice := write_csv(
                    frame, file, separator="," if suffix == ".csv" else "\t", compression=compression
                ):
                    progress.say(notice)
            else:
                frame.write_ndjson(file, compression=compression)
        except pl.exceptions.ComputeError as error:
            raise OSError(str(error)) from None


def write_csv(frame: pl.DataFrame, file: BinaryIO, **options: Any) -> str | None:
    """CSV in which a spreadsheet finds nothing to run. Returns what to tell the user, if a value had to change."""
    table, count = formulas.guarded(flat(frame))
    table.write_csv(file, **options)
    if not count:
        return None
    values = (
        "1 value that a spreadsheet would run has"
        if count == 1
        else f"{count:,} values that a spreadsheet would run have"
    )
    return f"{values} an apostrophe in front. graphres takes it off when it reads the file."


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
