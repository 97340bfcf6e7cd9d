"""The server's jars. None is used unless its SHA-256 sum is the one in the lock list."""

import hashlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from graphres.core import progress
from graphres.core.workers import threaded
from graphres.store.server.locking import exclusively

LOCK_LIST = Path(__file__).with_name("jars.sha256")


@dataclass(frozen=True)
class Jar:
    sha256: str
    #: Its path in a Maven repository.
    path: str

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    def is_intact(self, folder: Path) -> bool:
        if not (folder / self.name).is_file():
            return False
        with (folder / self.name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256


def locked() -> list[Jar]:
    """Neo4j, Browser and all that they need, in class path order."""
    return [Jar(*line.split()) for line in LOCK_LIST.read_text().splitlines()]


def fetch(jars: list[Jar], folder: Path) -> None:
    """Download those that are missing, cut off or altered. When all are intact, the network is not touched."""
    checks = threaded(lambda jar: jar.is_intact(folder), jars)
    wanted = [jar for jar, intact in zip(jars, checks, strict=True) if not intact]
    if not wanted:
        return
    from graphres.store.server.download import download

    progress.say(f"Fetching Neo4j into {folder}. Later runs need no network.")
    with exclusively(folder / "fetch.lock", "fetching Neo4j"), progress.stage("fetch Neo4j", len(wanted)) as stage:
        for _ in download({jar.path: jar.sha256 for jar in wanted}, folder):
            stage.advance()
        stage.summary = f"{len(wanted)} of {len(jars)} files"
