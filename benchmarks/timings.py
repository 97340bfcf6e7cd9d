"""Time every command, as a process and as a Python function, on made-up data of several sizes and shapes.

timings.py commands SIZE...     each command on a stored table of each size
timings.py shapes SIZE...       `resolve --in-memory` on awkward inputs
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import made_up
import numpy as np
import polars as pl
from measuring import command, row, scratch

import graphres


def timed(function: Callable[[], object]) -> float:
    started = time.monotonic()
    function()
    return time.monotonic() - started


def commands(size: int, folder: Path) -> Iterator[tuple[str, str]]:
    """Each command's seconds, as `process / function`. The two get different references where they change any."""
    truth, name = made_up.truth(size + 202), f"people-{size}"
    people, out = made_up.people(truth), folder / "out.csv"
    files = {"people": people[:size], "a": people[size:-102], "b": people[-102:-2], "one": people[-1:]}
    files["truth"] = people.select("id", entity=pl.Series(truth))[:size]
    for file, table in files.items():
        table.write_csv(folder / f"{file}.csv")
    table, a, b, one, known = (folder / f"{file}.csv" for file in files)
    report, saved = folder / "report.html", folder / "saved.zip"
    yield "resolve", f"{command('resolve', table, '--dataset', name, '-o', folder / 'result.csv')[0]:.1f}"
    for title, words, function in [
        ("resolve, unchanged", ["resolve", table], partial(graphres.resolve, table, quiet=True)),
        ("explain A B", ["explain", "r1", "r2"], partial(graphres.explain, "r3", "r4")),
        ("match, 1 record", ["match", one], partial(graphres.match, one, quiet=True)),
        ("same", ["same", "r1", "r2"], partial(graphres.same, "r3", "r4")),
        ("undo", ["undo", "r1", "r2"], partial(graphres.undo, "r3", "r4")),
        ("add, 100 records", ["add", a], partial(graphres.add, b, quiet=True)),
        ("remove", ["remove", "r5"], partial(graphres.remove, "r6", quiet=True)),
        ("review, to the first question", None, partial(graphres.review, lambda _: "stop")),
        ("export", ["export", "-o", out], partial(graphres.export, out)),
        ("export --entities", ["export", "--entities", "-o", out], partial(graphres.export, out, entities=True)),
        ("export --state", ["export", "--state", "-o", saved], partial(graphres.export_state, saved)),
        ("report", ["report", "--output", report], partial(graphres.report, report)),
    ]:
        process = f"{command(*words, '--dataset', name)[0]:.1f}" if words else "-"
        yield title, f"{process} / {timed(partial(function, dataset=name)):.1f}"
    process = command("evaluate", folder / "result.csv", "--truth", known)[0]
    yield "evaluate", f"{process:.1f} / {timed(partial(graphres.evaluate, folder / 'result.csv', known)):.1f}"
    yield "drop", f"{command('drop', name, '--yes')[0]:.1f}"


def shapes(size: int, folder: Path) -> Iterator[tuple[str, str]]:
    """Each shape's seconds as `process / function`, and its pairwise F1."""
    rng, truth, huge = np.random.default_rng(1), made_up.truth(size, 1), made_up.truth(size, 1, largest=size // 5)
    people = made_up.people(truth, 1)
    more = [made_up.people(truth, seed).drop("id").select(pl.all().name.suffix(str(seed))) for seed in range(2, 9)]
    vocabulary = made_up.words(rng, 30_000, 3)
    essays = made_up.drawn(rng, vocabulary, (truth.max() + 1) * 150).reshape((-1, 150)).arr.to_list()[truth]
    cases = {
        "plain": (people, truth, {}),
        "labels on a tenth": (people, truth, {"labels": people.select("id", entity=pl.Series(truth))[: size // 10]}),
        "product titles": (made_up.products(truth, 1), truth, {}),
        "transactions": (made_up.transactions(truth, 1), truth, {}),
        "48 columns": (pl.concat([people, *more], how="horizontal"), truth, {}),
        "150 words of text": (
            people.select("id", "family", essay=essays.list.sample(135, seed=1).list.join(" ")),
            truth,
            {},
        ),
        "one block": (people.with_columns(zone=pl.lit("all")), truth, {"block": "zone"}),
        "a fifth in one entity": (made_up.people(huge, 1), huge, {}),
        "30 systems": (
            people.select("id"),
            truth,
            {"systems": [made_up.system(truth, n, splits=0.2) for n in range(30)]},
        ),
    }
    for title, (table, true, options) in cases.items():
        table.write_csv(folder / "in.csv")
        words = ["--block", options["block"]] if "block" in options else []
        for flag, frames in (
            ("--labels", [options["labels"]] if "labels" in options else []),
            ("--system", options.get("systems", [])),
        ):
            for number, frame in enumerate(frames):
                frame.write_csv(folder / f"{flag[2:]}-{number}.csv")
                words += [flag, folder / f"{flag[2:]}-{number}.csv"]
        process, memory = command("resolve", folder / "in.csv", *words, "--in-memory", "-o", folder / "out.csv")
        function = timed(partial(graphres.resolve, table, in_memory=True, quiet=True, **options))
        f1 = made_up.pairwise_f1(pl.read_csv(folder / "out.csv")["entity"], true)
        yield title, f"{process:.1f} / {function:.1f}, {memory:,.0f} MB, F1 {f1:.3f}"


if __name__ == "__main__":
    measure, sizes = {"commands": commands, "shapes": shapes}[sys.argv[1]], [int(size) for size in sys.argv[2:]]
    with scratch() as folder:
        if measure is commands:
            list(commands(500, folder))  # the server plans each query once, and Python imports once
        columns = []
        for size in sizes:
            columns.append({})
            for title, figure in measure(size, folder):
                columns[-1][title] = figure
                print(size, title, figure, file=sys.stderr)
    row("", *(f"{size:,}" for size in sizes))
    for title in columns[0]:
        row(title, *(column[title] for column in columns))
