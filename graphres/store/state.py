"""What the Dataset node holds, and the format that it is stored in.

Format 1 lacks the fields that have a default here, and `_from_format_1` makes up for those that need more than that.
Its nodes and relationships are those of format 2, so opening it writes nothing.
"""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from graphres.core.errors import InputError
from graphres.core.settings import Settings
from graphres.store.layout import Layout

FORMAT = 2


@dataclass(frozen=True)
class UserNodes:
    """How to find the user's nodes again, where the references came from a query."""

    #: The labels that all of them have.
    labels: list[str]
    #: The property that holds the id, and its types: any of `integer`, `float`, `string` and `other`.
    id: str
    id_types: list[str]
    #: Where their labels differ: the field that says which a node has, and the labels that each value stands for.
    label_field: str | None = None
    label_sets: dict[str, list[str]] = field(default_factory=dict)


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
    #: Whether the model came from a file.
    pretrained: bool
    #: What the systems took the columns for.
    kinds: dict[str, str]
    roles: dict[str, str] = field(default_factory=dict)
    attributes: dict[str, list[list[str]]] = field(default_factory=dict)
    nodes: UserNodes | None = None
    #: The files that `add` took documents from, and the source that each went into, where that is not its name.
    later_inputs: list[str] = field(default_factory=list)
    later_sources: dict[str, str | None] = field(default_factory=dict)
    #: Hashes of the references that `remove` has taken out since the input was last read.
    removed: list[int] = field(default_factory=list)
    #: A hash of the input and settings that gave this very result. None after any edit.
    fingerprint: str | None = None
    #: The run after which every change of a reference's entity is in the history. -1 is from the start.
    history_from: int = -1
    #: How many of the runs before the last were steps of the same command.
    earlier_steps: int = 0
    #: The files of the search index, and what made their keys. It lies beside the graph, which can rebuild it.
    segments: list[str] = field(default_factory=list)
    index_version: str = ""

    def dumps(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)})

    @classmethod
    def loads(cls, text: str) -> "State":
        stored = json.loads(text)
        if stored.pop("format", 1) == 1:
            stored = _from_format_1(stored)
        settings: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in stored["settings"].items()
        }
        nodes = stored["nodes"] and UserNodes(**stored["nodes"])
        return cls(**stored | {"settings": Settings(**settings), "layout": Layout(**stored["layout"]), "nodes": nodes})


def check_format(version: int, what: str) -> None:
    if version > FORMAT:
        raise InputError(f"{what} has format {version}, and this graphres reads up to {FORMAT}. Upgrade graphres.")


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    job = "pages" if "documents" in stored["layout"]["parts"] else "papers" if "namesakes" in stored["owners"] else None
    if nodes := stored["nodes"]:
        id_types = ["integer"] if nodes["integer"] else ["integer", "string"]
        nodes = {"labels": nodes["labels"], "id": nodes["id"], "id_types": id_types}
    settings = stored["settings"] | {"job": job or "tables"}
    return stored | {"settings": settings, "nodes": nodes, "history_from": stored["run"]}
