"""What the timing scripts share: an empty local database, and the time and memory of one command."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from graphres.store.server import control


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("GRAPHRES_URI", None)
        os.environ["GRAPHRES_HOME"] = str(Path(folder) / "home")
        control.start()
        try:
            yield Path(folder)
        finally:
            control.stop()


def command(*words: object) -> tuple[float, float]:
    """Seconds, and peak megabytes outside the database, of a whole `graphres` process."""
    with tempfile.TemporaryFile("w+") as log:
        started, peak = time.monotonic(), 0
        process = psutil.Popen(
            [sys.executable, "-m", "graphres", *map(str, words)], stdout=subprocess.DEVNULL, stderr=log
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            time.sleep(0.03)
        if process.returncode:
            log.seek(0)
            sys.exit(log.read())
        return time.monotonic() - started, peak / 2**20


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
