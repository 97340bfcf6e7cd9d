"""What a run is told. Flags, a TOML file and the Python API all fill in the same fields."""

from dataclasses import dataclass, field, replace
from typing import Any

#: What a column can say of a row: which entity it is, what several entities have in common, or neither.
ROLES = ("identifies", "shared", "describes")
#: As the id column: the rows have no ids, whatever their columns are called.
NO_ID = "none"


@dataclass(frozen=True)
class SourceSettings:
    """How one input is read."""

    id: str | None = None
    #: A table of a database, a sheet of a workbook, or a file in a zip file...
    table: str | None = None
    #: ...or a query.
    sql: str | None = None
    #: Of text that is not Unicode.
    encoding: str | None = None
    #: Whether a row names the columns. None expects one, and refuses a row that looks like a record.
    header: bool | None = None


@dataclass(frozen=True)
class Settings:
    id: str | None = None
    #: As in `SourceSettings`. Several tables of one database or workbook are a source each.
    table: tuple[str, ...] = ()
    sql: str | None = None
    encoding: str | None = None
    header: bool | None = None
    #: By an input's name, what holds for it in place of the five above.
    sources: dict[str, SourceSettings] = field(default_factory=dict)
    block: str | None = None
    source: str | None = None
    one_to_one: bool = False
    no_duplicates_in: tuple[str, ...] = ()
    #: Sources that do hold duplicates, whatever the matcher estimates.
    duplicates_in: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    #: The columns that say which entity a row is about. The others then only support.
    identity: tuple[str, ...] = ()
    must_match: tuple[str, ...] = ()
    must_differ: tuple[str, ...] = ()
    #: How the block column and those of the rules are compared. A run sets it, from their kinds.
    compared_as: dict[str, str] = field(default_factory=dict)
    #: `tables`, `pages` or `papers`, in place of the job that the contents suggest.
    job: str | None = None
    mentions: str | None = None
    threshold: float = 0.5
    method: str = "auto"
    topics: str | None = None
    #: Column name to kind, in place of the inferred kind.
    columns: dict[str, str] = field(default_factory=dict)
    #: Column name to one of `ROLES`, in place of the inferred role.
    roles: dict[str, str] = field(default_factory=dict)
    #: Attribute name to its alternatives, each a list of columns that are joined: [["full_name"], ["first", "last"]].
    attributes: dict[str, list[list[str]]] = field(default_factory=dict)
    #: The built-in base systems or retrieval models to use. None is all that apply; empty is none.
    base_systems: tuple[str, ...] | None = None
    #: Golden records prefer the reference with the latest value in this column...
    newest: str | None = None
    #: ...and these sources, best first.
    prefer_sources: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # Python programs and stored JSON give plain dicts.
        sources = {name: SourceSettings(**own) if isinstance(own, dict) else own for name, own in self.sources.items()}
        object.__setattr__(self, "sources", sources)

    def for_other_files(self, table: Any = None, **given: Any) -> "Settings":
        """A dataset's settings for records that come later, with their own `table`, `sql`, `encoding` and `header`.

        They keep the dataset's encoding and id columns, unless others are given.
        """
        tables = (table,) if isinstance(table, str) else tuple(table or ())
        given = {name: value for name, value in given.items() if value is not None}
        overruled = dict.fromkeys([*given, *("table", "sql") * bool(tables or "sql" in given)])
        sources = {name: replace(own, **overruled) for name, own in self.sources.items()}
        return replace(replace(self, table=tables, sql=None, header=None, sources=sources), **given)
