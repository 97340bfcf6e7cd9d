"""`graphres browse`."""

from typing import Annotated

import typer

import graphres
from graphres.cli import options as o
from graphres.cli import terminal

app = typer.Typer()

LEGEND = """\
Green arrows lead from references to their entity. Orange ones join references that were compared and kept apart,
and red ones those that a person said are different.
To correct a pair, run `graphres same A B` or `graphres different A B` with the table's ids, or use `graphres serve`."""


@app.command()
def browse(
    id: Annotated[str | None, typer.Argument(help="A reference's or an entity's id.", show_default=False)] = None,
    view: Annotated[str | None, typer.Option(help="overview, entity, vcs, disputed, weakest or changes.")] = None,
    show: Annotated[bool, typer.Option("--open/--no-open", help="Open a web browser.")] = True,
    dataset: o.Dataset = None,
    uri: o.Uri = None,
) -> None:
    """Show an entity, or the doubtful links, in Neo4j Browser and as a table."""
    found = graphres.browse(id, view=view, show=show, dataset=dataset, uri=uri)
    if found.table.is_empty():
        terminal.note("This view is empty.")
    else:
        terminal.table(found.table.columns, found.table.rows(), beside=True)
    terminal.note(f"\n{LEGEND}\n")
    if found.url is None:
        terminal.line(f"Open your server's Browser, log in as {found.username}, and run these one by one:\n")
        terminal.line("\n\n".join([*found.setup, found.query]))
    else:
        terminal.line(found.url)
        terminal.note(f"\nLog in as {found.username} with the password that `graphres db env` prints, then press ▶.")
