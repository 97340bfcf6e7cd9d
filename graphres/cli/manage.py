"""The commands that take a stored dataset as a whole."""

from pathlib import Path
from typing import Annotated

import typer

import graphres
from graphres.cli import options as o
from graphres.cli import terminal
from graphres.core import progress

app = typer.Typer()


@app.command()
def export(
    output: o.Result = None,
    output_table: o.OutputTable = None,
    entities: Annotated[bool, typer.Option("--entities", help="A golden record for each entity.")] = False,
    pairs: Annotated[bool, typer.Option("--pairs", help="The scored candidates.")] = False,
    retired: Annotated[bool, typer.Option("--retired", help="Retired entity ids, and where each leads.")] = False,
    decisions: Annotated[bool, typer.Option("--decisions", help="Every decision, with who, when and why.")] = False,
    changes: Annotated[bool, typer.Option("--changes", help="The references that the last run moved.")] = False,
    since: Annotated[int | None, typer.Option(metavar="RUN", help="...or that the runs after this one did.")] = None,
    doubts: Annotated[bool, typer.Option("--doubts", help="Pairs to answer, for `review --answers`.")] = False,
    related: Annotated[bool, typer.Option("--related", help="Entities that are related, but not the same.")] = False,
    cypher: Annotated[bool, typer.Option("--cypher", help="A script that links your own nodes by SAME_AS.")] = False,
    state: Annotated[bool, typer.Option("--state", help="The whole dataset, for `graphres import`.")] = False,
    newest: Annotated[str | None, typer.Option(metavar="COLUMN", help="Golden records prefer the latest here.")] = None,
    prefer_source: Annotated[
        list[str] | None, typer.Option(metavar="SOURCE", help="...or this source. Repeatable.")
    ] = None,
    dataset: o.Dataset = None,
    uri: o.Uri = None,
) -> None:
    """Write the stored result, or another view of it."""
    views = {
        "entities": entities,
        "pairs": pairs,
        "retired": retired,
        "decisions": decisions,
        "changes": changes,
        "doubts": doubts,
        "related": related,
    }
    if len(given := [f"--{name}" for name, on in (views | {"cypher": cypher, "state": state}).items() if on]) > 1:
        raise graphres.InputError(f"Give only one of {' and '.join(given)}.")
    if state:
        if output is None:
            raise graphres.InputError("--state needs --output.")
        graphres.export_state(output, dataset=dataset, uri=uri)
    elif cypher:
        script = graphres.export_cypher(output, dataset=dataset, uri=uri)
        print(script if output is None else "", end="")
    else:
        with progress.journal(quiet=False):
            table = graphres.export(
                output,
                output_table=output_table,
                **views,
                since=since,
                newest=newest,
                prefer_sources=prefer_source,
                dataset=dataset,
                uri=uri,
            )
        if output is None:
            terminal.frame(table)


@app.command("import")
def import_state(
    file: Annotated[Path, typer.Argument(help="What `export --state` wrote.", show_default=False)],
    dataset: Annotated[str | None, typer.Option(metavar="NAME", help="Default: the name that it had.")] = None,
    uri: o.Uri = None,
    yes: o.Yes = False,
) -> None:
    """Load a saved dataset, with its decisions and entity ids."""
    name = graphres.import_state(file, dataset=dataset, uri=uri, yes=yes or terminal.agrees)
    terminal.line(f"Imported the dataset {name}.")


@app.command()
def datasets(uri: o.Uri = None) -> None:
    """List the stored datasets."""
    found = graphres.datasets(uri=uri)
    if found.is_empty():
        terminal.note("No dataset is stored.")
    else:
        terminal.table(
            found.columns, [(name, f"{n:,}", f"{m:,}", at[:16].replace("T", " ")) for name, n, m, at in found.rows()]
        )


@app.command()
def drop(
    name: Annotated[str, typer.Argument(help="The dataset.", show_default=False)], uri: o.Uri = None, yes: o.Yes = False
) -> None:
    """Delete a dataset, with its decisions and entity ids."""
    graphres.drop(name, uri=uri, yes=yes or terminal.agrees)
    terminal.line(f"Dropped the dataset {name}.")
