"""`review`: a person answers doubts, one at a time or in a spreadsheet, and graphres learns from the answers."""

import getpass
import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Literal

import polars as pl

from graphres.commands import decisions
from graphres.commands.doubts import Doubt, doubts
from graphres.core import progress
from graphres.core.errors import InputError
from graphres.inputs import lookup
from graphres.inputs.headers import find, listed
from graphres.inputs.tables import Source, origin_of, read_id_table
from graphres.stages import rerunning
from graphres.stages.changes import Changes
from graphres.stages.editing import Editor
from graphres.store import dataset as datasets
from graphres.store import reading, snapshot
from graphres.store.queries import Graph

__all__ = ["Answer", "Doubt", "learn", "review", "review_answers"]

Answer = Literal["yes", "no", "skip", "undo", "stop"]
#: Of an id with leading zeros, the most digits that are tried.
LONGEST_NUMBER = 20

#: `review` learns after this many answers, on a dataset small enough that nobody waits long. On any, at its end.
ROUND, SMALL = 10, 100_000
#: The note of a decision that answers a doubt, unless the person gives one.
NOTE = "review"


@datasets.one_command()
def review(
    ask: Callable[[Doubt], Answer],
    *,
    limit: int | None = None,
    by: str | None = None,
    dataset: str | None = None,
    uri: str | None = None,
) -> int:
    """Put the most useful pairs to `ask`, save each answer as a decision, and learn. Returns how many stand.

    The dataset is not locked while `ask` waits for a person.
    """
    answered: list[Doubt] = []
    skipped: set[tuple[str, str]] = set()
    queue: list[Doubt] = []
    unlearned = False
    name, size = snapshot.read(dataset, uri, lambda stored: (stored.graph.dataset, stored.state.references))
    while limit is None or len(answered) < limit:
        if not queue:
            if unlearned and size <= SMALL:
                learn(dataset=name, uri=uri)
                unlearned = False
            queue = snapshot.read(name, uri, lambda stored: doubts(stored, ROUND, skipped))
        if not queue or (answer := ask(queue[0])) == "stop":
            break
        with progress.journal(quiet=True):
            if answer == "skip":
                skipped.add((queue[0].left, queue.pop(0).right))
            elif answer != "undo":
                decide = decisions.same if answer == "yes" else decisions.different
                decide(queue[0].left, queue[0].right, by=by, note=NOTE, dataset=name, uri=uri)
                answered.append(queue.pop(0))
                unlearned = True
            elif answered:
                decisions.undo(answered[-1].left, answered[-1].right, dataset=name, uri=uri)
                queue.insert(0, answered.pop())
                unlearned = True
    if unlearned:
        learn(dataset=name, uri=uri)
    return len(answered)


@datasets.one_command()
def review_answers(
    answers: Source, *, by: str | None = None, dataset: str | None = None, uri: str | None = None
) -> int:
    """Save the answers in a table from `export_doubts`, all or none, and learn. Returns how many were new."""
    origin, given = origin_of(answers), _read_answers(answers)
    with datasets.existing(dataset, uri) as stored, progress.journal(quiet=True):
        given = _with_leading_zeros(given, stored.graph)
        new = given.join(reading.decisions(stored.graph), on=["left", "right", "same"], how="anti")
        if new.is_empty():
            return 0
        editor = Editor(stored)
        region = editor.around(editor.find([*new["left"], *new["right"]]))
        new = new.with_columns(by=pl.lit(by or getpass.getuser()), at=pl.lit(datetime.now(UTC).isoformat()))
        with editor.graph.transaction() as graph:
            graph.rows("decisions_create", decisions=new.to_dicts())
            try:
                editor.settle(graph, "review", editor.state, region, region.records, region.nodes)
            except InputError as contradiction:
                raise InputError(
                    f"No answer in {origin} was saved, since they contradict what is known. With them, {contradiction}"
                ) from None
    learn(dataset=stored.graph.dataset, uri=uri)
    return len(new)


def learn(*, dataset: str | None = None, uri: str | None = None) -> Changes:
    """Fit the built-in systems and the ensemble again, with the decisions as labels. A model from a file stays."""
    progress.say("Learning from the answers...")
    with datasets.existing(dataset, uri) as stored, progress.journal(quiet=stored.state.references <= SMALL):
        changes = rerunning.relearn(stored)
    progress.say(f"Changed: {changes}.")
    return changes


def _with_leading_zeros(answers: pl.DataFrame, graph: Graph) -> pl.DataFrame:
    """A spreadsheet saves the id 00390 as 390. The smaller id goes on the left."""
    numbers = [key for key in {*answers["left"], *answers["right"]} if re.fullmatch("0|[1-9][0-9]*", key)]
    padded = {key.zfill(width) for key in numbers for width in range(LONGEST_NUMBER + 1)}
    nodes = graph.nodes("references_find", ids=list(padded))
    stored = reading.properties(graph, nodes, pl.Schema({"id": pl.String()}))[1]
    # Where 390 itself is an id too, or 0390 is, the answer stays as it was given.
    sole = stored.with_columns(bare=pl.col("id").str.replace("^0+(.)", "$1")).unique("bare", keep="none")
    ends = [pl.col(end).replace(sole["bare"], sole["id"]) for end in ("left", "right")]
    ordered = answers.with_columns(left=pl.min_horizontal(ends), right=pl.max_horizontal(ends))
    return ordered.unique(["left", "right", "same"], maintain_order=True)


def _read_answers(source: Source) -> pl.DataFrame:
    """`left`, `right`, `same` and `note` of the rows that have an answer."""
    table, origin = read_id_table(source), origin_of(source)
    left, right, answer = (find(table.columns, *names) for names in (["left"], ["right"], ["answer", "same"]))
    if left is None or right is None or answer is None:
        raise InputError(
            f"{origin} needs the columns left, right and answer, as `export --doubts` writes them. "
            f"It has {listed(table.columns)}."
        )
    note = find(table.columns, "note")
    rows = table.select(
        left=pl.col(left).str.strip_chars(),
        right=pl.col(right).str.strip_chars(),
        same=lookup.verdicts(table[answer], origin).cast(pl.Boolean),
        note=pl.col(note).fill_null(NOTE) if note else pl.lit(NOTE),
    )
    for row in (rows["same"].is_not_null() & (rows["left"] == rows["right"]).fill_null(True)).arg_true().head(1):
        raise InputError(f"{origin}, record {row + 1:,}: an answer needs two ids, in left and right.")
    return rows.drop_nulls("same")
