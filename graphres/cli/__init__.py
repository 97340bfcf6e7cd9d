"""The command line. A command parses, calls one function of the API and prints; none imports anything heavy early."""

import atexit
import gc
import io
import os
import signal
import socket
import sys
import threading
import time
from typing import Annotated

import typer

import graphres
from graphres.cli import browse, db, evaluation, explain, live, manage, resolve, serve
from graphres.core import progress

app = typer.Typer(
    help="Decide which records or pages are about the same person or thing, and keep the evidence in Neo4j.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for group in (resolve, live, explain, evaluation, manage, browse, serve):
    app.add_typer(group.app)
app.add_typer(db.app, name="db")


def _version(asked: bool) -> None:
    if asked:
        print(f"graphres {graphres.__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def _exit_soon_after_interrupt() -> None:
    """Python sees Ctrl-C only once a kernel or a query returns. Ending sooner is safe, since all writes are atomic."""
    listener, alarm = socket.socketpair()
    alarm.setblocking(False)
    signal.set_wakeup_fd(alarm.fileno())

    def watch() -> None:
        with listener, alarm:
            while listener.recv(1) != bytes([signal.SIGINT]):
                pass
            time.sleep(2)
            os._exit(130)

    threading.Thread(target=watch, daemon=True).start()


def _write_any_text() -> None:
    """Windows gives a redirected stream its legacy code page, which lacks most letters. Files and pipes get UTF-8."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def main() -> None:
    _write_any_text()
    _exit_soon_after_interrupt()
    gc.set_threshold(200_000)  # rows from Neo4j are millions of small lists, and none is in a cycle
    atexit.register(gc.freeze)  # or Python would search all of numba's objects for garbage as it ends
    try:
        with progress.journal(quiet=False):
            app()
    except (graphres.GraphresError, OSError) as error:
        print(f"Error: {progress.printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, graphres.InputError) else 1)
