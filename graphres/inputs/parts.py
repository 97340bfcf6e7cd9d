"""The files, folders and frames of one input, made ready to stack: columns spelled alike, and a source for each row."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import polars as pl

from graphres.core.errors import InputError
from graphres.core.settings import Settings, SourceSettings
from graphres.inputs import databases
from graphres.inputs.checks import source_name
from graphres.inputs.headers import find, folded, listed, unused
from graphres.inputs.sources import Source, address_of, name_of, origin_of, path_of
from graphres.inputs.tables import has_tables, read_table


@dataclass(frozen=True)
class InputPart:
    table: pl.DataFrame
    #: What messages call it.
    origin: str
    #: The source of its rows, unless a column says otherwise.
    name: str
    #: For a folder, the path of each page.
    files: pl.Series | None = None
    #: For a result that comes back, each row's id, whatever its columns say.
    ids: pl.Series | None = None


def read_parts(sources: Sequence[Source], settings: Settings, *, joining: bool = False) -> list[InputPart]:
    """Records that are `joining` a dataset need not come from every source that its settings name."""
    if not sources:
        raise InputError("No references were given.")
    sources, hows = zip(*_with_tables(sources, settings), strict=True)
    names = _names(sources, hows)
    own = {_source_called(name, names): how for name, how in settings.sources.items()}
    if not joining and (unknown := [name for name in own if name not in names]):
        raise InputError(f"sources: no input is called {unknown[0]!r}. There are {listed(names)}.")
    parts: list[InputPart] = []
    spellings: dict[str, None] = {}
    for source, how, name in zip(sources, hows, names, strict=True):
        part = _read(source, _overruled(how, own.get(name)), name)
        parts.append(replace(part, table=_respelled(part.table, list(spellings))))
        spellings.update(dict.fromkeys(parts[-1].table.columns))
    return parts


def own_settings(name: str, settings: Settings) -> SourceSettings:
    """What the settings say of the source that has this name."""
    return next(
        (how for said, how in settings.sources.items() if _source_called(said, [name]) == name), SourceSettings()
    )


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


def _source_called(said: str, names: Sequence[str]) -> str:
    return find(names, said, source_name(said)) or said


def _with_tables(sources: Sequence[Source], settings: Settings) -> list[tuple[Source, SourceSettings]]:
    """How each input is read. One table is for all that have tables, and several are for one or else in order."""
    plain = SourceSettings(encoding=settings.encoding, header=settings.header)
    tables = settings.table or (None,)
    is_chosen_from = databases.database_at if settings.sql else has_tables
    holders = [at for at, source in enumerate(sources) if (settings.table or settings.sql) and is_chosen_from(source)]
    # If none has tables, reading the first says so.
    holders = holders or [0]
    if len(tables) == 1 or len(holders) == 1:
        wanted = dict.fromkeys(holders, tables)
    elif len(tables) == len(holders):
        wanted = {at: (table,) for at, table in zip(holders, tables, strict=True)}
    else:
        raise InputError(f"{len(holders)} inputs have tables. Give one --table for all, or one for each in order.")
    return [
        (source, replace(plain, table=table, sql=settings.sql) if at in wanted else plain)
        for at, source in enumerate(sources)
        for table in wanted.get(at, (None,))
    ]


def _overruled(how: SourceSettings, own: SourceSettings | None) -> SourceSettings:
    if own is None:
        return how
    if own.table is not None or own.sql is not None:
        how = replace(how, table=None, sql=None)
    return replace(how, **{name: value for name, value in asdict(own).items() if value is not None})


def _read(source: Source, how: SourceSettings, name: str) -> InputPart:
    path = path_of(source)
    if path is None or not path.is_dir():
        origin = origin_of(source) if how.table is None else f"{how.table} in {origin_of(source)}"
        return InputPart(read_table(source, how), origin, name)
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


def _names(sources: Sequence[Source], hows: Sequence[SourceSettings]) -> list[str]:
    """The shortest way to tell the inputs apart: `crm`, else `crm.csv`, else `2023/crm.csv`.

    Frames are numbered, and tables from one place go by their own names.
    """
    places = [address_of(source) or name_of(source) or f"table{at}" for at, source in enumerate(sources, 1)]
    tables = [(place, folded(how.table or "")) for place, how in zip(places, hows, strict=True)]
    if twice := next((at for at, table in enumerate(tables) if table in tables[:at]), None):
        raise InputError(f"{origin_of(sources[twice])} is given twice.")
    names, steps = [], []
    for source, how, place in zip(sources, hows, places, strict=True):
        path = path_of(source)
        table = [how.table] if how.table and places.count(place) > 1 else []
        names.append(table[0] if table else source_name(path.absolute().name) if path else name_of(source) or place)
        steps.append([*(path.absolute().parts if path else place.split("/")), *table])
    for depth in range(1, 1 + max(map(len, steps))):
        if len(set(names)) < len(names):
            names = ["/".join(parts[-depth:]) for parts in steps]
    return names
