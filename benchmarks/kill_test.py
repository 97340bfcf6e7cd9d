"""Kill graphres, or its server, at random moments of `resolve`, `add` and `drop`, and check that nothing is lost.

    kill_test.py [ROUNDS]

After each kill the dataset must be wholly as it was or wholly as the command would have left it, with its decisions,
and the same command must then succeed.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import made_up
import polars as pl
import psutil

import graphres
from graphres.store.server import control

#: The command line, made to write even small data as a new generation.
ANEW = "import graphres.cli, graphres.stages.storing as s; s.REVISED_REFERENCES = -1; graphres.cli.main()"


class Trial:
    """One dataset with a decision, and the commands that change it."""

    def __init__(self, folder: Path, name: str, size: int) -> None:
        truth = made_up.truth(size + size // 10)
        people, self.name, self.saved = made_up.people(truth), name, folder / "saved.zip"
        people[:size].write_csv(folder / "people.csv")
        people[size:].write_csv(folder / "more.csv")
        graphres.resolve(folder / "people.csv", dataset=name, quiet=True)
        graphres.same("r1", "r2", dataset=name)
        graphres.export_state(self.saved, dataset=name)
        self.before = self.state()
        people.reverse().write_csv(folder / "people.csv")
        usual, again = [sys.executable, "-m", "graphres"], ["resolve", folder / "people.csv", "--dataset", name]
        self.commands = {
            "resolve": [*usual, *again],
            "resolve anew": [sys.executable, "-c", ANEW, *again],
            "add": [*usual, "add", folder / "more.csv", "--dataset", name],
            "drop": [*usual, "drop", name, "--yes"],
        }
        self.expected: dict[str, tuple[float, object]] = {}

    def state(self) -> object:
        if self.name not in graphres.datasets()["name"]:
            return None
        return [
            graphres.export(dataset=self.name, **view).rows() for view in ({}, {"pairs": True}, {"decisions": True})
        ]

    def kill(self, command: str, moment: float, victim: str) -> str:
        """Kill at this share of the command's time, and say which result stood. Raises if neither did."""
        if command not in self.expected:
            self.reset()
            started = time.monotonic()
            subprocess.run(self.commands[command], check=True, capture_output=True)
            self.expected[command] = time.monotonic() - started, self.state()
        seconds, after = self.expected[command]
        self.reset()
        process = subprocess.Popen(self.commands[command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        time.sleep(seconds * moment)
        if victim == "server":
            server = psutil.Process(control.status().pid)
            server.kill()
            server.wait(120)  # it still takes connections while it dies
        else:
            process.kill()
        process.wait(120)
        found = self.state()
        assert found in (self.before, after), f"{command} left a mix of two results"
        again = subprocess.run(self.commands[command], capture_output=True, text=True)
        assert again.returncode == 0 or (found is None and "There is no dataset" in again.stderr), again.stderr
        assert without_ids(self.state()) == without_ids(after), f"{command} gave another result the second time"
        return "old" if found == self.before else "new"

    def reset(self) -> None:
        graphres.import_state(self.saved, yes=True)


def without_ids(state: object) -> object:
    """The references' grouping. A command that had already committed is, when repeated, another run."""
    if not isinstance(state, list):
        return state
    table = pl.DataFrame([row[:2] for row in state[0]], ["id", "entity"], orient="row")
    return table.select("id", pl.col("id").min().over("entity").alias("first")).rows(), state[2]


if __name__ == "__main__":
    rng, tally = random.Random(0), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.pop("GRAPHRES_URI", None)
        os.environ["GRAPHRES_HOME"] = str(Path(scratch) / "home")
        try:
            trial = Trial(Path(scratch), "people", 3_000)
            for _ in range(int(sys.argv[1]) if sys.argv[1:] else 100):
                command, victim = rng.choice(list(trial.commands)), "server" if rng.random() < 0.25 else "graphres"
                # The first part of any command is Python starting, when there is nothing to break.
                outcome = trial.kill(command, rng.uniform(0.3, 1.0), victim)
                tally[command, victim, outcome] += 1
                print(f"{tally.total():3} {command}: killed {victim}, the {outcome} result stood", flush=True)
        finally:
            control.stop()
    print(f"Nothing was lost in {tally.total()} kills.")
