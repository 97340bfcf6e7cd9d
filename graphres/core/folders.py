"""Where graphres keeps things."""

import atexit
import functools
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs


def home() -> Path:
    """The user's data, which nothing can rebuild: the local server's database."""
    return _chosen("GRAPHRES_HOME", platformdirs.user_data_path("graphres", appauthor=False) / "home")


def cache() -> Path:
    """Downloads and compiled code, shared by every home and safe to delete.

    Where the usual folder cannot be written, as in many containers, it is in the home, or else lasts for one process.
    """
    return _first_writable(_chosen("GRAPHRES_CACHE", platformdirs.user_cache_path("graphres", appauthor=False)), home())


@functools.cache
def _first_writable(usual: Path, home: Path) -> Path:
    for folder in (usual, home / "cache"):
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    try:
        temporary = tempfile.mkdtemp(prefix="graphres-")
    except OSError:
        return usual
    atexit.register(shutil.rmtree, temporary, ignore_errors=True)
    return Path(temporary)


def _chosen(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().resolve()
