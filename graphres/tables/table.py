"""A table made ready to search and compare."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from graphres.core.arrays import Ints, Plain, distinct, numbered, text_hashes
from graphres.core.errors import InputError
from graphres.core.references import References
from graphres.core.settings import Settings
from graphres.tables.comparison import Comparer
from graphres.tables.frequencies import TRIGRAMS, Frequencies, count_frequencies, ranked
from graphres.tables.keys import Reach, Signatures, keyed_pairs, sign, value_keys
from graphres.tables.kinds import NUMERIC
from graphres.tables.layout import Layout
from graphres.tables.nearest import nearest_pairs
from graphres.tables.records import Records, read_records

#: The nearest-neighbour search may return about this many pairs and read this many index entries, in all.
NEAREST_PAIRS, NEAREST_ENTRIES = 300_000, 100_000_000
MOST_NEAREST, FEWEST_NEAREST = 24, 2
#: Kinds whose equal values make a candidate in a small table, however common they are.
NAMING = ("name", "firm", "text", "address", "email", "phone")


@dataclass(frozen=True)
class Table:
    layout: Layout
    records: Records
    frequencies: Frequencies
    #: A uint64 for each reference's block.
    blocks: Ints
    #: For each reference of a source without duplicates, a number for that source; -1 for the others.
    apart: Ints
    #: The size of the whole dataset, and of a typical reference's block in it.
    size: int
    pool: float

    @classmethod
    def read(cls, references: References, settings: Settings, layout: Layout, statistics: Plain | None) -> "Table":
        records, blocks = read_records(references, layout), _blocks(references)
        if statistics:
            frequencies = _restored(statistics, layout)
            size, pool = int(statistics["size"]), float(statistics["pool"])
        else:
            frequencies, size = count_frequencies(records, len(layout.fields)), len(references)
            pool = float((pl.Series(blocks).unique_counts().cast(float) ** 2).sum()) / size
        return cls(layout, ranked(records, frequencies), frequencies, blocks, _apart(references, settings), size, pool)

    def __len__(self) -> int:
        return len(self.blocks)

    @property
    def comparer(self) -> Comparer:
        return Comparer(self.layout, self.frequencies)

    def statistics(self) -> Plain:
        return {"size": self.size, "pool": self.pool, **self.frequencies._asdict()}

    def signatures(self, reach: Reach) -> Signatures:
        return sign(self.records, len(self.layout.fields), self.frequencies, self.blocks, reach)

    def search_keys(self) -> Ints:
        """uint32 (rows, keys), 0 for none. A small table has more, to make up for the nearest-neighbour search."""
        small = self.size * FEWEST_NEAREST <= NEAREST_PAIRS
        return self.signatures(Reach(32, 12, 40) if small else Reach(singles=3)).keys

    def candidates(self) -> Ints:
        """Pair codes, sorted. The smaller the table, the more nearest neighbours join the pairs that share a key."""
        signatures, count = self.signatures(Reach()), min(NEAREST_PAIRS // self.size, MOST_NEAREST)
        found = [keyed_pairs(signatures, self.apart, np.log(self.pool))]
        fields, budget = self.layout.fields, NEAREST_ENTRIES // max(self.size, 20_000)
        if count >= FEWEST_NEAREST:
            found.append(
                nearest_pairs(self.records, len(fields), self.frequencies, self.blocks, self.apart, count, budget)
            )
        if count >= MOST_NEAREST // 2:
            naming = [at for at, field in enumerate(fields) if field.kind in NAMING]
            chosen = np.array(sorted(naming, key=lambda at: -fields[at].information)[:2], np.int64)
            keys = value_keys(self.records.text, self.records.offsets, self.blocks, len(fields), chosen)
            found.append(keyed_pairs(signatures._replace(keys=keys), self.apart, -np.inf))
        return distinct(np.concatenate(found)) if len(found) > 1 else found[0]


def _restored(statistics: Plain, layout: Layout) -> Frequencies:
    terms, trigrams = np.array(statistics["terms"], np.uint8), np.array(statistics["trigrams"], np.float32)
    quantiles = np.array(statistics["quantiles"], np.float64, ndmin=2)
    if not len(terms) or len(trigrams) != TRIGRAMS or len(quantiles) < sum(f.kind in NUMERIC for f in layout.fields):
        raise InputError("The dataset's stored frequencies do not fit its model. Resolve it again.")
    return Frequencies(terms, trigrams, quantiles, float(statistics["rarest"]))


def _blocks(references: References) -> Ints:
    if references.blocks is None:
        return np.zeros(len(references), np.uint64)
    return text_hashes(references.blocks.fill_null("\0" + references.keys))


def _apart(references: References, settings: Settings) -> Ints:
    if references.sources is None:
        return np.full(len(references), -1, np.int32)
    free = references.sources.is_in(list(settings.no_duplicates_in)).fill_null(False).to_numpy() | settings.one_to_one
    return np.where(free, numbered(references.sources), -1).astype(np.int32)
