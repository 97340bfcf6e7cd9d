"""The files, folders and frames of one input, made ready to stack: columns spelled alike, and a source for each row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from graphres.core.errors import InputError
from graphres.inputs.checks import source_name
from graphres.inputs.headers import find, folded, unused
from graphres.inputs.tables import Source, origin_of, path_of, read_table


@dataclass(frozen=True)
class InputPart:
    table: pl.DataFrame
    #: What messages call it.
    origin: str
    #: The source of its rows, unless a column says otherwise.
    name: str
    #: For a folder, the path of each page.
    files: pl.Series | None = None


def read_parts(sources: Sequence[Source]) -> list[InputPart]:
    if not sources:
        raise InputError("No references were given.")
    parts: list[InputPart] = []
    spellings: dict[str, None] = {}
    for source, name in zip(sources, _names(sources), strict=True):
        part = _read(source, name)
        parts.append(replace(part, table=_respelled(part.table, list(spellings))))
        spellings.update(dict.fromkeys(parts[-1].table.columns))
    return parts


def columns_of(parts: Sequence[InputPart]) -> list[str]:
    return list(dict.fromkeys(name for part in parts for name in part.table.columns))


def new_source_column(parts: Sequence[InputPart]) -> str:
    taken = set(map(folded, columns_of(parts)))
    return unused("source_file" if "source" in taken else "source", taken)


def with_source(part: InputPart, column: str) -> InputPart:
    """The part with its own name in this column, unless it has the column."""
    if find(part.table.columns, column):
        return part
    return replace(part, table=part.table.with_columns(pl.lit(part.name).alias(column)))


def _read(source: Source, name: str) -> InputPart:
    path = path_of(source)
    if path is None or not path.is_dir():
        return InputPart(read_table(source), origin_of(source), name)
    from graphres.inputs.documents import read_folder

    pages = read_folder(path)
    return InputPart(pages.drop("file"), str(path), name, pages["file"])


def _respelled(table: pl.DataFrame, earlier: list[str]) -> pl.DataFrame:
    renames: dict[str, str] = {}
    for spelling in earlier:
        name = find(table.columns, spelling)
        if name is not None and name not in earlier:
            renames.setdefault(name, spelling)
    return table.rename(renames)


def _names(sources: Sequence[Source]) -> list[str]:
    """The shortest way to tell the files apart: `crm`, else `crm.csv`, else `2023/crm.csv`. Frames are numbered."""
    given = [path_of(source) or Path(f"table{number}") for number, source in enumerate(sources, 1)]
    paths = [path.resolve() for path in given]
    if twice := next((path for at, path in enumerate(given) if paths[at] in paths[:at]), None):
        raise InputError(f"{twice} is given twice.")
    spelled = [path.absolute() for path in given]
    names, depth = [source_name(path.name) for path in spelled], 0
    while len(set(names)) < len(names):
        depth += 1
        names = ["/".join(path.parts[-depth:]) for path in spelled]
    return names
