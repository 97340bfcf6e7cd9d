"""The commands that edit or question a stored dataset."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import graphres
from graphres.cli import options as o
from graphres.cli import terminal
from graphres.core.progress import counted

if TYPE_CHECKING:
    from graphres.commands.review import Answer, Doubt

app = typer.Typer()
References = Annotated[
    list[str],
    typer.Argument(help="Files, database URLs, folders of pages, or - for standard input.", show_default=False),
]
Key = Annotated[str, typer.Argument(help="A reference's id.", show_default=False)]
ANSWERS: dict[str, "Answer"] = {"y": "yes", "n": "no", "s": "skip", "u": "undo", "q": "stop"}


@app.command()
def add(
    references: References,
    into: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="Their source, stored or new. Default: the file's name.")
    ] = None,
    table: o.Table = None,
    sql: o.Sql = None,
    encoding: o.Encoding = None,
    header: o.Header = None,
    output: o.Result = None,
    output_table: o.OutputTable = None,
    system: o.Systems = None,
    dataset: o.Dataset = None,
    uri: o.Uri = None,
    yes: o.Yes = False,
    quiet: o.Quiet = False,
) -> None:
    """Insert or update references, and decide again the entities that they touch."""
    result = graphres.add(
        references,
        into=into,
        table=table or None,
        sql=sql,
        encoding=encoding,
        header=header,
        output_table=output_table,
        systems=system or (),
        output=output,
        dataset=dataset,
        uri=uri,
        yes=yes or terminal.agrees,
        quiet=quiet,
    )
    if output is None:
        terminal.frame(result.table)
    terminal.note(f"Changed: {result.changes}.")


@app.command()
def remove(
    ids: Annotated[list[str], typer.Argument(help="References' ids.", show_default=False)],
    dataset: o.Dataset = None,
    uri: o.Uri = None,
    yes: o.Yes = False,
    quiet: o.Quiet = False,
) -> None:
    """Delete references, and decide their entities again."""
    changes = graphres.remove(ids, dataset=dataset, uri=uri, yes=yes or terminal.agrees, quiet=quiet)
    terminal.line(f"Changed: {changes}.")


@app.command()
def match(
    references: References,
    table: o.Table = None,
    sql: o.Sql = None,
    encoding: o.Encoding = None,
    header: o.Header = None,
    output: o.Output = None,
    output_table: o.OutputTable = None,
    system: o.Systems = None,
    dataset: o.Dataset = None,
    uri: o.Uri = None,
    quiet: o.Quiet = False,
) -> None:
    """Rank the likely entities of new records, which may hold only some columns. Nothing is stored."""
    found = graphres.match(
        references,
        systems=system or (),
        table=table or None,
        sql=sql,
        encoding=encoding,
        header=header,
        output=output,
        output_table=output_table,
        dataset=dataset,
        uri=uri,
        quiet=quiet,
    )
    if output is None:
        terminal.frame(found)


@app.command()
def same(a: Key, b: Key, by: o.By = None, note: o.Note = None, dataset: o.Dataset = None, uri: o.Uri = None) -> None:
    """Decide that two references are one entity, now and in every later run."""
    terminal.line(f"Saved. Changed: {graphres.same(a, b, by=by, note=note, dataset=dataset, uri=uri)}.")


@app.command()
def different(
    a: Key, b: Key, by: o.By = None, note: o.Note = None, dataset: o.Dataset = None, uri: o.Uri = None
) -> None:
    """Decide that two references are never one entity."""
    terminal.line(f"Saved. Changed: {graphres.different(a, b, by=by, note=note, dataset=dataset, uri=uri)}.")


@app.command()
def undo(a: Key, b: Key, dataset: o.Dataset = None, uri: o.Uri = None) -> None:
    """Take back the decision on two references."""
    terminal.line(f"Taken back. Changed: {graphres.undo(a, b, dataset=dataset, uri=uri)}.")


@app.command()
def review(
    limit: Annotated[int | None, typer.Option(min=1, help="Stop after so many answers.")] = None,
    answers: Annotated[Path | None, typer.Option(help="Take the answers from a file of `export --doubts`.")] = None,
    by: o.By = None,
    dataset: o.Dataset = None,
    uri: o.Uri = None,
) -> None:
    """Answer the pairs that would help most. Each answer is saved at once."""
    if answers is None:
        saved = graphres.review(_ask, limit=limit, by=by, dataset=dataset, uri=uri)
    elif limit is not None:
        raise graphres.InputError("--limit is for answers that you type. --answers takes all that the file has.")
    else:
        saved = graphres.review_answers(answers, by=by, dataset=dataset, uri=uri)
    terminal.line(f"{counted(saved, 'answer')} saved.")


def _ask(doubt: "Doubt") -> "Answer":
    terminal.line()
    rows = [("≠" * (x != y), name, *terminal.marked(x, y)) for name, x, y in doubt.fields]
    terminal.table(["", "", doubt.left, doubt.right], rows)
    terminal.line(f"Now {'together' if doubt.together else 'apart'}; probability of a match {doubt.probability:.2f}.")
    while True:
        print("The same? [y]es, [n]o, [s]kip, [u]ndo, [q]uit: ", end="", flush=True)
        typed = sys.stdin.readline() or "q"
        if answer := ANSWERS.get(typed.strip().lower()[:1]):
            return answer
