"""The server's jars. None is used unless its SHA-256 sum is the one in the lock list."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from graphres import progress
from graphres.errors import GraphresError
from graphres.graph.server.locking import exclusively
from graphres.workers import threaded

LOCK_LIST = Path(__file__).with_name("jars.sha256")
MAVEN_CENTRAL = "https://repo.maven.apache.org/maven2"
DOWNLOADS_AT_ONCE = 8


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
    progress.say(f"Fetching Neo4j into {folder}. Later runs need no network.")
    with exclusively(folder / "fetch.lock", "fetching Neo4j"), progress.stage("fetch Neo4j", len(wanted)) as stage:
        # What a killed download left behind.
        for partial in folder.glob("tmp*"):
            partial.unlink()
        pool = ThreadPoolExecutor(DOWNLOADS_AT_ONCE)
        try:
            for download in as_completed([pool.submit(_download, jar, folder) for jar in wanted]):
                download.result()
                stage.advance()
        finally:
            pool.shutdown(cancel_futures=True)
        stage.summary = f"{len(wanted)} of {len(jars)} files"


def _download(jar: Jar, folder: Path) -> None:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    repository = (os.environ.get("GRAPHRES_MAVEN_URL") or MAVEN_CENTRAL).rstrip("/")
    store = pooch.Pooch(folder, "", {jar.name: jar.sha256}, {jar.name: f"{repository}/{jar.path}"}, retry_if_failed=2)
    try:
        store.fetch(jar.name, downloader=pooch.HTTPDownloader(timeout=15, chunk_size=2**16))
    except (OSError, ValueError) as error:
        # A mirror's address may hold a password, and the error repeats the address.
        login, _, host = urlsplit(repository).netloc.rpartition("@")
        cause = str(error).replace(f"{login}@", "") if login else error
        raise GraphresError(
            f"Could not fetch {jar.name} from {host}: {cause}\nRun the command again to fetch what is still missing, "
            "or set GRAPHRES_MAVEN_URL to a mirror of Maven Central. --uri and --in-memory need no download."
        ) from None
