"""What the Dataset node holds, and the format that it is stored in."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from graphres.core.errors import InputError
from graphres.core.settings import Settings
from graphres.store.layout import Layout

FORMAT = 1


@dataclass(frozen=True)
class State:
    """All that is stored of a dataset besides its nodes and its model."""

    settings: Settings
    layout: Layout
    #: The paths, or the query, that it was loaded from.
    inputs: list[str]
    #: The number of the last run, from 0.
    run: int
    references: int
    entities: int
    next_row: int
    #: Left key, right key and verdict.
    labelled_pairs: list[list[Any]]
    #: For each built-in or Python system, the names of the clusters and scores that it gave.
    owners: dict[str, list[str]]
    kinds: dict[str, str]
    #: Whether the model came from a file.
    pretrained: bool
    #: How to find the user's nodes again, if the references came from a query.
    nodes: dict[str, Any] | None = None
    #: The files that `add` took documents from.
    later_inputs: list[str] = field(default_factory=list)
    #: The files of the search index, which lies beside the graph and is rebuilt if they are missing.
    segments: list[str] = field(default_factory=list)

    def dumps(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def loads(cls, text: str) -> "State":
        stored = json.loads(text)
        settings: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in stored["settings"].items()
        }
        return cls(**stored | {"settings": Settings(**settings), "layout": Layout(**stored["layout"])})


def check_format(version: int, what: str) -> None:
    if version > FORMAT:
        raise InputError(f"{what} has format {version}, and this graphres reads up to {FORMAT}. Upgrade graphres.")
