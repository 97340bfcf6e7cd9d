"""What a run is told. Flags, a TOML file and the Python API all fill in the same fields."""

from dataclasses import dataclass, field

#: What a column can say of a row: which entity it is, what several entities have in common, or neither.
ROLES = ("identifies", "shared", "describes")


@dataclass(frozen=True)
class Settings:
    id: str | None = None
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
