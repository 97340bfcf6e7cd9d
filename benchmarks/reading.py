"""How long it takes to read the same made-up people from CSV, SQLite, DuckDB and, with --url, PostgreSQL.

python benchmarks/reading.py [--rows 1000000] [--url postgresql://USER@HOST/DATABASE]
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import made_up

from graphres.inputs import writers

TABLE = "graphres_reading_benchmark"
REPEATS = 3
#: In a new process, as a command would: with the driver's import, and up to the sorted references.
READ = """
import sys, time
from graphres.core.settings import Settings
from graphres.inputs.references import read_references
started = time.perf_counter()
read_references(sys.argv[1], Settings(table=tuple(sys.argv[2:])))
print(time.perf_counter() - started)
"""


def seconds(*place: str) -> float:
    """Of the fastest run."""
    runs = (subprocess.check_output([sys.executable, "-c", READ, *place]) for _ in range(REPEATS))
    return min(map(float, runs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--url", help=f"A database in which the table {TABLE} is made and left.")
    options = parser.parse_args()
    people = made_up.people(made_up.truth(options.rows))
    with tempfile.TemporaryDirectory() as folder:
        csv = str(Path(folder, "people.csv"))
        writers.write_table(people, csv)
        times = {"CSV": seconds(csv)}
        places = {"SQLite": f"{folder}/people.sqlite", "DuckDB": f"{folder}/people.duckdb", "PostgreSQL": options.url}
        for name, place in places.items():
            if place:
                writers.write_table(people, writers.destination(place, TABLE))
                times[name] = seconds(place, TABLE)
    print("| Source | Seconds | Against CSV |\n|---|---|---|")
    for name, took in times.items():
        print(f"| {name} | {took:.2f} | {took / times['CSV']:.1f} |")


if __name__ == "__main__":
    main()
