"""Java's class-data archive, which halves the server's start. Java writes it as the server stops for the first time."""

import hashlib
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from graphres.store.server.jars import Jar
from graphres.store.server.java import Java

SECONDS_TO_KEEP_OTHERS = 24 * 3600


@dataclass(frozen=True)
class Archive:
    path: Path
    #: Where this server writes it, or None if it exists. The watchdog moves it into place after an orderly stop.
    draft: Path | None

    @property
    def java_options(self) -> list[str]:
        if self.draft:
            return [f"-XX:ArchiveClassesAtExit={self.draft}", "-Xlog:cds*=off"]
        # With the check, Java ignores a damaged archive. Without it, Java crashes.
        return [f"-XX:SharedArchiveFile={self.path}", "-XX:+VerifySharedSpaces"]


def archive_for(java: Java, jars: list[Jar], library: Path, token: str) -> Archive:
    """Named after all that Java compares before it uses one: its own build, and each jar's name and time."""
    identity = [java, *((jar.name, (library / jar.name).stat().st_mtime_ns) for jar in jars)]
    path = library / f"{hashlib.sha256(repr(identity).encode()).hexdigest()[:16]}.jsa"
    if path.exists():
        return Archive(path, None)
    for other in library.glob("*.jsa"):
        # Java makes them read-only, and Windows refuses to delete one that is in use.
        with suppress(OSError):
            if time.time() - other.stat().st_mtime > SECONDS_TO_KEEP_OTHERS:
                other.chmod(0o600)
                other.unlink()
    return Archive(path, library / f"draft-{token}.jsa")
