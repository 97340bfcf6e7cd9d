"""Taking turns between processes. The system frees a lock when its holder dies, so none is ever stale."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from graphres.core import progress


@contextmanager
def exclusively(path: Path, doing: str) -> Iterator[None]:
    """Hold the lock at `path`. A long wait is explained by what the holder is `doing`."""
    lock = FileLock(path)
    try:
        lock.acquire(timeout=progress.PATIENCE)
    except Timeout:
        progress.say(f"Waiting for another graphres, which is {doing}.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
