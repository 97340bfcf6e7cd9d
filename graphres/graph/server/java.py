"""A Java that can run the server: the user's own if it fits, else one from conda-forge."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from graphres import folders, progress
from graphres.errors import GraphresError
from graphres.graph.server.locking import exclusively

#: Neo4j 5.26 needs 17. Each release removes more of the internals that it uses, so later ones are not assumed to work.
RELEASES = range(17, 26)
FETCHED_RELEASE = 21


@dataclass(frozen=True)
class Java:
    executable: Path
    #: The exact build, such as 17.0.15+6.
    build: str


def environment() -> dict[str, str]:
    """This process's environment, less another server's password and options meant for other Java programs."""
    foreign = ("NEO4J_", "GRAPHRES_URI", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "CLASSPATH")
    return {name: value for name, value in os.environ.items() if not name.startswith(foreign)}


def find_or_fetch() -> Java:
    prefix = folders.cache() / f"java-{FETCHED_RELEASE}"
    java_home = os.environ.get("JAVA_HOME")
    own = (java_home and _usable(Path(java_home) / "bin")) or _usable(os.environ.get("PATH", ""))
    return own or _fetched(prefix) or _fetch(prefix)


def _usable(search_path: Path | str) -> Java | None:
    executable = shutil.which("java", path=search_path)
    if executable is None:
        return None
    # Only running it tells: macOS has a `java` with no Java behind it, and version managers have shims.
    command = [executable, "-Xmx32m", "-XshowSettings:properties", "-version"]
    try:
        shown = subprocess.run(command, capture_output=True, text=True, errors="replace", env=environment()).stderr
    except OSError:
        return None
    properties = dict(re.findall(r"^ +(\S+) = (.*)$", shown, re.MULTILINE))
    fits = properties.get("java.specification.version") in map(str, RELEASES)
    if not fits or properties.get("sun.arch.data.model") != "64":
        return None
    return Java(Path(executable).absolute(), properties["java.runtime.version"])


def _fetched(prefix: Path) -> Java | None:
    if not (prefix / "complete").exists():
        return None
    return _usable(prefix / ("Library/lib/jvm/bin" if os.name == "nt" else "lib/jvm/bin"))


def _fetch(prefix: Path) -> Java:
    with exclusively(prefix.with_suffix(".lock"), "fetching Java"):
        java = _fetched(prefix) or _install(prefix)
    if java is None:
        raise GraphresError(f"The Java in {prefix} does not run here. Install Java {FETCHED_RELEASE}, or use --uri.")
    return java


def _install(prefix: Path) -> Java | None:
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    progress.say(
        f"No Java {RELEASES[0]} to {RELEASES[-1]} was found. Fetching OpenJDK {FETCHED_RELEASE} into {prefix}."
    )
    shutil.rmtree(prefix, ignore_errors=True)
    # On a thread of its own, because a notebook already runs an event loop on this one.
    with progress.stage("fetch Java"), ThreadPoolExecutor(1) as pool:
        try:
            pool.submit(asyncio.run, _install_openjdk(prefix)).result()
        except Exception as error:  # rattler's exceptions share no other base
            raise GraphresError(
                f"Could not fetch Java from conda-forge: {error}\n"
                f"Try again, or install Java {FETCHED_RELEASE}. --uri and --in-memory need no Java."
            ) from None
    (prefix / "complete").touch()
    return _fetched(prefix)


async def _install_openjdk(prefix: Path) -> None:
    import rattler

    downloads = prefix.with_name("conda")
    records = await rattler.solve(
        ["conda-forge"],
        [f"openjdk={FETCHED_RELEASE}"],
        gateway=rattler.Gateway(cache_dir=downloads),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads, show_progress=False)
    shutil.rmtree(downloads, ignore_errors=True)
