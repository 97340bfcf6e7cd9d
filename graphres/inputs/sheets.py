"""Workbooks: xlsx, ods and xls."""

import datetime
import io
import struct
import zipfile
from collections.abc import Callable, Sequence
from typing import Any
from xml.etree.ElementTree import ParseError

import polars as pl

from graphres.core.errors import InputError
from graphres.core.settings import SourceSettings
from graphres.inputs import grids, header_row, limits, sheet_markup
from graphres.inputs.content import Content, chosen

#: A spreadsheet shows 15 digits. Beyond them is the noise of its arithmetic, but a whole number is exact up to here.
EXACT = 2**53

Rows = list[list[Any]]


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return bool({sheet_markup.XLSX_BOOK, sheet_markup.ODS_CONTENT} & set(archive.namelist()))


def read_workbook(content: Content, archive: zipfile.ZipFile, how: SourceSettings) -> pl.DataFrame:
    """xlsx or ods."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        markup = sheet_markup.markup_of(archive, content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content.data))

        def rows_of(name: str) -> Rows:
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            markup.restore(name, rows)
            return rows

        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        visible = {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets}
        return _table(visible, rows_of, how, content.origin)
    except (CalamineError, ParseError, KeyError, ValueError, OverflowError) as error:
        raise _damaged(content, error) from None


def read_xls(content: Content, how: SourceSettings) -> pl.DataFrame:
    import xlrd

    if "EncryptedPackage".encode("utf-16-le") in content.data:
        raise InputError(f"{content.origin} is locked with a password. Save a copy without one.")
    options = {"formatting_info": True, "ragged_rows": True, "on_demand": True, "logfile": io.StringIO()}
    try:
        book = xlrd.open_workbook(file_contents=content.data, **options)
        formats = [getattr(book.format_map.get(style.format_key), "format_str", "") or "" for style in book.xf_list]

        def value_of(cell: Any) -> Any:
            if cell.ctype == xlrd.XL_CELL_DATE:
                return sheet_markup.moment(cell.value, formats[cell.xf_index], bool(book.datemode))
            if cell.ctype == xlrd.XL_CELL_NUMBER:
                return sheet_markup.padded(cell.value, formats[cell.xf_index])
            if cell.ctype == xlrd.XL_CELL_BOOLEAN:
                return bool(cell.value)
            return cell.value if cell.ctype == xlrd.XL_CELL_TEXT else ""

        def rows_of(name: str) -> Rows:
            sheet = book.sheet_by_name(name)
            limits.check_shape(sheet.nrows, sheet.ncols, content.origin, content.packed)
            return [[*map(value_of, row), *[""] * (sheet.ncols - len(row))] for row in sheet.get_rows()]

        return _table({sheet.name: sheet.visibility == 0 for sheet in book}, rows_of, how, content.origin)
    # xlrd trusts the file, so a damaged one fails in any of these ways.
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, AssertionError, LookupError, ValueError, struct.error) as error:
        raise _damaged(content, error) from None


def _damaged(content: Content, error: Exception) -> InputError:
    return InputError(f"{content.origin} cannot be read as a workbook: {str(error).partition(chr(10))[0]}.")


def _table(visible: dict[str, bool], rows_of: Callable[[str], Rows], how: SourceSettings, origin: str) -> pl.DataFrame:
    if how.table is None:
        grid = _only_table({name: _grid(rows_of(name)) for name, shown in visible.items() if shown}, origin)
    else:
        grid = _grid(rows_of(chosen(list(visible), how.table, origin, "sheet")))
    if how.header is False and grid.height:
        return grids.as_table(grid, [None] * grid.width, origin)
    header = header_row.header_row(grid.head(header_row.TOP_ROWS).rows(), origin, bool(how.header))
    return grids.as_table(grid.slice(header + 1), grid.row(header), origin)


def _only_table(sheets: dict[str, pl.DataFrame], origin: str) -> pl.DataFrame:
    """The one sheet with a table on it. Notes in a single row or column do not compete with a wider table."""
    tables = [name for name, grid in sheets.items() if min(grid.shape) > 1]
    tables = tables or [name for name, grid in sheets.items() if grid.height]
    return sheets[chosen(tables, None, origin, "sheet")] if tables else pl.DataFrame()


def _grid(rows: Rows) -> pl.DataFrame:
    """From the first column that holds anything."""
    columns = [_column(cells) for cells in zip(*rows, strict=True)]
    margin = next((at for at, column in enumerate(columns) if (column != "").any()), len(columns))
    return grids.without_empty_rows(pl.DataFrame({str(at): column for at, column in enumerate(columns[margin:])}))


def _column(cells: Sequence[Any]) -> pl.Series:
    return pl.Series([cell if type(cell) is str else _text(cell) for cell in cells], dtype=pl.String)


def _text(value: Any) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) <= EXACT else f"{value:.15g}"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix("000").removesuffix(" 00:00:00")
    if isinstance(value, datetime.time):
        return value.isoformat().removesuffix("000").removesuffix(":00")
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return "-" * (value.days < 0) + f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}".removesuffix(":00")
    return str(value)
