"""References and what is known about them.

References are always held in the order of their keys, and every array in graphres refers to them by that position.
This is why the order of the input's rows never changes a result.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from graphres.core.arrays import Bools, Ints, no_rows, places


@dataclass(frozen=True)
class References:
    #: Text, unique and sorted.
    keys: pl.Series
    #: The input's columns as given, each String or List(String), without document bodies or an `id` that is the key.
    fields: pl.DataFrame
    #: The columns of `fields` that base systems may read: not the id, block, source or ignored ones.
    evidence: tuple[str, ...]
    #: Where each reference stood in the input, from 0.
    rows: Ints
    #: Text. Only references of one block can match; a null block matches nothing.
    blocks: pl.Series | None = None
    sources: pl.Series | None = None
    #: References with one value here never match: the mentions of one paper. Null is no constraint.
    siblings: pl.Series | None = None
    #: Columns `file` (an absolute path), `html` and `text`. Both bodies are null where the file is itself the page.
    documents: pl.DataFrame | None = None
    #: Whether the keys are SOURCE:ID, because sources share ids.
    qualified: bool = False

    def __len__(self) -> int:
        return len(self.keys)

    @classmethod
    def stacked(cls, parts: list["References"]) -> "References":
        """The references of all the parts in the order of their keys, with each part's rows after the last one's."""
        joined: dict[str, Any] = {}
        for name in ("keys", "blocks", "sources", "siblings", "documents"):
            if getattr(parts[0], name) is not None:
                joined[name] = pl.concat([getattr(part, name) for part in parts])
        starts = np.cumsum([0, *map(len, parts)])
        rows = np.concatenate([part.rows + start for part, start in zip(parts, starts, strict=False)])
        fields = pl.concat([part.fields for part in parts], how="diagonal")
        whole = replace(parts[0], fields=fields, rows=rows, **joined)
        return whole.take(whole.keys.arg_sort().to_numpy())

    def take(self, positions: Ints) -> "References":
        """The references at these positions, which must put their keys in order."""
        parts = {name: getattr(self, name) for name in ("keys", "rows", "blocks", "sources", "siblings")}
        taken = {name: part[positions] for name, part in parts.items() if part is not None}
        fields = self.fields[positions] if self.fields.width else self.fields
        documents = None if self.documents is None else self.documents[positions]
        return replace(self, fields=fields, documents=documents, **taken)


@dataclass(frozen=True)
class Labels:
    """Known answers: an entity for some references, and a verdict for some pairs."""

    #: int32 for each reference; -1 is unlabelled, which is no evidence that it differs from a labelled one.
    entities: Ints
    left: Ints = field(default_factory=no_rows)
    right: Ints = field(default_factory=no_rows)
    same: Bools = field(default_factory=lambda: np.empty(0, bool))

    @classmethod
    def none(cls, size: int) -> "Labels":
        return cls(np.full(size, -1, np.int32))

    def __bool__(self) -> bool:
        return bool(len(self.same) or (self.entities >= 0).any())

    def take(self, positions: Ints) -> "Labels":
        """The labels among the references at these positions."""
        place = places(positions, len(self.entities))
        left, right = place[self.left], place[self.right]
        inside = (left >= 0) & (right >= 0)
        return Labels(self.entities[positions], left[inside], right[inside], self.same[inside])

    def with_pairs(self, other: "Labels") -> "Labels":
        left, right = np.r_[self.left, other.left], np.r_[self.right, other.right]
        return Labels(self.entities, left, right, np.r_[self.same, other.same])
