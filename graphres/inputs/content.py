"""A file's bytes, out of any gzip or zip around them."""

import gzip
import io
import sys
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from graphres.core.errors import InputError
from graphres.inputs import limits
from graphres.inputs.headers import find, listed

TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson", ".parquet", ".pq"),
    *(".xlsx", ".xlsm", ".xls", ".ods", ".ris", ".bib", ".nbib", ".ciw"),
)


@dataclass(frozen=True)
class Content:
    data: bytes
    #: In lower case and without `.gz`. It is only a hint: the bytes say what the format is.
    suffix: str
    #: What messages call it.
    origin: str
    #: The bytes that it took on disk, which the limits on expansion refer to.
    packed: int


def of_file(path: Path) -> Content:
    try:
        limits.check_unpacked(size := path.stat().st_size, size, str(path))
        with path.open("rb") as file:
            data = file.read() if path.is_file() else _piped(file, str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    return _gunzipped(Content(data, _suffix(path.name), str(path), len(data)))


def of_standard_input() -> Content:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("`-` reads standard input, but nothing is piped into it.")
    data = _piped(sys.stdin.buffer, "standard input")
    return _gunzipped(Content(data, "", "standard input", len(data)))


@contextmanager
def archive_of(content: Content) -> Iterator[zipfile.ZipFile]:
    """A zip file or a workbook, once it is known to be within the limits."""
    try:
        with zipfile.ZipFile(io.BytesIO(content.data)) as archive:
            members = archive.infolist()
            limits.check_unpacked(sum(member.file_size for member in members), content.packed, content.origin)
            if any(member.flag_bits & 1 for member in members):
                raise InputError(f"{content.origin} is locked with a password. Unpack it first.")
            # Only deflate can be stopped at the size that a member declares.
            if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
                raise InputError(f"{content.origin} is not compressed with deflate, as is usual. Unpack it first.")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError) as error:
        raise InputError(f"{content.origin} is a damaged or unfinished zip file or workbook: {error}.") from None


def table_in(content: Content, archive: zipfile.ZipFile, wanted: str | None) -> Content:
    """The one table of a zip file, or the one that is wanted. A `.txt` beside another table is taken for notes."""
    files = [name for name in archive.namelist() if not name.endswith("/") and not PurePosixPath(name).match(".*")]
    tables = [name for name in files if name.lower().endswith(TABLE_SUFFIXES)]
    tables = tables or [name for name in files if name.lower().endswith(".txt")]
    if wanted is not None:
        tables = files
        wanted = next(
            (name for name in files if wanted in (PurePosixPath(name).name, PurePosixPath(name).stem)), wanted
        )
    name = chosen(tables, wanted, content.origin, "table")
    with archive.open(name) as member:
        data = member.read(archive.getinfo(name).file_size)
    return Content(data, _suffix(name), f"{name} in {content.origin}", content.packed)


def chosen(names: Sequence[str], wanted: str | None, origin: str, noun: str) -> str:
    """The table or sheet that is wanted, or else the only one."""
    if not names:
        raise InputError(f"{origin} holds no {noun}.")
    if wanted is None and len(names) > 1:
        raise InputError(f"{origin} has the {noun}s {listed(names)}. Choose with --table.")
    found = names[0] if wanted is None else find(names, wanted)
    if found is None:
        raise InputError(f"{origin} has no {noun} {wanted!r}. It has {listed(names)}.")
    return found


def _suffix(name: str) -> str:
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def _piped(stream: BinaryIO, origin: str) -> bytes:
    whole = io.BytesIO()
    while piece := stream.read(limits.MIB):
        whole.write(piece)
        limits.check_unpacked(whole.tell(), whole.tell(), origin)
    return whole.getvalue()


def _gunzipped(content: Content) -> Content:
    if not content.data.startswith(b"\x1f\x8b"):
        return content
    try:
        # Measured first and kept afterwards, so that a file past the limit takes no memory.
        with gzip.open(io.BytesIO(content.data)) as stream:
            while stream.read(limits.MIB):
                limits.check_unpacked(stream.tell(), content.packed, content.origin)
            size = stream.tell()
            stream.seek(0)
            return replace(content, data=stream.read(size))
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{content.origin} is a damaged or unfinished gzip file: {error}.") from None
