"""Any table, wherever it is, as columns of text. Nothing is ever taken for a number or a missing value."""

import re
from dataclasses import replace

import polars as pl

from graphres.core.errors import InputError
from graphres.core.settings import SourceSettings
from graphres.inputs import bibliographies, content, databases, frames, limits, other_types, records, text
from graphres.inputs.content import Content
from graphres.inputs.delimited import read_delimited
from graphres.inputs.sources import Source, is_standard_input, origin_of, path_of
from graphres.inputs.values import with_lists, with_nulls

__all__ = ["Source", "has_tables", "origin_of", "path_of", "read_id_table", "read_table"]

ZIP, OLE, PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15"
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
SEVERAL_TABLES = (".xlsx", ".xlsm", ".xls", ".ods", ".zip")


def read_table(source: Source, how: SourceSettings | None = None) -> pl.DataFrame:
    """Every column is String or List(String), under a distinct name. Empty text is null."""
    origin, how = origin_of(source), how or SourceSettings()
    if database := databases.database_at(source):
        table = databases.read(database, how.table, how.sql)
    elif how.sql is not None:
        raise InputError(f"--sql needs a database, and {origin} is none.")
    elif path_of(source) or is_standard_input(source):
        table = _read_content(_content(source), how)
    else:
        _refuse_table(how, origin)
        table = frames.from_frame(source, origin)
    limits.check_shape(*table.shape, origin)
    limits.check_cells(table, origin)
    return pl.DataFrame([with_lists(with_nulls(column)) for column in table])


def read_id_table(source: Source, encoding: str | None = None) -> pl.DataFrame:
    """Labels, truth or a system's result. Its columns and ids are checked later, so less is asked of it here."""
    return read_table(source, SourceSettings(encoding=encoding or text.WESTERN, header=True))


def has_tables(source: Source) -> bool:
    """Whether it is a database, a workbook or a zip file, in which a table is chosen by name."""
    path = path_of(source)
    return databases.database_at(source) is not None or (path is not None and path.suffix.lower() in SEVERAL_TABLES)


def _content(source: Source) -> Content:
    path = path_of(source)
    if path is None:
        return content.of_standard_input()
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if path.is_dir():
        raise InputError(f"{path} is a folder, and a table is needed here.")
    return content.of_file(path)


def _read_content(given: Content, how: SourceSettings, in_zip: bool = False) -> pl.DataFrame:
    """By what the bytes are, since many an export called `.xls` is text."""
    other_types.refuse_by_suffix(given)
    if given.data.startswith((ZIP, OLE)):
        from graphres.inputs import sheets

        if given.data.startswith(OLE):
            return sheets.read_xls(given, how)
        with content.archive_of(given) as archive:
            if sheets.is_workbook(archive):
                return sheets.read_workbook(given, archive, how)
            if in_zip:
                raise InputError(f"{given.origin} is a zip file in a zip file. Unpack it first.")
            member = content.table_in(given, archive, how.table)
        return _read_content(member, replace(how, table=None), in_zip=True)
    if databases.kind_of(given.data):
        raise InputError(f"{given.origin} is a database, which is only read from a plain file. Give that.")
    if given.data.startswith(PARQUET) or given.suffix in (".parquet", ".pq"):
        _refuse_table(how, given.origin)
        return frames.read_parquet(given)
    return _read_text(given, how)


def _read_text(given: Content, how: SourceSettings) -> pl.DataFrame:
    try:
        data = text.as_utf8(given.data, given.origin, how.encoding)
    except InputError:
        other_types.refuse_binary(given)
        raise
    other_types.refuse_by_start(data, given.origin)
    if given.suffix in JSON_SUFFIXES or re.match(rb'\s*(\[\s*)?\{\s*"', data):
        return records.read_json(replace(given, data=data), how.table)
    _refuse_table(how, given.origin)
    limits.check_lines(data, given.origin)
    if (papers := bibliographies.read(data, given.suffix, given.origin)) is not None:
        return papers
    return read_delimited(data, given.origin, how.header)


def _refuse_table(how: SourceSettings, origin: str) -> None:
    if how.table is not None:
        raise InputError(f"--table chooses among the tables of a database or a workbook, and {origin} is one table.")
