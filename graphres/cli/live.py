"""The commands that edit or question a stored dataset."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import graphres
from graphres.cli import options as o
from graphres.cli import terminal

if TYPE_CHECKING:
    from graphres.commands.explain import EntityExplanation, PairExplanation
    from graphres.commands.review import Answer, Doubt

app = typer.Typer()
References = Annotated[list[Path], typer.Argument(help="Tables, or folders of pages.", show_default=False)]
Key = Annotated[str, typer.Argument(help="A reference's id.", show_default=False)]
ANSWERS: dict[str, "Answer"] = {"y": "yes", "n": "no", "s": "skip", "u": "undo", "q": "stop"}


@app.command()
def add(
    references: References,
    output: o.Output = None,
    system: o.Systems = None,
    dataset: o.Dataset = None,
    uri: o.Uri = None,
    quiet: o.Quiet = False,
) -> None:
    """Insert or update references, and decide again the entities that they touch."""
    result = graphres.add(references, systems=system or (), output=output, dataset=dataset, uri=uri, quiet=quiet)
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
    output: o.Output = None,
    system: o.Systems = None,
    dataset: o.Dataset = None,
    uri: o.Uri = None,
    quiet: o.Quiet = False,
) -> None:
    """Rank the likely entities of new records. Nothing is stored."""
    found = graphres.match(references, systems=system or (), output=output, dataset=dataset, uri=uri, quiet=quiet)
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
    by: o.By = None,
    dataset: o.Dataset = None,
    uri: o.Uri = None,
) -> None:
    """Answer the pairs that would help most. Each answer is saved at once."""
    terminal.line(f"{graphres.review(_ask, limit=limit, by=by, dataset=dataset, uri=uri):,} answers saved.")


@app.command()
def explain(
    a: Annotated[str, typer.Argument(help="A reference's id or, alone, an entity's.", show_default=False)],
    b: Annotated[str | None, typer.Argument(help="Another reference's id.", show_default=False)] = None,
    dataset: o.Dataset = None,
    uri: o.Uri = None,
) -> None:
    """Say why two references are together or apart, or describe one's entity."""
    from graphres.commands.explain import PairExplanation

    found = graphres.explain(a, b, dataset=dataset, uri=uri)
    if isinstance(found, PairExplanation):
        _show_pair(found)
    else:
        _show_entity(found)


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


def _show_pair(found: "PairExplanation") -> None:
    where = f"together in {found.entities[0]}" if found.together else "apart, in {} and {}".format(*found.entities)
    terminal.line(f"{found.left} and {found.right} are {where}.\n")
    if found.clues:
        weights = ["" if clue.weight is None else f"{clue.weight:+.1f}" for clue in found.clues]
        rows = [
            (c.field, *terminal.marked(c.left, c.right), c.verdict, w)
            for c, w in zip(found.clues, weights, strict=True)
        ]
        terminal.table(["field", found.left, found.right, "verdict", "log odds"], rows)
        terminal.line()
    votes = {vote.system: ("together" if vote.together else "apart", f"{vote.trust:.2f}") for vote in found.votes}
    scores = {name: f"{score:.3f}" for name, score in found.scores.items()}
    systems = [(name, *votes.get(name, ("", "")), scores.get(name, "")) for name in votes | scores]
    terminal.table(["system", "vote", "trust", "score"], systems)
    never = "" if found.candidate else " (the pair was never a candidate)"
    terminal.line(f"\nProbability of a match: {found.probability:.3f}{never}.")
    for reason in found.reasons:
        terminal.line(f"  {reason}")


def _show_entity(found: "EntityExplanation") -> None:
    terminal.line(f"{found.entity} ({found.name}) has {len(found.members):,} references.\n")
    filled = [column.name for column in found.members if column.count()][:10]
    terminal.table(filled, found.members[filled].head(50).rows())
    terminal.line()
    for what, link in (("Weakest link", found.weakest_link), ("Nearest outside", found.nearest_outside)):
        terminal.line(
            f"{what}: none." if link is None else f"{what}: {link[0]} and {link[1]}, probability {link[2]:.3f}."
        )
