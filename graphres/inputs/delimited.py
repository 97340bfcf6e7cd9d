"""CSV and TSV, in whatever dialect they were saved."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import polars as pl

from graphres.errors import InputError
from graphres.inputs import headers, limits
from graphres.inputs.text import read_utf8

SEPARATORS = [",", ";", "\t", "|"]
SAMPLE_BYTES = 2**15
SAMPLE_LINES = 60


def read_delimited(path: Path) -> pl.DataFrame:
    data, origin = read_utf8(path), str(path)
    separator = _separator(data)
    if not _is_regular(data, separator):
        data = _regular(data, separator, origin)
    top = list(islice(_rows(data, separator, origin), headers.TOP_ROWS))
    last_line, header = top[headers.header_row([row for _, row in top], origin)]
    limits.check_shape(data.count(b"\n"), len(header), origin)

    def body(cut_long_rows: bool) -> pl.DataFrame:
        return pl.read_csv(
            data,
            has_header=False,
            separator=separator,
            skip_lines=top_lines,
            schema={str(at): pl.String for at in range(len(header))},
            truncate_ragged_lines=cut_long_rows,
        ).slice(1)

    # Polars takes the table's width from its first line, so it starts at the header.
    top_lines = last_line - 1 - sum(name.count("\n") for name in header)
    try:
        rows = body(cut_long_rows=False)
    except pl.exceptions.ComputeError:
        _refuse_long_rows(data, separator, last_line, len(header), origin)
        rows = body(cut_long_rows=True)
    return headers.named(headers.without_empty_rows(rows), header)


def _separator(data: bytes) -> str:
    from clevercsv import Detector

    lines = [line for line in data[:SAMPLE_BYTES].splitlines() if line.strip()][:SAMPLE_LINES]
    dialect = Detector().detect(b"\n".join(lines).decode(errors="ignore"), delimiters=SEPARATORS)
    return (dialect and dialect.delimiter) or ","


def _is_regular(data: bytes, separator: str) -> bool:
    """Whether quotes and line ends are as in RFC 4180. Polars misreads others, and not always with an error."""
    if b'"' not in data and b"\r" not in data:
        return True
    cell = rf'(?:"(?:[^"]|"")*"|[^"\r\n{separator}]*)'
    return bool(pl.Series([data]).cast(pl.String).str.contains(rf"\A(?:{cell}(?:[\n{separator}]|\r\n))*{cell}\z")[0])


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
