"""`graphres resolve`."""

import shlex
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import graphres
from graphres.cli import options as o
from graphres.cli import terminal
from graphres.core.progress import counted

if TYPE_CHECKING:
    import polars as pl

app = typer.Typer()
#: Rows in the glimpse of a result.
GLIMPSE = 12


@app.command()
def resolve(
    references: o.References = None,
    output: o.Result = None,
    output_table: o.OutputTable = None,
    table: o.Table = None,
    sql: o.Sql = None,
    encoding: o.Encoding = None,
    header: o.Header = None,
    id: o.Id = None,
    block: o.Block = None,
    source: o.Source = None,
    ignore: o.Ignore = None,
    identity: o.Identity = None,
    job: o.JobName = None,
    mentions: o.Mentions = None,
    system: o.Systems = None,
    labels: o.Labels = None,
    topics: o.Topics = None,
    config: o.Config = None,
    query: Annotated[
        str | None, typer.Option(metavar="CYPHER", rich_help_panel=o.INPUT, help="Take nodes from your Neo4j.")
    ] = None,
    one_to_one: o.OneToOne = None,
    no_duplicates_in: o.NoDuplicatesIn = None,
    duplicates_in: o.DuplicatesIn = None,
    must_match: o.MustMatch = None,
    must_differ: o.MustDiffer = None,
    threshold: o.Threshold = None,
    method: o.Method = None,
    base_system: o.BaseSystems = None,
    model: Annotated[Path | None, typer.Option(rich_help_panel=o.METHOD, help="Apply a saved model.")] = None,
    save_model: Annotated[Path | None, typer.Option(rich_help_panel=o.METHOD, help="Save what was learned.")] = None,
    save_config: Annotated[
        Path | None, typer.Option(rich_help_panel=o.METHOD, help="Save the inferred settings.")
    ] = None,
    dataset: Annotated[
        str | None, typer.Option(metavar="NAME", rich_help_panel=o.STORE, help="Default: the first input's name.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", rich_help_panel=o.STORE, help="Reuse a name that other files have.")
    ] = False,
    in_memory: Annotated[bool, typer.Option("--in-memory", rich_help_panel=o.STORE, help="Use no database.")] = False,
    uri: o.Uri = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", rich_help_panel=o.STORE, help="A Dask cluster.")
    ] = None,
    yes: o.Yes = False,
    quiet: o.Quiet = False,
) -> None:
    """Find the entities among references. Without any, decide a stored dataset again."""
    from graphres.inputs.writers import destination

    target = destination(output, output_table)
    result = graphres.resolve(
        references,
        systems=system or (),
        labels=labels,
        output=target,
        dataset=dataset,
        replace=replace,
        in_memory=in_memory,
        model=model,
        save_model=save_model,
        config=config,
        save_config=save_config,
        query=query,
        uri=uri,
        scheduler=scheduler,
        yes=yes or terminal.agrees,
        quiet=quiet,
        table=table or None,
        sql=sql,
        encoding=encoding,
        header=header,
        id=id,
        block=block,
        source=source,
        ignore=ignore or None,
        identity=identity or None,
        job=job,
        mentions=mentions,
        topics=topics,
        one_to_one=one_to_one,
        no_duplicates_in=no_duplicates_in or None,
        duplicates_in=duplicates_in or None,
        must_match=must_match or None,
        must_differ=must_differ or None,
        threshold=threshold,
        method=method,
        base_systems=o.base_systems(base_system),
    )
    if output is None:
        (terminal.frame if in_memory else _glimpse)(result.table)
    if quiet:
        return
    saved = "" if output is None else f" Written to {target}."
    size, entities = len(result.table), counted(result.table["entity"].n_unique(), "entity", "entities")
    terminal.note(f"{counted(size, 'reference')} {'is' if size == 1 else 'are'} {entities}.{saved}")
    if result.dataset is not None:
        name = f"--dataset {shlex.quote(result.dataset)}"
        terminal.note(f"Changed: {result.changes}.\nSee the graph:   graphres browse {name}")
        if output is None:
            terminal.note(f"Save the result: graphres export {name} --output resolved.csv")


def _glimpse(table: "pl.DataFrame") -> None:
    """The first entities that have several references, in as many columns as fit."""
    import polars as pl

    rows = table.with_row_index("\0").sort(pl.len().over("entity") == 1, pl.col("\0").min().over("entity"), "\0")
    rows, room = rows.drop("\0").head(GLIMPSE), shutil.get_terminal_size((160, 0)).columns
    kept: list[str] = []
    for column in rows:
        room -= 3 + min(32, max(len(terminal.cell(value)) for value in [column.name, *column.to_list()]))
        kept += [column.name] * (room >= -3 or len(kept) < 4)
    terminal.table(kept, rows.select(pl.nth(range(len(kept)))).rows())
