"""Start, stop and find the local server of the current GRAPHRES_HOME.

A server is recognised by its command line, never by a stored process id, so nothing goes stale in a crash or a reboot.
"""

import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from graphres.core import progress
from graphres.core.errors import GraphresError, InputError
from graphres.store.address import Address
from graphres.store.server.configuration import HOST
from graphres.store.server.home import DATABASE, USERNAME, Home
from graphres.store.server.launch import MAIN_CLASS, home_argument, launch, token_argument
from graphres.store.server.locking import exclusively
from graphres.store.server.watchdog import SECONDS_TO_STOP

#: Long, because after a crash the server first replays its transaction log.
SECONDS_TO_START = 900
PORT_ATTEMPTS = 3
ERROR_LINE = re.compile(r"^(?:Caused by: |\S+ \S+ ERROR |Terminating due to )(.*)", re.MULTILINE)
LOCK_PURPOSE = "starting or stopping the local Neo4j"


@dataclass(frozen=True)
class Status:
    #: The folder with the server's data and logs.
    folder: Path
    #: The server's process, or None when it is stopped.
    pid: int | None = None
    #: None unless it is ready for clients.
    address: Address | None = None


def start() -> Address:
    """The address of the local server, which is fetched and started if need be."""
    home = Home.current()
    try:
        home.create()
    except OSError as error:
        raise InputError(f"Cannot use {home.root}: {error.strerror}. Set GRAPHRES_HOME to a writable folder.") from None
    try:
        with exclusively(home.lock, LOCK_PURPOSE):
            _ensure_running(home)
            home.first_start.unlink(missing_ok=True)
            home.keep_reserve()
            os.utime(home.lease)
            return _address(home)
    except OSError as error:
        raise GraphresError(f"The local Neo4j could not be started: {error}") from None


def stop(only_pid: int | None = None) -> bool:
    """Stop the local server and wait until it has ended. False if it was not running, or not as `only_pid`."""
    home = Home.current()
    if not home.root.is_dir():
        return False
    with exclusively(home.lock, LOCK_PURPOSE):
        server = _find(home)
        if server is None or only_pid not in (None, server.pid):
            return False
        _end(server, home)
        return True


def status() -> Status:
    """What the local server is doing. Asking neither starts it nor counts as using it."""
    home = Home.current()
    server = _find(home)
    if server is None:
        return Status(home.root)
    ready = _is_current(server, home) and _is_ready(home) and not home.first_start.exists()
    return Status(home.root, server.pid, _address(home) if ready else None)


def environment() -> dict[str, str]:
    """The variables that point another client at the local server, which is started if need be."""
    address = start()
    return {"NEO4J_URI": address.uri, "NEO4J_USERNAME": address.username, "NEO4J_PASSWORD": address.password}


def diagnosis() -> str:
    """What the server's logs say went wrong."""
    home = Home.current()
    console = _read(home.console)
    # A database that fails to open leaves the server running, and its cause only in debug.log.
    errors = ERROR_LINE.findall(_read(home.logs / "debug.log") + console)
    from_java = [line for line in console.splitlines() if not re.search(" INFO |^WARNING: ", line)]
    lines = list(dict.fromkeys(errors or from_java))[-4:]
    return "".join(f"  {line}\n" for line in lines) + f"Its logs are in {home.logs}."


def _address(home: Home) -> Address:
    bolt, http = home.ports()
    return Address(f"bolt://{HOST}:{bolt}", USERNAME, home.password(), DATABASE, f"http://{HOST}:{http}/browser/")


def _ensure_running(home: Home) -> None:
    server = _find(home)
    if server is not None:
        # Its starter may have been killed before it was ready.
        if _is_current(server, home) and _becomes_ready(home, lambda: _is_alive(server)):
            return
        _end(server, home)
    for _ in range(PORT_ATTEMPTS):
        if _starts(home):
            return
        # Another program can take a port between our choosing it and the server's binding it.
        if "already in use" not in _read(home.console):
            break
    raise GraphresError(f"The local Neo4j did not start:\n{diagnosis()}")


def _starts(home: Home) -> bool:
    watchdog = launch(home)
    with progress.stage("start Neo4j") as stage:
        ready = _becomes_ready(home, lambda: watchdog.returncode is None)
        stage.summary = "ready" if ready else "failed"
    return ready


def _becomes_ready(home: Home, is_alive: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + SECONDS_TO_START
    while is_alive():
        if _is_ready(home):
            return True
        if time.monotonic() > deadline:
            raise GraphresError(f"The local Neo4j is still not ready. Its logs are in {home.logs}.")
        time.sleep(0.02)
    return False


def _read(log: Path) -> str:
    return log.read_text(encoding="utf-8", errors="replace") if log.exists() else ""


def _is_ready(home: Home) -> bool:
    # From the log and not by trying the port, where the password could reach whoever else has taken it.
    console = _read(home.console)
    return "INFO  Started." in console and "shutdown initiated" not in console


def _find(home: Home) -> psutil.Process | None:
    wanted, user = {MAIN_CLASS, home_argument(home)}, psutil.Process().username()
    for process in psutil.process_iter():
        # On macOS, the command line of another user's process can raise SystemError.
        with suppress(psutil.Error, SystemError):
            if wanted.issubset(process.cmdline()) and process.username() == user:
                return process
    return None


def _is_current(server: psutil.Process, home: Home) -> bool:
    """False for a server that is on its way out, or that nobody can log in to."""
    try:
        return home.password_file.exists() and token_argument(home.lease.read_text()) in server.cmdline()
    except (FileNotFoundError, psutil.NoSuchProcess, SystemError):
        return False


def _is_alive(server: psutil.Process) -> bool:
    try:
        return server.is_running() and server.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _end(server: psutil.Process, home: Home) -> None:
    home.lease.unlink(missing_ok=True)
    deadline = time.monotonic() + SECONDS_TO_STOP
    with suppress(psutil.NoSuchProcess):
        # On Windows that would be a kill, so there the watchdog acts on the missing lease.
        if sys.platform != "win32":
            server.terminate()
        while _is_alive(server):
            # On a full disk Neo4j retries its last flush for ever. A kill loses nothing that was committed.
            if time.monotonic() > deadline or home.free_mib() == 0:
                server.kill()
            time.sleep(0.02)
