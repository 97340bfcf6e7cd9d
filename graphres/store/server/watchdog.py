"""The server's parent process. It stops the server when that is idle, or when its lease is gone.

It runs as a script and imports nothing of graphres, so it stays small. Its orders come as JSON on stdin.
"""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

SECONDS_BETWEEN_LOOKS = 1.0
SECONDS_TO_STOP = 120
ORDERLY_EXITS = (0, 128 + signal.SIGINT, 128 + signal.SIGTERM)


def holds(lease: Path, token: str) -> bool:
    try:
        return lease.read_text() == token
    except OSError:
        return False


def has_client(server: psutil.Process, bolt: int) -> bool:
    """An open Browser and a running command each keep a Bolt connection, even while they send nothing."""
    return any(c.status == psutil.CONN_ESTABLISHED and c.laddr.port == bolt for c in server.net_connections("tcp"))


def end_lease_if_idle(lease: Path, lock: Path, idle_seconds: float) -> None:
    def is_idle() -> bool:
        return time.time() - lease.stat().st_mtime > idle_seconds

    if is_idle():
        from filelock import FileLock

        # A command renews the lease under this lock, so it is never handed a server that is about to stop.
        with FileLock(lock, timeout=0):
            if is_idle():
                lease.unlink()


def watch(server: subprocess.Popen[bytes], orders: dict[str, Any]) -> None:
    lease = Path(orders["lease"])
    while holds(lease, orders["token"]):
        with suppress(subprocess.TimeoutExpired):
            server.wait(SECONDS_BETWEEN_LOOKS)
            return
        # The server may have ended just now, the lease may be gone, or the lock taken: the next look tells.
        with suppress(psutil.Error, OSError):
            if has_client(psutil.Process(server.pid), orders["bolt"]):
                os.utime(lease)
            end_lease_if_idle(lease, Path(orders["lock"]), orders["idle_seconds"])


def stop(server: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        # There, Java shuts down in order only on Ctrl-C, sent to the hidden console that we two share.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        os.kill(0, signal.CTRL_C_EVENT)
    else:
        server.send_signal(signal.SIGTERM)
    try:
        server.wait(SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        server.kill()
        server.wait()


def keep_archive(draft: Path, archive: Path, exit_status: int) -> None:
    """After a failed start it would hold few classes, and after a kill it may be cut off."""
    with suppress(OSError):
        if exit_status in ORDERLY_EXITS:
            draft.replace(archive)
        else:
            draft.unlink()


def main() -> None:
    orders = json.load(sys.stdin)
    server = subprocess.Popen(orders["command"], stdin=subprocess.DEVNULL)
    watch(server, orders)
    stop(server)
    if orders["draft"]:
        keep_archive(Path(orders["draft"]), Path(orders["archive"]), server.returncode)


if __name__ == "__main__":
    main()
