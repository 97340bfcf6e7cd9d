"""Keeping a stored dataset up to date: `add`, `remove`, `match`, decisions, `review` and `explain`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

import polars as pl

from graphres import progress
from graphres.api.common import (
    Consent,
    Place,
    Resolution,
    Systems,
    as_list,
    check_outputs,
    confirmer,
    read_systems,
    split_systems,
    written,
)
from graphres.graph import dataset as datasets
from graphres.graph.queries import opened
from graphres.inputs.references import read_references
from graphres.inputs.tables import Source, path_of
from graphres.pipeline import arrivals, correcting, editing, explaining, reviewing
from graphres.pipeline.changes import Changes
from graphres.pipeline.editing import Editor
from graphres.pipeline.explaining import EntityExplanation, PairExplanation
from graphres.pipeline.given import Tables
from graphres.pipeline.reviewing import Doubt
from graphres.references import References
from graphres.results import result_table

Answer = Literal["yes", "no", "skip", "undo", "stop"]
#: `review` learns after this many answers, on a dataset small enough that nobody waits long. On any, at its end.
ROUND, SMALL = 10, 100_000


def add(
    references: Source | Sequence[Source],
    *,
    systems: Systems = (),
    output: Place | None = None,
    dataset: str | None = None,
    uri: str | None = None,
    quiet: bool = False,
) -> Resolution:
    """Insert references, or update those whose id is stored, with the stored model. The table has only them."""
    paths = [str(path.resolve()) for path in map(path_of, as_list(references)) if path is not None]
    with (
        progress.journal(quiet) as journal,
        _arriving(references, systems, output, dataset, uri) as (editor, new, files),
    ):
        new, members, changes = arrivals.add(editor, new, files, paths)
        table = result_table(new, members, "traits" in editor.state.layout.notes)
        return Resolution(written(table, output), editor.graph.dataset, changes, journal.notices, journal.seconds)


def match(
    references: Source | Sequence[Source],
    *,
    systems: Systems = (),
    output: Place | None = None,
    dataset: str | None = None,
    uri: str | None = None,
    quiet: bool = False,
) -> pl.DataFrame:
    """Rank the entities that each record may belong to. Nothing is stored."""
    with progress.journal(quiet), _arriving(references, systems, output, dataset, uri) as (editor, new, files):
        return written(arrivals.match(editor, new, files), output)


def remove(
    ids: str | Sequence[str],
    *,
    dataset: str | None = None,
    uri: str | None = None,
    yes: Consent = False,
    quiet: bool = False,
) -> Changes:
    """Delete references, with their candidates. Decisions on them go too, if `yes` agrees."""
    with progress.journal(quiet), datasets.existing(dataset, uri) as stored:
        return editing.remove(Editor(stored), [str(key) for key in as_list(ids)], confirmer(yes))


def same(
    a: str,
    b: str,
    *,
    by: str | None = None,
    note: str | None = None,
    dataset: str | None = None,
    uri: str | None = None,
) -> Changes:
    """Decide that two references are one entity, now and in every later run."""
    with datasets.existing(dataset, uri) as stored:
        return correcting.decide(Editor(stored), str(a), str(b), True, by, note)


def different(
    a: str,
    b: str,
    *,
    by: str | None = None,
    note: str | None = None,
    dataset: str | None = None,
    uri: str | None = None,
) -> Changes:
    """Decide that two references are never one entity."""
    with datasets.existing(dataset, uri) as stored:
        return correcting.decide(Editor(stored), str(a), str(b), False, by, note)


def undo(a: str, b: str, *, dataset: str | None = None, uri: str | None = None) -> Changes:
    """Take back the decision on two references."""
    with datasets.existing(dataset, uri) as stored:
        return correcting.undo(Editor(stored), str(a), str(b))


def explain(
    a: str, b: str | None = None, *, dataset: str | None = None, uri: str | None = None
) -> PairExplanation | EntityExplanation:
    """Why two references are together or apart. With one id, of a reference or an entity: that entity."""
    with datasets.existing(dataset, uri) as stored:
        editor = Editor(stored)
        return (
            explaining.explain_entity(editor, str(a)) if b is None else explaining.explain_pair(editor, str(a), str(b))
        )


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
    with opened(uri) as server:
        graph = datasets.named(server, dataset)
        while limit is None or len(answered) < limit:
            if not queue:
                with datasets.held(graph) as stored:
                    if unlearned and stored.state.references <= SMALL:
                        unlearned = _learn(stored)
                with datasets.held(graph) as stored:
                    queue = reviewing.doubts(stored, ROUND, skipped)
            if not queue or (answer := ask(queue[0])) == "stop":
                break
            with datasets.held(graph) as stored, progress.journal(quiet=True):
                if answer == "skip":
                    skipped.add((queue[0].left, queue.pop(0).right))
                elif answer != "undo":
                    correcting.decide(Editor(stored), queue[0].left, queue[0].right, answer == "yes", by, "review")
                    answered.append(queue.pop(0))
                    unlearned = True
                elif answered:
                    correcting.undo(Editor(stored), answered[-1].left, answered[-1].right)
                    queue.insert(0, answered.pop())
                    unlearned = True
        if unlearned:
            with datasets.held(graph) as stored:
                _learn(stored)
    return len(answered)


def _learn(stored: datasets.Dataset) -> bool:
    progress.say("Learning from the answers...")
    with progress.journal(quiet=stored.state.references <= SMALL):
        changes = reviewing.learn(stored)
    progress.say(f"Changed: {changes}.")
    return False


@contextmanager
def _arriving(
    references: Source | Sequence[Source], systems: Systems, output: Place | None, dataset: str | None, uri: str | None
) -> Iterator[tuple[Editor, References, Tables]]:
    sources, (files, own) = as_list(references), split_systems(systems)
    with datasets.existing(dataset, uri) as stored:
        state = stored.state
        check_outputs(output, inputs=[*sources, *files.values(), *state.inputs])
        new = read_references(sources, state.settings, qualified=state.layout.qualified)
        yield Editor(stored, own), new, read_systems(files, state.settings.id)
