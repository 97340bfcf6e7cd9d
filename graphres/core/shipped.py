"""Where the shipped weights are read from, and how a model names the ones that it was fitted with."""

import hashlib
import os
from functools import cache
from pathlib import Path

from graphres.core.errors import InputError

VARIABLE = "GRAPHRES_WEIGHTS"


def path(default: Path) -> Path:
    """The file of this name in the folder GRAPHRES_WEIGHTS, if it has one, or else the shipped file."""
    folder = os.environ.get(VARIABLE)
    if not folder:
        return default
    if not Path(folder).is_dir():
        raise InputError(f"{VARIABLE} is {folder}, which is no folder. Unset it to use the shipped weights.")
    other = Path(folder) / default.name
    return other if other.is_file() else default


def fingerprint(file: Path) -> str:
    """Twelve hex digits that change with the file's bytes."""
    status = file.stat()
    return _fingerprint(file, status.st_mtime_ns, status.st_size)


@cache
def _fingerprint(file: Path, modified: int, size: int) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()[:12]
