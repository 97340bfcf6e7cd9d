"""A steward's search box: an id, some words of any field, or a misspelt name."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from graphres.commands import cache
from graphres.commands.entity import Value, shown_fields
from graphres.commands.match import match
from graphres.core.arrays import Ints
from graphres.core.errors import InputError
from graphres.stages.editing import Editor
from graphres.store import reading

LISTED = 30
#: Words are sought in every field of up to so many references. In more, only in their captions.
EVERY_FIELD = 100_000


@dataclass(frozen=True)
class Hit:
    entity: str
    name: str
    size: int
    #: The reference that was found, and its fields.
    reference: str
    fields: dict[str, Value]
    #: False if the text is only like one of its names.
    exact: bool


def search(text: str, *, dataset: str | None = None, uri: str | None = None) -> list[Hit]:
    """The entities that hold the text, then those with a name like it. Without text, the largest."""
    text, alike = text.strip(), []
    if text:
        with suppress(InputError):  # a dataset without names, or one that needs other tools' results to match
            found = match({"name": text}, dataset=dataset, uri=uri, quiet=True)
            alike = found["reference"].drop_nulls().to_list()
    return cache.read(dataset, uri, lambda editor: _hits(editor, text, alike))


def _hits(editor: Editor, text: str, alike: list[str]) -> list[Hit]:
    graph = editor.graph
    if not text:
        return sorted(_described(editor, graph.nodes("entities_largest", limit=LISTED), True), key=lambda h: -h.size)
    by_id = np.r_[graph.nodes("references_find", ids=[text]), graph.nodes("references_of_entity", id=text)[:1]]
    similar = _described(editor, graph.nodes("references_find", ids=alike), False)
    ranks = {key: rank for rank, key in enumerate(alike)}
    holding = _described(editor, _holding(editor, text), True)
    hits = [
        *_described(editor, by_id, True),
        *sorted(holding, key=lambda hit: (ranks.get(hit.reference, len(ranks)), -hit.size)),
        *sorted(similar, key=lambda hit: ranks[hit.reference]),
    ]
    first: dict[str, Hit] = {}
    for hit in hits:
        first.setdefault(hit.entity, hit)
    return list(first.values())[:LISTED]


def _holding(editor: Editor, text: str) -> Ints:
    layout = editor.state.layout
    names = [*layout.fields.values(), *layout.notes.values()]
    if editor.state.references > EVERY_FIELD:
        names = [layout.notes["caption"]]
    letters = "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))
    # Each letter by its number, so that none has a meaning in the pattern, and with any accents after it.
    words = ("".join(rf"\x{{{ord(c):x}}}\p{{M}}*" for c in word) for word in re.split(r"[\s,]+", letters) if word)
    patterns = [f"(?isu).*?{word}.*" for word in words]
    return editor.graph.nodes("references_search", names=names, patterns=patterns, limit=10 * LISTED)


def _described(editor: Editor, nodes: Ints, exact: bool) -> list[Hit]:
    if not len(nodes):
        return []
    stored = reading.load(editor.dataset, nodes)
    rows = zip(stored.members.to_dicts(), stored.records.references.keys, shown_fields(stored.records), strict=True)
    return [Hit(of["entity"], of["name"] or key, of["size"], key, fields, exact) for of, key, fields in rows]
