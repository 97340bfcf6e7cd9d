"""Whether the input is pages or papers by an ambiguous name, and not a table of records."""

from graphres.core.references import References
from graphres.core.settings import Settings
from graphres.inputs.names import as_lists, parse_name

#: This many references, evenly spaced, are looked at.
SAMPLE = 200


def applies(references: References, settings: Settings) -> bool:
    return references.documents is not None or author_column(references, settings) is not None


def author_column(references: References, settings: Settings) -> str | None:
    """The column of lists that mostly hold their block's name, and often other names beside it."""
    if settings.mentions:
        return settings.mentions
    if references.blocks is None:
        return None
    step = max(1, len(references) // SAMPLE)
    names = [parse_name(block or "") for block in references.blocks.gather_every(step)]
    for column in references.evidence:
        lists = as_lists(references.fields[column].gather_every(step)).to_list()
        rows = [(name, row) for name, row in zip(names, lists, strict=True) if name.surname and row]
        people = [(name, [parse_name(entry) for entry in row if entry]) for name, row in rows]
        holding = [row for name, row in people if any(name.stands_for(entry) for entry in row)]
        shared = sum(sum(0 < len(entry.given) <= 3 for entry in row) > 1 for row in holding)
        if 2 * len(holding) > len(rows) and 4 * shared > len(holding) and 4 * len(rows) > len(names):
            return column
    return None
