"""One match over HTTP, beside other ways to get it, and eight clients during an `add` and a `resolve`.

    service_benchmark.py [REFERENCES] [--earlier PYTHON] [--splink PYTHON] [--seconds 60] [--keep FOLDER]

`--earlier` is the Python of an environment with an earlier graphres, whose `graphres.match` is timed on a dataset and a
server of its own. `--splink` is one with Splink 5 and pyarrow. The ways take turns, and each figure is a median.
`--keep` leaves the stored datasets in a folder, and a later run takes them from there. `--seconds 0` skips the clients.
"""

import argparse
import json
import os
import secrets
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import made_up
import polars as pl
import requests
from measuring import command, row, scratch

import graphres

SMALL, CLIENTS, ARRIVALS = 1_000, 8, 1_000
#: The ways take turns in blocks of so many records. The first blocks warm them up, and do not count.
BLOCK, WARM_UP, TIMED = 20, 5, 10

EARLIER = """
import graphres, polars
if sys.argv[2] not in graphres.datasets()["name"]:
    graphres.resolve(sys.argv[1], dataset=sys.argv[2], quiet=True)
def find(record):
    table = polars.DataFrame([record], dict.fromkeys(record, polars.String))
    return graphres.match(table, dataset=sys.argv[2], quiet=True)["entity"].count()
"""
SPLINK = """
import pyarrow, splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on
api = DuckDBAPI()
api.duckdb_con.execute("SET lambda_syntax='ENABLE_SINGLE_ARROW'")
api.duckdb_con.read_csv(sys.argv[1], all_varchar=True).create("people")
rules = [("phone",), ("family", "born"), ("given", "born"), ("given", "family"), ("street", "town")]
comparisons = [compare.NameComparison("given"), compare.NameComparison("family")]
comparisons += [compare.LevenshteinAtThresholds(name, 1) for name in ("born", "street", "town", "phone")]
settings = SettingsCreator("dedupe_only", comparisons, [block_on(*rule) for rule in rules], unique_id_column_name="id")
people = api.register("people")
linker = Linker(people, settings, log_level="ERROR")
linker.training.estimate_probability_two_random_records_match([block_on("phone")], recall=0.6)
linker.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=1)
for rule in (("phone",), ("family", "born")):
    linker.training.estimate_parameters_using_expectation_maximisation(block_on(*rule))
for name in ("given", "family"):
    linker.table_management.compute_tf_table(name)
def find(record):
    new = api.register(pyarrow.table({name: pyarrow.array([value], "string") for name, value in record.items()}))
    found = linker.inference.predict_between(people, new, threshold_match_probability=0.01)
    return len(found.as_duckdbpyrelation().fetchall())
"""
TIMING_LOOP = """
for line in sys.stdin:
    record, started = json.loads(line), time.perf_counter()
    found = find(record)
    print(json.dumps([time.perf_counter() - started, found]), flush=True)
"""

#: Gives the seconds that it took to look a record up, and how many matches it found.
Way = Callable[[dict], tuple[float, int]]


@contextmanager
def in_another_python(python: str, script: str, table: Path) -> Iterator[Way]:
    variables = os.environ | {"GRAPHRES_HOME": str(table.with_name("earlier-home"))}
    words = [python, "-P", "-c", f"import json, sys, time{script}{TIMING_LOOP}", table, table.stem]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=variables) as child:

        def look_up(record: dict) -> tuple[float, int]:
            print(json.dumps(record), file=child.stdin, flush=True)
            return tuple(json.loads(child.stdout.readline()))

        yield look_up
    if script is EARLIER:
        subprocess.run([python, "-P", "-m", "graphres", "db", "stop"], env=variables, capture_output=True)


def in_this_python(find: Callable[[dict], int]) -> Way:
    def look_up(record: dict) -> tuple[float, int]:
        started, found = time.perf_counter(), find(record)
        return time.perf_counter() - started, found

    return look_up


@contextmanager
def service() -> Iterator[Callable[[str], Callable[[list[dict]], list]]]:
    """Starts `graphres serve`. Gives a function that makes a client for a dataset."""
    token = secrets.token_hex(16)
    words, variables = [sys.executable, "-m", "graphres", "serve", "--port", "0"], {"GRAPHRES_TOKEN": token}
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=os.environ | variables) as process:
        address = process.stdout.readline().split()[-1]

        def client(dataset: str) -> Callable[[list[dict]], list]:
            session = requests.Session()
            session.headers["Authorization"], session.trust_env = f"Bearer {token}", False

            def match(records: list[dict]) -> list:
                response = session.post(f"{address}api/datasets/{dataset}/match", json={"records": records})
                assert response.ok, response.text
                return response.json()["results"]

            return match

        try:
            yield client
        finally:
            process.terminate()


@contextmanager
def kept(folder: Path) -> Iterator[Path]:
    os.environ.pop("GRAPHRES_URI", None)
    os.environ["GRAPHRES_HOME"] = str(folder / "home")
    graphres.db.start()
    try:
        yield folder
    finally:
        graphres.db.stop()


def store(folder: Path, size: int) -> tuple[Path, list[dict]]:
    """Resolve so many people. Returns their file, and further records of people like them, most of them known."""
    people, path = made_up.people(made_up.truth(size + ARRIVALS)), folder / f"people-{size}.csv"
    if (path.stem, size) not in graphres.datasets().select("name", "references").rows():
        people[:size].write_csv(path)
        command("resolve", path, "--yes")
    return path, people[size:].to_dicts()


def side_by_side(ways: dict[str, tuple[Way, list[dict]]]) -> None:
    timed = {name: [] for name in ways}
    for block in range(WARM_UP + TIMED):
        for name, (look_up, records) in ways.items():
            results = [look_up(record) for record in records[block * BLOCK : (block + 1) * BLOCK]]
            timed[name] += results * (block >= WARM_UP)
    medians = {name: statistics.median(seconds for seconds, _ in results) for name, results in timed.items()}
    row("One record", "Median, ms", "Against the first", "Records with a match")
    for name, median in medians.items():
        found = sum(count > 0 for _, count in timed[name])
        row(name, f"{1000 * median:.1f}", f"{median / next(iter(medians.values())):.2f}", f"{found} of {BLOCK * TIMED}")


def under_load(client: Callable, table: Path, arrivals: list[dict], seconds: float) -> None:
    """Each request holds several of the arrivals, and its answer must be that of one committed state."""
    batches = [arrivals[4 * at : 4 * at + 4] for at in range(CLIENTS)]
    pl.DataFrame(arrivals, infer_schema_length=None).write_csv(table.with_name("arrivals.csv"))
    # The run takes the arrivals out again. Its rows are in another order, so that it has to write every one.
    pl.read_csv(table, infer_schema=False).reverse().write_csv(table)
    end, writing = time.monotonic() + seconds, True

    def keep_matching(batch: list[dict]) -> list:
        match, answers = client(table.stem), []
        while writing or time.monotonic() < end:
            try:
                answers.append(match(batch))
            except (AssertionError, requests.RequestException) as error:
                answers.append(None)
                print(error, file=sys.stderr)
        return answers

    states = [list(map(client(table.stem), batches))]
    with ThreadPoolExecutor(CLIENTS) as pool:
        running = [pool.submit(keep_matching, batch) for batch in batches]
        try:
            for words in (("add", table.with_name("arrivals.csv")), ("resolve", table, "--yes")):
                command(*words, "--dataset", table.stem)
                states.append(list(map(client(table.stem), batches)))
        finally:
            writing = False
    assert states[0] != states[1], "the add changed no answer, so no mix could show"
    answers = [(answer, whole) for one, *whole in zip(running, *states, strict=True) for answer in one.result()]
    errors = sum(answer is None for answer, _ in answers)
    mixed = sum(answer is not None and answer not in whole for answer, whole in answers)
    took = time.monotonic() - end + seconds
    print(f"\n{CLIENTS} clients, {took:.0f} s: {len(answers):,} answers, {errors} errors, {mixed} mixed.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("references", nargs="?", type=int, default=1_000_000)
    parser.add_argument("--earlier")
    parser.add_argument("--splink")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--keep", type=Path)
    given = parser.parse_args()
    with kept(given.keep.resolve()) if given.keep else scratch() as folder:
        (table, arrivals), (small_table, few) = store(folder, given.references), store(folder, SMALL)
        with service() as client:
            large, small = client(table.stem), client(small_table.stem)

            def in_process(record: dict) -> int:
                return graphres.match(record, dataset=table.stem, quiet=True)["entity"].count()

            ways = {
                f"HTTP, {given.references:,} references": (in_this_python(lambda one: len(large([one])[0])), arrivals),
                f"HTTP, {SMALL:,} references": (in_this_python(lambda one: len(small([one])[0])), few),
                "`graphres.match`": (in_this_python(in_process), arrivals),
            }
            others = {"Earlier `graphres.match`": (given.earlier, EARLIER), "Splink": (given.splink, SPLINK)}
            with ExitStack() as children:
                for name, (python, script) in others.items():
                    if python:
                        ways[name] = children.enter_context(in_another_python(python, script, table)), arrivals
                        ways[name][0](arrivals[0])
                side_by_side(ways)
            if given.seconds:
                under_load(client, table, arrivals, given.seconds)


if __name__ == "__main__":
    main()
