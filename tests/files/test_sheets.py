"""Workbooks give the values that people see in them."""

import datetime
import zipfile

import pytest
import xlsxwriter
import xlwt

from graphres.core.errors import InputError
from graphres.core.settings import Settings, SourceSettings
from graphres.inputs.references import read_references
from graphres.inputs.tables import read_table

PEOPLE = [["id", "name", "price"], ["007", "José Müller", "12,50"], ["NA", "Al Li", None]]
#: A value, its format, and the text that it is read as.
SHOWN = [
    (1234, "00000", "01234"),
    (123456, "00000", "123456"),
    (12345678, r"000\-00\-0000", "012-34-5678"),
    (1234, "[<=99999]00000;00000-0000", "01234"),
    (12345678, "[<=99999]00000;00000-0000", "01234-5678"),
    (4155550101123, "General", "4155550101123"),
    (48.858370123456, "0.00", "48.858370123456"),
    (3e-11, "General", "3e-11"),
    (0.1 + 0.2, "General", "0.3"),
    (7, "0", "7"),
    (29294, "dd/mm/yyyy", "1980-03-14"),
    (-364, "yyyy-mm-dd", "1898-12-31"),
    (29294.5, "dd/mm/yyyy hh:mm", "1980-03-14 12:00:00"),
    (0.21875, "hh:mm", "05:15"),
    (1.5, "[h]:mm", "36:00"),
    (True, "General", "true"),
]


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return path


def open_document(path, rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="Data">{rows}'
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return path


def ods_row(*cells, times=1):
    return f'<table:table-row table:number-rows-repeated="{times}">{"".join(cells)}</table:table-row>'


def ods_cell(shown, kind="string", value="", times=1):
    details = f'office:value-type="{kind}" {value} table:number-columns-repeated="{times}"'
    return f"<table:table-cell {details}><text:p>{shown}</text:p></table:table-cell>"


def cells(table):
    return [table.columns, *map(list, table.rows())]


def test_a_sheet_reads_as_its_csv(tmp_path):
    rows = [["Customers"], [], *PEOPLE[:2], [], PEOPLE[2], ["Total:", None, 12.5]]
    assert cells(read_table(workbook(tmp_path / "a.xlsx", Notes=[["Read me"]], Data=rows))) == PEOPLE


def test_cells_in_xlsx(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(2, 1, "value")
        for row, (value, shown_as, _) in enumerate(SHOWN, 3):
            sheet.write(row, 1, value, book.add_format({"num_format": shown_as}))
    assert read_table(tmp_path / "a.xlsx")["value"].to_list() == [text for *_, text in SHOWN]


def test_cells_in_xls(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    sheet.write(2, 1, "value")
    for row, (value, shown_as, _) in enumerate(SHOWN, 3):
        sheet.write(row, 1, value, xlwt.easyxf(num_format_str=shown_as))
    book.save(tmp_path / "a.xls")
    assert read_table(tmp_path / "a.xls")["value"].to_list() == [text for *_, text in SHOWN]


def test_cells_in_ods(tmp_path):
    values = (
        ods_cell("01234", "float", 'office:value="1234"', times=2),
        ods_cell("14.03.80", "date", 'office:date-value="1980-03-14"'),
        ods_cell("05:15", "time", 'office:time-value="PT05H15M00S"'),
        ods_cell("0,50", "float", 'office:value="0.5"'),
    )
    padding = ods_row('<table:table-cell table:number-columns-repeated="16384"/>', times=1_000_000)
    rows = ods_row(*map(ods_cell, ["zip", "code", "born", "at", "price"])) + ods_row(*values, times=2) + padding
    table = read_table(open_document(tmp_path / "a.ods", rows))
    assert table.rows() == [("01234", "01234", "1980-03-14", "05:15", "0.5")] * 2


def test_an_ods_that_repeats_a_cell_without_end_is_refused(tmp_path):
    with pytest.raises(InputError, match="1,000,000 rows of 1,000 columns"):
        read_table(open_document(tmp_path / "a.ods", ods_row(ods_cell("x", times=1000), times=1_000_000)))


def test_a_cell_with_an_error_is_empty(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["name", "Al", "Bo"])
        sheet.write_column(0, 1, ["born", datetime.date(1980, 3, 14).isoformat()])
        sheet.write_formula(2, 1, "=A1", None, "#N/A")
    with zipfile.ZipFile(tmp_path / "a.xlsx") as given, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as changed:
        for name in given.namelist():
            changed.writestr(name, given.read(name).replace(b"#N/A", b"#SPILL!"))
    assert read_table(tmp_path / "b.xlsx").rows() == [("Al", "1980-03-14"), ("Bo", None)]


def test_sheets_are_chosen_by_name_and_several_are_a_source_each(tmp_path):
    path = workbook(tmp_path / "a.xlsx", May=PEOPLE, June=PEOPLE[:2])
    with pytest.raises(InputError, match="'May', 'June'. Choose with --table"):
        read_table(path)
    with pytest.raises(InputError, match="no sheet 'July'. It has 'May', 'June'"):
        read_table(path, SourceSettings(table="July"))
    assert cells(read_table(path, SourceSettings(table="june"))) == PEOPLE[:2]
    both = read_references(path, Settings(table=("May", "June")))
    assert both.keys.to_list() == ["June:007", "May:007", "May:NA"]


def test_a_sheet_without_a_header(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Data=[[1, "Al Li"], [2, "Bo Wu"]])
    with pytest.raises(InputError, match="--no-header"):
        read_table(path)
    expected = [["column_1", "column_2"], ["1", "Al Li"], ["2", "Bo Wu"]]
    assert cells(read_table(path, SourceSettings(header=False))) == expected
