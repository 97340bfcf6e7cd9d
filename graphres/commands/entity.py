"""One entity as a steward sees it: its records, its golden record, its neighbours, its history, and why it holds."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from graphres.commands.explain import PairExplanation, current_entity, explain_entity, explain_pair
from graphres.commands.golden import golden_records
from graphres.commands.related import relatives_of
from graphres.core.errors import InputError, NotFound
from graphres.core.protocol import Clue
from graphres.core.records import Records
from graphres.stages.editing import Editor
from graphres.stages.rules import matching_values
from graphres.store import reading
from graphres.tables import notes

Value = str | list[str] | None

#: At most so many links and neighbours are put into words, and so many relatives and runs are listed.
LINKS, NEIGHBOURS, RELATIVES, RUNS = 8, 6, 20, 50
#: Log odds below which a field is not worth a mention, for or against.
TELLING = 0.3
#: A neighbour is listed only if it is the same with at least this probability.
POSSIBLE = 0.01
#: What a clerk would call the retrieval models.
VIEWS = {
    "page": "their wording",
    "region": "the words near the name",
    "phrases": "how the person is described",
    "entities": "the people and places named",
    "heading": "title",
    "words": "title",
    "site": "web site",
    "given-names": "given names",
    **dict.fromkeys(("top-topics", "topics", "region-topics", "concepts"), "subject"),
}


@dataclass(frozen=True)
class Member:
    id: str
    confidence: float
    fields: dict[str, Value]


@dataclass(frozen=True)
class GoldenValue:
    value: Value
    #: The id of the reference that it came from.
    reference: str | None


@dataclass(frozen=True)
class Link:
    left: str
    right: str
    probability: float
    #: What agrees and what differs, as a sentence.
    why: str


@dataclass(frozen=True)
class Neighbour:
    entity: str
    name: str
    #: The strongest candidate between the two. Its right end is the neighbour's.
    link: Link


@dataclass(frozen=True)
class Relative:
    """An entity that is related but not the same, as the people of one household are."""

    entity: str
    name: str
    reference: str
    why: str


@dataclass(frozen=True)
class Decision:
    left: str
    right: str
    same: bool
    by: str | None
    at: str
    note: str | None


@dataclass(frozen=True)
class Event:
    at: str
    command: str
    #: The entity ids that were retired into this one.
    absorbed: list[str]


@dataclass(frozen=True)
class Entity:
    entity: str
    name: str
    references: list[Member]
    golden: dict[str, GoldenValue]
    #: The candidates that hold it together, weakest first.
    links: list[Link]
    #: The columns in which equal values must match, and in which some of its references have them.
    rules: list[str]
    related: list[Relative]
    #: The other entities that it may be the same as.
    neighbours: list[Neighbour]
    #: On any of its references, oldest first.
    decisions: list[Decision]
    #: The runs that changed it, newest first.
    history: list[Event]


def describe(editor: Editor, key: str, in_words: bool = True) -> Entity:
    """The entity with this id, or that of the reference with it. Links and other entities need `in_words`."""
    entity = entity_of(editor, key)
    stored = reading.load(editor.dataset, editor.graph.nodes("references_of_entity", id=entity))
    records, keys = stored.records, stored.records.references.keys
    rows = zip(keys, stored.members["confidence"], shown_fields(records), strict=True)
    members = [Member(*row) for row in rows]
    mine = pl.col("left").is_in(keys.implode()) | pl.col("right").is_in(keys.implode())
    decisions = [Decision(**row) for row in reading.decisions(editor.graph).filter(mine).iter_rows(named=True)]
    links, neighbours = _in_words(editor, keys[0]) if in_words else ([], [])
    related = _related(editor, entity) if in_words else []
    must_match = matching_values(records.references, editor.state.settings)
    return Entity(
        entity,
        stored.members["name"][0] or entity,
        [members[at] for at in np.argsort(records.references.rows, kind="stable")],
        _golden(editor, stored),
        links,
        [name for name, values in must_match if values.drop_nulls().is_duplicated().any()],
        related,
        [other for other in neighbours if all(other.entity != relative.entity for relative in related)],
        decisions,
        _history(editor, entity),
    )


def entity_of(editor: Editor, key: str) -> str:
    """From an entity's id, retired or not, or a reference's."""
    if len(editor.graph.nodes("references_of_entity", id=key)):
        return key
    if len(nodes := editor.graph.nodes("references_find", ids=[key])):
        return reading.memberships(editor.graph, nodes)["entity"][0]
    try:
        return current_entity(editor, key)
    except InputError as error:
        raise NotFound(str(error)) from None


def shown_fields(records: Records) -> list[dict[str, Value]]:
    """Each reference's fields, and a page's title, address and excerpt."""
    fields = records.references.fields
    noted = [name for name in ("title", "url", "excerpt") if name in records.notes.columns and name not in fields]
    columns = [*fields, *(records.notes[name] for name in noted)]
    return pl.DataFrame(columns).to_dicts() if columns else [{} for _ in records.references.keys]


def sentence(clues: list[Clue]) -> str:
    """Such as "They agree on phone and city. They are alike in name. They differ in email." """
    found: dict[str, list[str]] = {"agree on": [], "are alike in": [], "differ in": []}
    for clue in clues:
        name = (VIEWS if _is_view(clue) else notes.SPOKEN).get(re.sub(r" \(R\d\)$", "", clue.field), clue.field)
        if clue.verdict == "equal" or clue.left and clue.left.casefold().split() == clue.right.casefold().split():
            found["agree on"].append(name)
        elif clue.weight is not None and clue.weight > TELLING:
            found["are alike in"].append(name)
        elif clue.left and clue.right and (clue.weight is None or clue.weight < -TELLING):
            found["differ in"].append(name)
    parts = [f"{start} {_listed(list(dict.fromkeys(names)))}" for start, names in found.items() if names]
    return "".join(f"They {part}. " for part in parts).strip() or "No single field says much either way."


def _is_view(clue: Clue) -> bool:
    """A clue on pages or papers is named after a retrieval model, and one on a table after the user's own column."""
    return clue.verdict.startswith(("cosine", "nothing shared"))


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _link(pair: PairExplanation) -> Link:
    return Link(pair.left, pair.right, pair.probability, sentence(pair.clues))


def _in_words(editor: Editor, key: str) -> tuple[list[Link], list[Neighbour]]:
    found, neighbours = explain_entity(editor, key), []
    for inside, outside, _ in found.neighbours[:NEIGHBOURS]:
        pair = explain_pair(editor, inside, outside)
        if pair.probability >= POSSIBLE:
            other = reading.memberships(editor.graph, editor.find([outside]))
            neighbours.append(Neighbour(other["entity"][0], other["name"][0], _link(pair)))
    return [_link(explain_pair(editor, a, b)) for a, b, _ in found.links[::-1][:LINKS]], neighbours


def _related(editor: Editor, entity: str) -> list[Relative]:
    found = relatives_of(editor, entity).head(RELATIVES)
    return [
        Relative(other, name or other, reference, f"They share {shared}, and differ in {differing}.")
        for other, name, reference, shared, differing in found[
            "related_entity", "related_name", "right", "shared", "differing"
        ].rows()
    ]


def golden_record(editor: Editor, entity: str) -> dict[str, GoldenValue]:
    return _golden(editor, reading.load(editor.dataset, editor.graph.nodes("references_of_entity", id=entity)))


def _golden(editor: Editor, stored: reading.Stored) -> dict[str, GoldenValue]:
    references = stored.records.references
    by_column = replace(editor.state.settings, attributes={})  # as the records beside it are
    row = golden_records(references, stored.members, by_column, False).row(0)
    cells = row[len(row) - 2 * references.fields.width :]
    return {name: GoldenValue(*cells[2 * at : 2 * at + 2]) for at, name in enumerate(references.fields.columns)}


def _history(editor: Editor, entity: str) -> list[Event]:
    absorbed = {row["run"]: row["ids"] for row in editor.graph.rows("entity_predecessors", entity=entity)}
    runs = editor.graph.rows("entity_runs", entity=entity, limit=RUNS)
    return [Event(run["at"], run["command"], sorted(absorbed.get(run["number"], []))) for run in runs]
