"""Starting the server's process, detached from this one."""

import json
import math
import os
import secrets
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from graphres.core import folders
from graphres.core.errors import InputError
from graphres.store.server import configuration, jars, java, watchdog
from graphres.store.server.archive import archive_for
from graphres.store.server.home import Home

IDLE_MINUTES = 30
MAIN_CLASS = "org.neo4j.server.CommunityEntryPoint"


def home_argument(home: Home) -> str:
    """The argument by which the server of this home is known among the machine's processes."""
    return f"--home-dir={home.root}"


def token_argument(token: str) -> str:
    """The argument that tells it from the server of an earlier, deleted home at the same path. It is no secret."""
    return f"-Dgraphres.lease={token}"


def launch(home: Home) -> subprocess.Popen[bytes]:
    """Fetch what is missing and start the server under its watchdog, which is returned. It does not wait."""
    idle_seconds = 60 * _number("GRAPHRES_IDLE_MINUTES", IDLE_MINUTES)
    machine = min(configuration.machine_memory(), 1024 * _number("GRAPHRES_MEMORY_GB", math.inf))
    library, needed = folders.cache() / "neo4j", jars.locked()
    jars.fetch(needed, library)
    runtime = java.find_or_fetch()

    bolt, http = configuration.free_ports(home.ports())
    memory = configuration.Memory.share_of(int(machine))
    token = secrets.token_hex(8)
    archive = archive_for(runtime, needed, library, token)
    home.spend_reserve_if_full()
    home.begin_logs()
    home.prepare_data()
    home.keep_ports([bolt, http])
    home.write("conf/neo4j.conf", configuration.neo4j_conf(bolt, http, memory))
    home.write(home.lease.name, token)

    command = [
        str(runtime.executable),
        *configuration.java_options(memory),
        *archive.java_options,
        token_argument(token),
        MAIN_CLASS,
        home_argument(home),
        "--console-mode",
        f"--config-dir={home.root / 'conf'}",
    ]
    orders = {
        "command": command,
        "lease": str(home.lease),
        "lock": str(home.lock),
        "token": token,
        "bolt": bolt,
        "idle_seconds": idle_seconds,
        "archive": str(archive.path),
        "draft": archive.draft and str(archive.draft),
    }
    return _start_watchdog(home, orders, library, needed)


def _number(variable: str, default: float) -> float:
    text = os.environ.get(variable) or default
    with suppress(ValueError):
        if float(text) > 0:
            return float(text)
    raise InputError(f"{variable} must be a number above 0, or `inf` for no limit. It is {text!r}.")


def _start_watchdog(
    home: Home, orders: dict[str, Any], library: Path, needed: list[jars.Jar]
) -> subprocess.Popen[bytes]:
    # Names relative to the library keep the class path within Windows' limit.
    environment = java.environment() | {"CLASSPATH": os.pathsep.join(jar.name for jar in needed)}
    if sys.platform == "linux":
        # In the C locale, Java cannot open a path with an accent in it.
        environment["LC_ALL"] = "C.UTF-8"
    # Its own session and no pipe of ours: neither Ctrl-C nor a closed terminal reaches it, and no reader waits for it.
    with home.console.open("wb") as console:
        process = subprocess.Popen(
            [sys.executable, "-P", watchdog.__file__],
            stdin=subprocess.PIPE,
            stdout=console,
            stderr=console,
            cwd=library,
            env=environment,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    assert process.stdin is not None
    with process.stdin:
        process.stdin.write(json.dumps(orders).encode())
    # Or a long-lived caller, such as a notebook, would keep a zombie for each server that has stopped.
    threading.Thread(target=process.wait, daemon=True).start()
    return process
