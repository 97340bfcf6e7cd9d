"""A Java that can run the server: the user's own if it fits, else one from conda-forge."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from graphres.core import folders, progress
from graphres.core.errors import GraphresError
from graphres.store.server.locking import exclusively

#: Neo4j 5.26 needs 17. Each release removes more of the internals that it uses, so later ones are not assumed to work.
RELEASES = range(17, 26)
FETCHED_RELEASE = 21
#: It takes 86 MB and is needed at most once, so it is installed for that one time.
CONDA_CLIENT = "py-rattler==0.30.0"
#: Where conda-forge puts `java` on Linux and macOS, and on Windows.
FETCHED_BINARIES = ["lib/jvm/bin", "Library/lib/jvm/bin", "Library/bin"]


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
    fits = properties.get("java.specification.version") in [str(release) for release in RELEASES]
    if not fits or properties.get("sun.arch.data.model") != "64":
        return None
    return Java(Path(executable).absolute(), properties["java.runtime.version"])


def _fetched(prefix: Path) -> Java | None:
    if not (prefix / "complete").exists():
        return None
    return _usable(os.pathsep.join(str(prefix / folder) for folder in FETCHED_BINARIES))


def _fetch(prefix: Path) -> Java:
    with exclusively(prefix.with_suffix(".lock"), "fetching Java"):
        java = _fetched(prefix) or _install(prefix)
    if java is None:
        raise GraphresError(f"The Java in {prefix} does not run here. Install Java {FETCHED_RELEASE}, or use --uri.")
    return java


def _install(prefix: Path) -> Java | None:
    progress.say(f"No Java {RELEASES[0]} to {RELEASES[-1]} was found. Fetching OpenJDK into {prefix}.")
    shutil.rmtree(prefix, ignore_errors=True)
    script = [sys.executable, "-P", str(Path(__file__).with_name("openjdk.py")), str(FETCHED_RELEASE), str(prefix)]
    with progress.stage("fetch Java"), tempfile.TemporaryDirectory(dir=prefix.parent) as client:
        for command in ([*_installer(), "--quiet", "--target", client, CONDA_CLIENT], [*script, client]):
            done = subprocess.run(command, capture_output=True, text=True, errors="replace")
            if done.returncode != 0:
                raise GraphresError(
                    f"Could not fetch Java from conda-forge: {done.stderr.strip()}\n"
                    f"Try again, or install Java {FETCHED_RELEASE}. --uri and --in-memory need no Java."
                )
    (prefix / "complete").touch()
    return _fetched(prefix)


def _installer() -> list[str]:
    """The command that installs a Python package. An environment that uv has made has no pip."""
    uv = shutil.which(os.environ.get("UV") or "uv")
    if uv and importlib.util.find_spec("pip") is None:
        return [uv, "pip", "install", "--python", sys.executable]
    return [sys.executable, "-m", "pip", "install"]
