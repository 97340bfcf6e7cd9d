"""Downloading from a Maven repository. A file takes its name only once it is whole and its sum is right."""

import os
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextvars import copy_context
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit

import pooch
import requests
from requests.adapters import HTTPAdapter, Retry

from graphres.core import progress
from graphres.core.errors import GraphresError

MAVEN_CENTRAL = "https://repo.maven.apache.org/maven2"
AT_ONCE = 8
RETRIES = 2
SECONDS_OF_SILENCE = 15
#: A repository that is asked too often answers 429 or 503, and may say in `Retry-After` how long to wait.
BUSY, BUSY_RETRIES = (429, 503), 5


def download(sums: dict[str, str], folder: Path) -> Iterator[None]:
    """Fetch each path in `sums`, which maps it to its SHA-256, and yield as each arrives. Hold the folder's lock."""
    for left_by_a_kill in folder.glob("tmp*"):
        left_by_a_kill.unlink()
    pooch.get_logger().setLevel("WARNING")
    with requests.Session() as session, ThreadPoolExecutor(AT_ONCE) as pool:
        repository = _Repository(os.environ.get("GRAPHRES_MAVEN_URL") or MAVEN_CENTRAL, session)
        try:
            fetches = [partial(repository.fetch, path, sha256, folder) for path, sha256 in sums.items()]
            for done in as_completed([pool.submit(copy_context().run, fetch) for fetch in fetches]):
                yield done.result()
        finally:
            repository.cancelled.set()
            pool.shutdown(cancel_futures=True)


class _Repository:
    def __init__(self, url: str, session: requests.Session) -> None:
        # A mirror's login moves from the address to the session, so that no error repeats it.
        login, _, self.host = urlsplit(url).netloc.rpartition("@")
        self.url = urlsplit(url)._replace(netloc=self.host).geturl().rstrip("/")
        session.auth = requests.utils.get_auth_from_url(url) if login else None
        self.session = session
        self.cancelled = cancelled = threading.Event()

        class Patient(Retry):
            def sleep(self, response: Any = None) -> None:
                """As urllib3's own, but it says why, and ends at Ctrl-C."""
                seconds = self.get_retry_after(response) or self.get_backoff_time()
                if seconds > progress.PATIENCE:
                    progress.say(f"The repository is busy, and asks for a pause of {seconds:.0f} seconds.")
                if cancelled.wait(seconds):
                    raise CancelledError

        retry = Patient(BUSY_RETRIES, connect=0, read=0, other=0, status_forcelist=BUSY, backoff_factor=1)
        session.mount(self.url, HTTPAdapter(max_retries=retry))

    def fetch(self, path: str, sha256: str, folder: Path) -> None:
        name = PurePosixPath(path).name
        store = pooch.Pooch(folder, "", {name: sha256}, {name: f"{self.url}/{path}"}, retry_if_failed=RETRIES)
        try:
            store.fetch(name, downloader=self._copy)
        except (OSError, ValueError) as error:
            raise GraphresError(
                f"Could not fetch {name} from {self.host}: {error}\nRun the command again to fetch what is missing, "
                "or set GRAPHRES_MAVEN_URL to a mirror of Maven Central. --uri and --in-memory need no download."
            ) from None

    def _copy(self, url: str, target: str, _: object) -> None:
        """Unlike pooch's own downloader, it reuses connections and stops at Ctrl-C."""
        with (
            self.session.get(url, stream=True, timeout=SECONDS_OF_SILENCE) as response,
            Path(target).open("wb") as file,
        ):
            response.raise_for_status()
            for chunk in response.iter_content(2**16):
                if self.cancelled.is_set():
                    raise CancelledError
                file.write(chunk)
