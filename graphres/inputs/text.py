"""A text file, gzipped or not, as UTF-8."""

import codecs
import gzip
import io
import zlib
from pathlib import Path

from graphres.core import progress
from graphres.core.errors import InputError
from graphres.inputs import limits

#: In order of trust: the first that fits all the bytes is taken. UTF-16 and UTF-32 fit only with their BOM.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_utf8(path: Path) -> bytes:
    """The file's text as UTF-8 with no BOM. A file that is UTF-8 already is not copied."""
    from charset_normalizer import from_bytes

    data = _unpacked(path)
    limits.check_lines(data, str(path))
    # A sample of one byte turns off the guessing by language, which takes a table of foreign names for noise.
    found = from_bytes(data, steps=1, chunk_size=1, cp_isolation=ENCODINGS, preemptive_behaviour=False).best()
    if found is not None and found.encoding != "utf_8":
        data = str(found).encode()
    if found is None or _is_binary(data[:4096]):
        raise InputError(f"{path} is not text in UTF-8, Windows-1252, or UTF-16 with a BOM. Save it as UTF-8.")
    if found.encoding == "cp1252":
        progress.say(f"{path} is not UTF-8, so it was read as Windows-1252.")
    return data.removeprefix(codecs.BOM_UTF8)


def _is_binary(start: bytes) -> bool:
    """Fixed-width exports leave a NUL here and there. UTF-16 without its BOM has one in every other byte."""
    return 5 * start.count(0) > len(start)


def _unpacked(path: Path) -> bytes:
    try:
        limits.check_unpacked(size := path.stat().st_size, size, str(path))
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        # Measured first and kept afterwards, so that a file past the limit takes no memory.
        with gzip.open(io.BytesIO(data)) as stream:
            while stream.read(limits.MIB):
                limits.check_unpacked(stream.tell(), len(data), str(path))
            size = stream.tell()
            stream.seek(0)
            return stream.read(size)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} is a damaged or unfinished gzip file: {error}.") from None
