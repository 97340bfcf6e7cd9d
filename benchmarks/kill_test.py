"""Break `resolve`, `add`, `same` and `drop` at random moments, and check that nothing is lost.

    kill_test.py [ROUNDS] [SEED]

The command talks to Neo4j through a relay, which counts its messages and strikes at a random one: it kills the command,
kills the server, or cuts connections. The dataset must then be wholly as it was or wholly as the command would have
left it, with its decisions. The next command starts on whatever this one left lying, and after a few such strikes, or
once a new result stands, the last command must succeed unbroken.
"""

import os
import random
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

import made_up
import polars as pl
import psutil

import graphres
from graphres.store import dataset as datasets
from graphres.store.connection import locate
from graphres.store.queries import opened
from graphres.store.server import configuration, control

COMMANDS = ("resolve", "resolve anew", "add", "same", "drop")
#: Each fault, and its share of the rounds. Restarting the server takes longer than all the rest.
FAULTS = {"kill graphres": 30, "kill the server": 8, "cut one connection": 20, "cut all": 17, "cut the lock": 25}
#: The longest wait between passing a message on and striking, so that some strikes land inside a statement.
SECONDS_OF_DELAY = 0.02
STRIKES_IN_A_ROW = 6


def brief_server() -> AbstractContextManager[object]:
    """While this is open, the local server starts without Java's optimising compiler, which small data never repays."""
    options = configuration.java_options
    return patch.object(configuration, "java_options", lambda memory: [*options(memory), "-XX:TieredStopAtLevel=1"])


def run(command: str, folder: Path, name: str, uri: str | None = None) -> None:
    where = {"dataset": name, "uri": uri}
    if command == "resolve":
        graphres.resolve(folder / "people.csv", yes=True, quiet=True, **where)
    elif command == "resolve anew":
        # As a large dataset is written: a new generation, in several batches.
        with (
            patch("graphres.stages.storing.REVISED_REFERENCES", -1),
            patch("graphres.clustering.components.BATCH", 150),
        ):
            run("resolve", folder, name, uri)
    elif command == "add":
        graphres.add(folder / "more.csv", quiet=True, **where)
    elif command == "same":
        graphres.same("r3", "r4", **where)
    else:
        graphres.drop(name, yes=True, uri=uri)


class Relay:
    """Passes connections on to Neo4j, and calls `strike` after the client's message number `moment`."""

    def __init__(self, uri: str, moment: int = 0, strike: Callable[[socket.socket], None] | None = None) -> None:
        self.target, self.moment, self.strike = (urlsplit(uri).hostname, urlsplit(uri).port), moment, strike
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.uri = f"bolt://127.0.0.1:{self.listener.getsockname()[1]}"
        self.clients: list[socket.socket] = []
        self.lock_holder: socket.socket | None = None
        self.messages, self.struck, self.counting = 0, False, threading.Lock()
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self) -> "Relay":
        return self

    def __exit__(self, *_: object) -> None:
        with self.counting:
            cut(self.listener, *self.clients)
        self.listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while client := self.listener.accept()[0]:
                self.clients.append(client)
                try:
                    server = socket.create_connection(self.target)
                except OSError:
                    cut(client)
                    continue
                for source, sink in ((client, server), (server, client)):
                    source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pass_on, args=(source, sink, source is client), daemon=True).start()

    def _pass_on(self, source: socket.socket, sink: socket.socket, from_client: bool) -> None:
        with source, suppress(OSError):
            while data := source.recv(2**20):
                sink.sendall(data)
                if from_client:
                    self._count(source, data)
        cut(sink)

    def _count(self, client: socket.socket, data: bytes) -> None:
        with self.counting:
            self.lock_holder = client if b"SET lock.held" in data else self.lock_holder
            self.messages += 1
            if self.messages == self.moment and self.strike:
                self.struck = True
                self.strike(client)


def cut(*connections: socket.socket) -> None:
    for connection in connections:
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)


class Trial:
    """One dataset with a decision, and the commands that change it."""

    def __init__(self, folder: Path, name: str, size: int) -> None:
        people = made_up.people(made_up.truth(size + size // 10))
        self.folder, self.name, self.saved = folder, name, folder / "saved.zip"
        people[:size].write_csv(folder / "people.csv")
        people[size:].write_csv(folder / "more.csv")
        graphres.resolve(folder / "people.csv", dataset=name, quiet=True)
        graphres.same("r1", "r2", dataset=name)
        graphres.export_state(self.saved, dataset=name)
        self.before = self.state()
        people.reverse().write_csv(folder / "people.csv")
        #: For each command, the messages that it sends and the state that it leaves.
        self.expected: dict[str, tuple[int, object]] = {}
        self.strikes, self.changed = 0, False

    def state(self) -> object:
        if self.name not in graphres.datasets()["name"]:
            return None
        decisions = graphres.export(dataset=self.name, decisions=True).select("left", "right", "same")
        return [graphres.export(dataset=self.name, pairs=pairs).rows() for pairs in (False, True)] + [decisions.rows()]

    def strike(self, command: str, moment: float, fault: str, delay: float = 0) -> str:
        """Strike at this share of the command's messages, and say which result stood. Raises if neither did."""
        if command not in self.expected:
            self.reset()
            with Relay(locate().uri) as relay, self._login():
                run(command, self.folder, self.name, relay.uri)
            self.expected[command], self.changed = (relay.messages, self.state()), True
        messages, after = self.expected[command]
        self.reset()
        succeeded = self._run_broken(command, 1 + int(moment * messages), fault, delay)
        found = self.state()
        assert found in (self.before, after), f"{command} left a mix of two results"
        assert found == after or not succeeded, f"{command} reported a success that it did not have"
        self.changed = succeeded or found != self.before
        return "new" if self.changed else "old"

    def repeat(self, command: str) -> None:
        """Run the command that was struck last, unbroken."""
        after = self.expected[command][1]
        try:
            run(command, self.folder, self.name)
        except graphres.InputError as error:
            assert self.changed and after is None and "There is no dataset" in str(error), error
        self.changed = True
        assert without_ids(self.state()) == without_ids(after), f"{command} gave another result the second time"

    def _run_broken(self, command: str, moment: int, fault: str, delay: float) -> bool:
        rival = threading.Thread(target=self._sweep)

        def strike(sender: socket.socket) -> None:
            time.sleep(delay)
            if fault == "kill graphres":
                process.kill()
            elif fault == "kill the server":
                server = psutil.Process(control.status().pid)
                server.kill()
                server.wait(120)  # it still takes connections while it dies
            elif fault == "cut the lock":
                cut(relay.lock_holder or sender)
                rival.start()
            else:
                cut(*relay.clients if fault == "cut all" else [sender])

        with Relay(locate().uri, moment, strike) as relay, self._login():
            if fault == "kill graphres":
                process = subprocess.Popen(
                    [sys.executable, __file__, "run", command, self.folder, self.name, relay.uri]
                )
                succeeded = process.wait(300) == 0
            else:
                succeeded = False
                with suppress(graphres.GraphresError):
                    run(command, self.folder, self.name, relay.uri)
                    succeeded = True
        assert succeeded or relay.struck, f"{command} failed before anything was broken"
        self.strikes += relay.struck
        if rival.ident:
            rival.join()
        return succeeded

    def _sweep(self) -> None:
        """What any other writer does once it gets the lock."""
        with opened(None) as server, datasets.locked(graph := replace(server, dataset=self.name)):
            datasets.sweep(graph)

    def _login(self) -> patch.dict:
        return patch.dict(os.environ, NEO4J_PASSWORD=locate().password)

    def reset(self) -> None:
        if self.changed:
            graphres.import_state(self.saved, yes=True)
            self.changed = False


def without_ids(state: object) -> object:
    """The references' grouping. A command that had already committed is, when repeated, another run."""
    if not isinstance(state, list):
        return state
    table = pl.DataFrame([row[:2] for row in state[0]], ["id", "entity"], orient="row")
    return table.select("id", pl.col("id").min().over("entity").alias("first")).rows(), state[2]


def main(rounds: int = 300, seed: int = 0) -> None:
    rng, tally = random.Random(seed), Counter()
    with tempfile.TemporaryDirectory() as scratch, brief_server():
        os.environ.pop("GRAPHRES_URI", None)
        os.environ["GRAPHRES_HOME"] = str(Path(scratch) / "home")
        try:
            trial = Trial(Path(scratch), "people", 500)
            while trial.strikes < rounds:
                command, (fault,) = rng.choice(COMMANDS), rng.choices(list(FAULTS), list(FAULTS.values()))
                # The square root favours the end of a command, where its commit is.
                outcome = trial.strike(command, rng.random() ** 0.5, fault, rng.uniform(0, SECONDS_OF_DELAY))
                tally[outcome] += 1
                print(f"{trial.strikes:3} {command}: {fault}, the {outcome} result stood", flush=True)
                if outcome == "new" or trial.strikes % STRIKES_IN_A_ROW == 0:
                    trial.repeat(command)
        finally:
            control.stop()
    print(f"Nothing was lost in {rounds} strikes. The old result stood {tally['old']} times, the new {tally['new']}.")


if __name__ == "__main__":
    if sys.argv[1:2] == ["run"]:
        run(sys.argv[2], Path(sys.argv[3]), *sys.argv[4:])
    else:
        main(*map(int, sys.argv[1:]))
