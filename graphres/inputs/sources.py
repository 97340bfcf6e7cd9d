"""Where a table is: in a file, in a database, on standard input or in a frame. No name given here has a password."""

import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeAlias
from urllib.parse import quote, unquote

import polars as pl

from graphres.core.settings import Settings
from graphres.inputs.checks import source_name

STANDARD_INPUT = "-"
#: Their URLs hold a path: `sqlite:///relative.db` or `sqlite:////absolute.db`.
FILE_SCHEMES = ("sqlite", "duckdb")

_URL = re.compile(r"(?P<scheme>[a-z][a-z0-9]+)(?:\+\w+)?://(?P<rest>.*)", re.IGNORECASE | re.DOTALL)
#: A server's URL that went through `Path` has lost a slash.
_AS_PATH = re.compile(r"^(postgres[\w+]*:|[a-z][\w+]+:(?=/[^/]*:.*@))/")
#: People leave `@`, `/` and `?` unescaped in a password, so it reaches to the last `@`. A port is no password.
_LOGIN = re.compile(r"(?P<user>[^:/]*):(?!\d+/[^@]*\?)(?P<password>.*)@(?P<rest>[^@]*)", re.DOTALL)
_SECRET_OPTION = re.compile(r"(?<=[?&])\w*(?:password|pwd|secret|token)=[^&]*&?", re.IGNORECASE)


class PandasFrame(Protocol):
    def reset_index(self) -> Any: ...


Source: TypeAlias = str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | PandasFrame


@dataclass(frozen=True)
class Url:
    scheme: str
    #: What follows `://`, without any password.
    place: str
    #: The whole URL, for the driver alone.
    secret: str = field(repr=False)

    def __str__(self) -> str:
        return f"{self.scheme}://{self.place}"


def url_of(source: object) -> Url | None:
    text = _AS_PATH.sub(r"\1//", Path(source).as_posix()) if isinstance(source, os.PathLike) else source
    if not isinstance(text, str) or not (url := _URL.fullmatch(text)):
        return None
    scheme, place = url["scheme"].lower(), url["rest"]
    if scheme in FILE_SCHEMES:
        return Url(scheme, place, text)
    secret = place
    if login := _LOGIN.fullmatch(_SECRET_OPTION.sub("", place)):
        place = f"{login['user']}@{login['rest']}"
        secret = secret.replace(f":{login['password']}@", f":{quote(unquote(login['password']), safe='')}@", 1)
    return Url(scheme, _SECRET_OPTION.sub("", place).rstrip("?&"), f"{scheme}://{secret}")


def is_standard_input(source: object) -> bool:
    return isinstance(source, str) and source == STANDARD_INPUT


def path_of(source: object) -> Path | None:
    """The file or folder, if the source is one."""
    if url := url_of(source):
        return Path(url.place.removeprefix("/")) if url.scheme in FILE_SCHEMES else None
    return Path(source) if isinstance(source, str | os.PathLike) and not is_standard_input(source) else None


def origin_of(source: Source) -> str:
    """What a message calls the source."""
    return str(
        path_of(source) or url_of(source) or ("standard input" if is_standard_input(source) else "the data frame")
    )


def name_of(source: Source) -> str | None:
    """What a source or a dataset is called after: `crm` for `data/crm.csv` or a database `crm`. A frame has none."""
    if path := path_of(source):
        return path.resolve().name if path.is_dir() else source_name(path.name)
    if url := url_of(source):
        return unquote(url.place.partition("?")[0].partition("/")[2]) or url.scheme
    return "stdin" if is_standard_input(source) else None


def address_of(source: Source) -> str | None:
    """The absolute path, or the URL. A frame and standard input cannot be found again."""
    if path := path_of(source):
        return str(path.resolve())
    return str(url) if (url := url_of(source)) else None


def addresses(sources: Sequence[Source], settings: Settings) -> list[str]:
    """What a dataset remembers of its input, to tell another from it: the places, then the tables or the query."""
    places = sorted(filter(None, map(address_of, sources)))
    tables = [f"table {name}" for name in sorted(settings.table)]
    query = [f"query {hashlib.sha256(settings.sql.encode()).hexdigest()[:8]}"] if settings.sql else []
    return [*places, *tables, *query]
