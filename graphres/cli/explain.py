"""`explain`, and how its answers are printed."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

import graphres
from graphres.cli import options as o
from graphres.cli import terminal
from graphres.core.progress import counted

if TYPE_CHECKING:
    from graphres.commands.explain import EntityExplanation, PairExplanation

app = typer.Typer()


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


def _show_pair(found: "PairExplanation") -> None:
    where = f"together in {found.entities[0]}" if found.together else "apart, in {} and {}".format(*found.entities)
    terminal.line(f"{found.left} and {found.right} are {where}.")
    if found.relation is not None:
        terminal.line(f"They are {found.relation}.")
    terminal.line()
    if found.clues:
        rows: list[tuple[Any, ...]] = [
            (c.field, *terminal.marked(c.left, c.right), c.verdict, _signed(c.weight)) for c in found.clues
        ]
        if found.beyond_clues is not None:
            rows.append(("all else", "", "", "", _signed(found.beyond_clues)))
        terminal.table(["field", found.left, found.right, "verdict", "log odds"], rows)
        terminal.line()
    votes = {vote.system: ("together" if vote.together else "apart", f"{vote.trust:.2f}") for vote in found.votes}
    scores = {name: f"{score:.3f}" for name, score in found.scores.items()}
    systems = [
        (name, *votes.get(name, ("", "")), scores.get(name, ""), _signed(found.terms.get(name)))
        for name in votes | scores | found.terms
    ]
    systems.append(("total", "", "", "", _signed(sum(found.terms.values()))))
    terminal.table(["system", "vote", "trust", "score", "log odds"], systems)
    never = "" if found.candidate else " (the pair was never a candidate)"
    terminal.line(f"\nProbability of a match: {found.probability:.3f}{never}.")
    for reason in found.reasons:
        terminal.line(f"  {reason}")


def _signed(log_odds: float | None) -> str:
    return "" if log_odds is None else f"{log_odds:+z.2f}"


def _show_entity(found: "EntityExplanation") -> None:
    terminal.line(f"{found.entity} ({found.name}) has {counted(len(found.members), 'reference')}.\n")
    filled = [column.name for column in found.members if column.count()][:10]
    terminal.table(filled, found.members[filled].head(50).rows())
    terminal.line()
    for what, link in (("Weakest link", found.weakest_link), ("Nearest outside", found.nearest_outside)):
        terminal.line(
            f"{what}: none." if link is None else f"{what}: {link[0]} and {link[1]}, probability {link[2]:.3f}."
        )
