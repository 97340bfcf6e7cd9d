"""Printing. A user's text is never markup, and never a control character."""

import sys
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, Any

from graphres.core.progress import printable

if TYPE_CHECKING:
    import polars as pl
    from rich.text import Text

#: Characters shown of a value.
CELL = 400


def line(text: str = "") -> None:
    print(printable(text))


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def cell(value: Any) -> str:
    text = "" if value is None else "; ".join(map(str, value)) if isinstance(value, list) else str(value)
    return printable(text[:CELL] + "…" * (len(text) > CELL)).replace("\n", " ")


def table(header: Sequence[str], rows: Iterable[Sequence[Any]], beside: bool = False) -> None:
    """On stdout or, `beside` another result, on stderr."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    shown = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header:
        shown.add_column(Text(cell(name)), overflow="fold", no_wrap=name in ("id", "entity", "confidence"))
    for row in rows:
        shown.add_row(*(value if isinstance(value, Text) else Text(cell(value)) for value in row))
    stream = sys.stderr if beside else sys.stdout
    Console(file=stream, width=None if stream.isatty() else 200).print(shown)


def frame(found: "pl.DataFrame") -> None:
    """A table for a person, or CSV for a pipe."""
    from graphres.inputs.writers import write_csv

    if sys.stdout.isatty():
        table(found.columns, found.head(50).rows())
        if len(found) > 50:
            note(f"... and {len(found) - 50:,} more rows. --output writes them all.")
    elif notice := write_csv(found, sys.stdout.buffer):
        note(notice)


def marked(left: str, right: str) -> tuple["Text", "Text"]:
    """Both values, with the characters that differ in reverse video."""
    from rich.text import Text

    texts = Text(cell(left)), Text(cell(right))
    for change, a, b, c, d in SequenceMatcher(None, texts[0].plain, texts[1].plain, autojunk=False).get_opcodes():
        if change != "equal":
            texts[0].stylize("reverse red", a, b)
            texts[1].stylize("reverse red", c, d)
    return texts


def agrees(loss: str) -> bool:
    """Ask, if there is someone to answer."""
    import typer

    return sys.stdin.isatty() and typer.confirm(f"{printable(loss)} Go ahead?", err=True)
