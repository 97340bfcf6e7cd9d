"""A few whole blocks, as a worker takes them, and what reading them gives."""

from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from graphres.core.arrays import Floats, Ints
from graphres.inputs.document_columns import as_text
from graphres.namesakes.retrieval.bags import Bag


@dataclass(frozen=True)
class Batch:
    #: Each reference's block, rising from 0, and each block's name.
    blocks: Ints
    names: list[str]
    fields: pl.DataFrame
    #: What each column of `fields` holds.
    kinds: dict[str, str]
    documents: pl.DataFrame | None
    #: Of the files that are not in UTF-8 and do not say what they are in.
    encoding: str | None = None

    def __len__(self) -> int:
        return len(self.blocks)

    def columns(self, *kinds: str) -> list[pl.Series]:
        return [self.fields[column] for column in sorted(self.kinds) if self.kinds[column] in kinds]

    def text(self, *kinds: str) -> list[str]:
        """For each reference, its columns of these kinds as one text."""
        parts = [as_text(column) for column in self.columns(*kinds)]
        if not parts:
            return [""] * len(self)
        return pl.select(pl.concat_str(parts, separator="; ", ignore_nulls=True)).to_series().to_list()


class NameTerms(NamedTuple):
    """The parts of each block's name, as terms of one bag. How rare they are says how many people may share it."""

    bag: str
    given: Ints
    surnames: Ints


@dataclass(frozen=True)
class Reading:
    bags: dict[str, Bag]
    #: Figures about each reference. One is its `length`.
    measures: dict[str, Floats]
    name: NameTerms
    #: Any of the notes `caption`, `title`, `url` and `excerpt`.
    notes: pl.DataFrame
    #: For each sort of trait, most telling first, each reference's own.
    traits: list[list[list[str]]]
    #: References with different numbers here are different people. A negative one says nothing.
    classes: Ints
    unreadable: list[int] = field(default_factory=list)
