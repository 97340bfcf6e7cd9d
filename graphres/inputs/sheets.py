"""Excel workbooks."""

import re
import zipfile
import zlib
from pathlib import Path

import fastexcel
import polars as pl

from graphres.core.errors import InputError
from graphres.inputs import headers, limits

_CELL = r"""<(?:\w+:)?c\s(?:[^>]*\s)?r=["']([A-Z]+)(\d+)["'][^>/]*>"""


def read_sheet(path: Path) -> pl.DataFrame:
    try:
        _check_size(path)
        book = fastexcel.read_excel(path)
        sheets = [book.load_sheet(name, header_row=None, dtypes="string") for name in book.sheet_names]
        grids = {sheet.name: sheet.to_polars() for sheet in sheets if sheet.visible == "visible"}
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(f"{path} cannot be read as an xlsx workbook: {str(error).splitlines()[0]}.") from None
    grid = _only_table({name: headers.without_empty_rows(grid) for name, grid in grids.items()}, path)
    header = headers.header_row(grid.head(headers.TOP_ROWS).rows(), str(path))
    return headers.named(grid.slice(header + 1).select(map(_plain_dates, grid.slice(header + 1))), grid.row(header))


def _only_table(grids: dict[str, pl.DataFrame], path: Path) -> pl.DataFrame:
    """The one sheet with a table on it. Notes in a single row or column do not compete with a wider table."""
    tables = [name for name, grid in grids.items() if min(grid.shape) > 1]
    tables = tables or [name for name, grid in grids.items() if grid.height]
    if len(tables) > 1:
        raise InputError(f"{path} has tables on the sheets {headers.listed(tables)}. Save each that you want alone.")
    return grids[tables[0]] if tables else pl.DataFrame()


def _plain_dates(column: pl.Series) -> pl.Series:
    """Excel keeps a date as its midnight."""
    return column.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1")


def _check_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
        limits.check_unpacked(sum(part.file_size for part in parts), path.stat().st_size, str(path))
        for part in parts:
            if "worksheets/" in part.filename and part.filename.endswith(".xml"):
                limits.check_shape(*_extent(archive, part), str(path), path.stat().st_size)


def _extent(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> tuple[int, int]:
    """The last row and column with a value. The size that a sheet declares also counts cells with only a style."""
    rows = columns = 0
    pattern, tail = re.compile(_CELL.encode()), b""
    with archive.open(part) as stream:
        while chunk := stream.read(4 * limits.MIB):
            if cells := pattern.findall(tail + chunk):
                letters, numbers = map(set, zip(*cells, strict=True))
                rows = max(rows, *(int(number[:12]) for number in numbers))
                columns = max(columns, *map(_column_number, letters))
            tail = chunk[-200:]
    return rows, columns


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters[:4])))
