"""CSV and TSV, in whatever dialect they were saved."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

import polars as pl

from graphres.core.errors import InputError
from graphres.inputs import formulas, grids, header_row, headers, limits

SEPARATORS = [",", ";", "\t", "|"]
#: For a table of one column: a control character that text does not hold.
NO_SEPARATOR = "\x1f"
SAMPLE_BYTES = 2**15
SAMPLE_LINES = 60
PIECE_BYTES = 2**22


def read_delimited(data: bytes, origin: str, has_header: bool | None = None) -> pl.DataFrame:
    """`data` is UTF-8."""
    return formulas.unguarded(_read(data, _separator(data), origin, has_header))


def _read(given: bytes, separator: str, origin: str, has_header: bool | None) -> pl.DataFrame:
    data = given if _is_regular(given, separator) else _regular(given, separator, origin)
    top = list(islice(_rows(data, separator, origin), header_row.TOP_ROWS))
    if separator != NO_SEPARATOR and _is_one_column(top):
        return _read(given, NO_SEPARATOR, origin, has_header)
    if has_header is False and top:
        # An empty line as wide as the table stands in for the header.
        header = [""] * max(len(row) for _, row in top)
        last_line, data = 1, separator.join('""' for _ in header).encode() + b"\n" + data
    else:
        last_line, header = top[header_row.header_row([row for _, row in top], origin, bool(has_header))]
    limits.check_shape(data.count(b"\n"), len(header), origin, len(data))
    parse = partial(
        pl.read_csv,
        # Polars would take text that starts with `x^` for zlib.
        codecs.BOM_UTF8 + data if data.startswith(b"x") else data,
        has_header=False,
        separator=separator,
        # Polars takes the table's width from its first line, so it starts at the header.
        skip_lines=last_line - 1 - sum(name.count("\n") for name in header),
        schema={str(at): pl.String for at in range(len(header))},
    )
    try:
        rows = parse(truncate_ragged_lines=False)
    except pl.exceptions.ComputeError:
        _refuse_long_rows(data, separator, last_line, len(header), origin)
        rows = parse(truncate_ragged_lines=True)
    return grids.as_table(rows.slice(1), header, origin)


def _separator(data: bytes) -> str:
    start = data[:SAMPLE_BYTES].replace(b"\0", b"").decode(errors="ignore")
    lines = [line for line in re.split(r"[\r\n]+", start) if line.strip()][:SAMPLE_LINES]
    # A column of `a|b|c` is on every line but the header.
    offered = [separator for separator in SEPARATORS if all(separator in line for line in lines)] or SEPARATORS
    if len(offered) == 1:
        return offered[0]
    from clevercsv import Detector  # slow to import

    dialect = Detector().detect("\n".join(lines), delimiters=offered)
    return dialect.delimiter if dialect and dialect.delimiter in offered else offered[0]


def _is_one_column(top: list[tuple[int, list[str]]]) -> bool:
    """Whether a lone cell at the top is the header of lines such as `Smith, John`, and not a title."""
    if not top or len(top[0][1]) > 1:
        return False
    rows = [row for _, row in top[1:]]
    if 2 * sum(len(row) == 1 for row in rows[len(rows) // 2 :]) >= len(rows[len(rows) // 2 :]):
        return True
    has_gap = top[1][0] > top[0][0] + 1
    return not has_gap and next(row for row in rows if len(row) > 1)[1].startswith(" ")


def _is_regular(data: bytes, separator: str) -> bool:
    """Whether quotes and line ends are as in RFC 4180. Polars misreads others, and not always with an error."""
    cell = rf'(?:"(?:[^"]|"")*"|[^"\r\n{separator}]*)'
    regular = rf"\A(?:{cell}(?:[\n{separator}]|\r\n))*{cell}\z"
    start, opening = 0, b""
    # A piece at a time, to spare a copy of the file. A quoted cell that a cut divides is closed and opened again.
    while start < len(data):
        end = data.find(b"\n", start + PIECE_BYTES) + 1 or len(data)
        piece, start = opening + data[start:end], end
        if b'"' in piece or b"\r" in piece:
            opening = b'"' if end < len(data) and piece.count(b'"') % 2 else b""
            if not pl.Series([piece + opening]).cast(pl.String).str.contains(regular)[0]:
                return False
    return True


def _regular(data: bytes, separator: str, origin: str) -> bytes:
    """The same cells in RFC 4180. A quote that does not enclose a whole cell, as in `5" disk`, is part of the value."""
    ends = rf"\r\n{separator}"
    quoted, bare = rf' *+("[^"]*+(?:""[^"]*+)*+") *+(?![^{ends}])', rf'([^"{ends}]*+"[^{ends}]*+)'

    def mended(match: re.Match[bytes]) -> bytes:
        if not match[2]:
            return match[1] or b"\n"
        if separator != "\t" and match[2].startswith(b'"') and match[2].count(b'"') % 2:
            line = len(data[: match.start() + 1].splitlines())
            raise InputError(
                f"{origin}, line {line:,}: the quote that opens {match[2][:40].decode(errors='ignore')!r} is not "
                'closed at the end of its cell. Inside a quoted cell, write a quote as "".'
            )
        return b'"' + match[2].replace(b'"', b'""') + b'"'

    return re.sub(rf"(?<![^{ends}])(?:{quoted}|{bare})|\r\r?\n|\r".encode(), mended, data)


def _rows(data: bytes, separator: str, origin: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, each with the number of its last line."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_BYTES))
    reader = csv.reader(io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="\n"), delimiter=separator)
    try:
        for row in reader:
            limits.check_shape(1, len(row), origin)
            if any(map(headers.is_filled, row)):
                yield reader.line_num, row
    except csv.Error:
        raise InputError(
            f"{origin}, line {reader.line_num:,}: a cell is larger than the limit of "
            f"{limits.CELL_BYTES // limits.MIB} MiB."
        ) from None


def _refuse_long_rows(data: bytes, separator: str, header_line: int, width: int, origin: str) -> None:
    for line, row in _rows(data, separator, origin):
        if line > header_line and any(map(headers.is_filled, row[width:])):
            raise InputError(
                f"{origin}, line {line:,}: {len(row)} cells, but the header on line {header_line} has {width}. "
                f"Put quotes around a value that holds {separator!r}. The row is {headers.listed(row)}."
            )
