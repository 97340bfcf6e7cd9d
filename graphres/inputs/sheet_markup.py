"""What calamine does not tell of a workbook: its size before it is loaded, and the leading zeros of its formats."""

import datetime
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import IO, Any
from xml.etree import ElementTree

from graphres.inputs import limits
from graphres.inputs.content import Content

XLSX_BOOK, ODS_CONTENT = "xl/workbook.xml", "content.xml"

_PLACE = re.compile(rb"""<(?:\w+:)?c\s(?:[^>]*\s)?r=["']([A-Z]+)(\d+)["'][^>/]*>""")
#: The place and style of a cell, in either order, and the number in it.
_NUMBER = (
    rb"""<(?:\w+:)?c(?=[^>]*\sr=["']([A-Z]+)(\d+)["'])(?=[^>]*\ss=["'](%b)["'])[^>/]*>"""
    rb"""(?:<(?:\w+:)?f[^>]*>(?:[^<]*</(?:\w+:)?f>)?)?\s*<(?:\w+:)?v>(%b)<"""
)
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
#: Codes such as 00000 and 000-00-0000.
_CODE = re.compile(r"0+(?:[- ]0+)*")

Rows = list[list[Any]]


def markup_of(archive: zipfile.ZipFile, content: Content) -> "Xlsx | Ods":
    """Refuses a workbook that is past the limits."""
    return Xlsx(archive, content) if XLSX_BOOK in archive.namelist() else Ods(archive, content)


def padded(number: float, number_format: str) -> float | str:
    """A whole number as a format for codes shows it: `02134` for 2134 as 00000. Any other is left as it is."""
    picture = _picture(number_format, number)
    if picture is None or number < 0 or not float(number).is_integer():
        return number
    digits = str(int(number)).zfill(picture.count("0"))
    extra = len(digits) - picture.count("0")
    return digits[:extra] + picture.replace("0", "{}").format(*digits[extra:])


def moment(serial: float, number_format: str, from_1904: bool) -> Any:
    """The date, time or duration that a spreadsheet keeps as a number of days."""
    passed = datetime.timedelta(milliseconds=round(serial * 86_400_000))
    if re.search(r"(?i)\[[hms]+\]", number_format):
        return passed
    if 0 <= serial < 1:
        return (datetime.datetime.min + passed).time()
    return (datetime.datetime(1904, 1, 1) if from_1904 else datetime.datetime(1899, 12, 30)) + passed


def _picture(number_format: str, number: float) -> str | None:
    return next((picture for most, picture in _pictures(number_format) if number <= most), None)


@lru_cache(maxsize=1024)
def _pictures(number_format: str) -> list[tuple[float, str]]:
    """Each code that the format has, with the largest number that it is for: `[<=99999]00000;00000-0000` has two."""
    pictures = []
    for section in re.sub(r'["\\]|\[\$[^]]*\]', "", number_format).split(";"):
        bound, picture = re.fullmatch(r"(?s)(?:\[<=(\d+)\])?(.*)", section).groups()  # type: ignore[union-attr]
        if _CODE.fullmatch(picture) and picture != "0":
            pictures.append((float(bound or "inf"), picture))
        if bound is None:
            break
    return pictures


class Xlsx:
    def __init__(self, archive: zipfile.ZipFile, content: Content) -> None:
        self.archive = archive
        book = self._xml(XLSX_BOOK)
        targets = {link.get("Id"): link.get("Target", "") for link in self._xml("xl/_rels/workbook.xml.rels")}
        self.parts: dict[str, str] = {}
        for sheet in book.iterfind(".//{*}sheet"):
            target = next(targets[value] for name, value in sheet.items() if name.endswith("}id"))
            self.parts[sheet.get("name", "")] = "xl/" + target.removeprefix("/").removeprefix("xl/")
        self.from_1904 = any(found.get("date1904") in ("1", "true") for found in book.iterfind("{*}workbookPr"))
        for part in set(self.parts.values()) & set(archive.namelist()):
            limits.check_shape(*self._extent(part), content.origin, content.packed)

    def restore(self, sheet: str, rows: Rows) -> None:
        """Put back leading zeros, and dates before 1900, which calamine takes for times."""
        if codes := self._code_formats():
            for row, column, style, _ in self._numbers(sheet, b"|".join(codes), rb"\d[^<]*"):
                if type(rows[row][column]) in (int, float):
                    rows[row][column] = padded(rows[row][column], codes[style])
        if any(datetime.time in map(type, row) for row in rows):
            for row, column, _, serial in self._numbers(sheet, rb"\d+", rb"-[^<]*"):
                if isinstance(rows[row][column], datetime.time):
                    rows[row][column] = moment(float(serial), "", self.from_1904)

    def _xml(self, part: str) -> ElementTree.Element:
        with self.archive.open(part) as stream:
            return ElementTree.parse(stream).getroot()

    def _code_formats(self) -> dict[bytes, str]:
        """By the number of each style that has one."""
        if "xl/styles.xml" not in self.archive.namelist():
            return {}
        styles = self._xml("xl/styles.xml")
        known = {found.get("numFmtId"): found.get("formatCode", "") for found in styles.iterfind("{*}numFmts/*")}
        formats = (known.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/*"))
        return {b"%d" % at: number_format for at, number_format in enumerate(formats) if _pictures(number_format)}

    def _numbers(self, sheet: str, styles: bytes, values: bytes) -> Iterator[tuple[int, int, bytes, bytes]]:
        for cells in self._found(self.parts[sheet], re.compile(_NUMBER % (styles, values))):
            for letters, number, style, value in cells:
                yield int(number) - 1, _column_number(letters) - 1, style, value

    def _extent(self, part: str) -> tuple[int, int]:
        """The last row and column with a value. The size that a sheet declares also counts cells with only a style."""
        rows = columns = 0
        for cells in filter(None, self._found(part, _PLACE)):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows = max(rows, *(int(number[:12]) for number in numbers))
            columns = max(columns, *map(_column_number, letters))
        return rows, columns

    def _found(self, part: str, pattern: re.Pattern[bytes]) -> Iterator[list[Any]]:
        """A piece at a time. The pieces overlap, so a cell may come twice."""
        tail = b""
        with self.archive.open(part) as stream:
            while piece := stream.read(4 * limits.MIB):
                yield pattern.findall(tail + piece)
                tail = piece[-10_000:]


@lru_cache(maxsize=limits.COLUMNS)
def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters[:4])))


class Ods:
    """A cell here has the text that is shown beside its value, and one element can stand for many rows or cells."""

    def __init__(self, archive: zipfile.ZipFile, content: Content) -> None:
        self.content = content
        #: By sheet: the rows, the columns and the text of numbers that are shown as codes.
        self.codes: dict[str, list[tuple[range, range, str]]] = defaultdict(list)
        with archive.open(ODS_CONTENT) as stream:
            self._scan(stream)

    def restore(self, sheet: str, rows: Rows) -> None:
        for places, columns, shown in self.codes[sheet]:
            for row in places:
                rows[row][columns.start : columns.stop] = [shown] * len(columns)

    def _scan(self, stream: IO[bytes]) -> None:
        # calamine loads all the sheets at once, so they are measured together.
        sheet, row, earlier_rows, last_row, width, size = "", 0, 0, 0, 0, 0
        for event, element in ElementTree.iterparse(stream, ("start", "end")):
            if event == "start" and element.tag == f"{_TABLE}table":
                sheet, earlier_rows, row, last_row = element.get(f"{_TABLE}name", ""), earlier_rows + last_row, 0, 0
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                rows = range(row, row := row + _repeats(element, "rows"))
                for columns, kind, shown in _filled_cells(element):
                    last_row, width = row, max(width, columns.stop)
                    size += len(shown) * len(rows) * len(columns)
                    if kind == "float" and re.fullmatch(r"0\d+([- ]\d+)*|\d+(-\d+)+", shown):
                        self.codes[sheet].append((rows, columns, shown))
                limits.check_shape(earlier_rows + last_row, width, self.content.origin, self.content.packed)
                limits.check_unpacked(size, self.content.packed, self.content.origin)
                element.clear()


def _filled_cells(row: ElementTree.Element) -> Iterator[tuple[range, str | None, str]]:
    column = 0
    for cell in row:
        columns = range(column, column := column + _repeats(cell, "columns"))
        if cell.get(_VALUE_TYPE) or len(cell):
            yield columns, cell.get(_VALUE_TYPE), "".join(cell.itertext()).strip()


def _repeats(element: ElementTree.Element, what: str) -> int:
    return max(1, int(element.get(f"{_TABLE}number-{what}-repeated", "1")[:12]))
