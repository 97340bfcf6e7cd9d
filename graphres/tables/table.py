"""A table made ready to search and compare. Of identical rows it holds two, which speak for the rest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from graphres.core.arrays import Bools, Floats, Ints, distinct, first_of, mixed, numbered, text_hashes
from graphres.core.protocol import Task
from graphres.core.references import References
from graphres.tables.frequencies import Frequencies, count_frequencies
from graphres.tables.headers import DESCRIBES
from graphres.tables.keys import Reach, Signatures, keyed_pairs, sign
from graphres.tables.layout import Layout
from graphres.tables.nearest import nearest_pairs, row_vectors
from graphres.tables.records import Records, read_records
from graphres.tables.words import row_hashes

#: The nearest-neighbour search may return about this many pairs and read this many index entries, in all.
NEAREST_PAIRS, NEAREST_ENTRIES = 200_000, 80_000_000
MOST_NEAREST, FEWEST_NEAREST = 16, 3
#: Between these sizes of table its budget for each row falls to nothing, and keys alone find the candidates.
NEAREST_FADES = (100_000, 300_000)
#: The first few neighbours of a row are its likely matches.
LIKELY = 3


@dataclass(frozen=True)
class Dataset:
    """What a part of a dataset must know of the whole."""

    frequencies: Frequencies
    size: int
    #: The size of a typical reference's block.
    pool: float


@dataclass(frozen=True)
class Table:
    layout: Layout
    records: Records
    dataset: Dataset
    #: For each row: its reference, a uint64 for its block, and the number of its source.
    references: Ints
    blocks: Ints
    sources: Ints
    source_names: list[str]
    #: For each source: 1 if it is said to have no duplicates, 0 if it is said to have some, else NaN.
    told_clean: Floats
    #: For each reference, the first row that is identical to it.
    originals: Ints

    @classmethod
    def read(cls, task: Task, layout: Layout, dataset: Dataset | None = None, *, whole: bool = False) -> "Table":
        """With `whole`, every reference is a row."""
        references, settings = task.references, task.settings
        records, blocks = read_records(references, layout), _blocks(task)
        sources, names = _sources(references)
        clean = [1 if settings.one_to_one or name in settings.no_duplicates_in else np.nan for name in names]
        told = np.where(np.isin(names, settings.duplicates_in), 0, np.array(clean, float))
        first = first_of(row_hashes(records.text, records.offsets) + blocks + mixed(_distinctions(task, sources)))
        kept = np.arange(len(first)) if whole else np.flatnonzero(_among_first_two(first) | _asked_about(task))
        if len(kept) < len(first):
            records, blocks, sources = records.take(kept), blocks[kept], sources[kept]
        if dataset is None:
            pool = float((pl.Series(blocks).unique_counts().cast(float) ** 2).sum()) / len(kept)
            dataset = Dataset(count_frequencies(records, len(layout.attributes)), len(kept), pool)
        return cls(layout, records, dataset, kept, blocks, sources, names, told, np.searchsorted(kept, first))

    def __len__(self) -> int:
        return len(self.blocks)

    def rows_of(self, references: Ints) -> Ints:
        """The rows of references that the table holds."""
        return np.searchsorted(self.references, references).astype(np.int32)

    @cached_property
    def _widths(self) -> tuple[int, int]:
        """The number of attributes, and of those that are searched."""
        attributes = self.layout.attributes
        return len(attributes), sum(attribute.role != DESCRIBES for attribute in attributes)

    def signatures(self, reach: Reach) -> Signatures:
        return sign(self.records, *self._widths, self.dataset.frequencies, self.blocks, reach)

    def search_keys(self) -> Ints:
        """uint32 (rows, keys), 0 for none. A smaller table has more, to make up for the nearest-neighbour search."""
        keys, singles, rare = (round(self._faded(*ends)) for ends in ((40, 14), (12, 3), (40, 8)))
        return self.signatures(Reach(keys, singles, rare, halves=round(self._faded(8, 5)))).keys

    def candidates(self) -> tuple[Ints, Ints]:
        """Sorted pair codes: of all the candidates, and of the likelier ones among them."""
        signatures, size = self.signatures(Reach()), self.dataset.size
        likely = keyed_pairs(signatures, np.log(self.dataset.pool))
        budget = int(self._faded(1, 0) * NEAREST_ENTRIES / max(size, 20_000))
        if not budget:
            return likely, likely
        count = int(np.clip(NEAREST_PAIRS // size, FEWEST_NEAREST, MOST_NEAREST))
        across = max(count * 2 // 3, FEWEST_NEAREST)
        within = np.where(self.told_clean == 1, 2, count if len(self.told_clean) == 1 else across)
        counts = np.column_stack([within[self.sources], np.full(len(self), across)])
        vectors = row_vectors(self.records, *self._widths, self.dataset.frequencies, self.blocks)
        nearest, ranks = nearest_pairs(vectors, self.blocks, self.sources, counts, budget)
        namesakes = keyed_pairs(signatures._replace(keys=np.ascontiguousarray(signatures.keys[:, :1])), -np.inf)
        likely = distinct(np.r_[likely, namesakes, nearest[ranks < LIKELY]])
        return distinct(np.r_[likely, nearest]), likely

    def _faded(self, small: float, large: float) -> float:
        return float(np.interp(self.dataset.size, NEAREST_FADES, (small, large)))


def _sources(references: References) -> tuple[Ints, list[str]]:
    if references.sources is None:
        return np.zeros(len(references), np.int32), [""]
    named = references.sources.fill_null("")
    return np.array(numbered(named)), named.unique().sort().to_list()


def _blocks(task: Task) -> Ints:
    references = task.references
    if references.blocks is None:
        return np.zeros(len(references), np.uint64)
    return text_hashes(references.blocks.fill_null("\0" + references.keys))


def _distinctions(task: Task, sources: Ints) -> Ints:
    """A uint64 that differs between references which their source, the rules or the labels tell apart."""
    rules = task.rules
    marks = mixed(sources.astype(np.uint64) + np.uint64(1)) + task.labels.entities.astype(np.uint64)
    np.add.at(
        marks, rules.holders, mixed((rules.tags.astype(np.int64) << 32 | rules.values).astype(np.uint64) + np.uint64(1))
    )
    return marks


def _among_first_two(first: Ints) -> Bools:
    copies = np.flatnonzero(first != np.arange(len(first)))
    kept = np.ones(len(first), bool)
    kept[copies] = first_of(first[copies]) == np.arange(len(copies))
    return kept


def _asked_about(task: Task) -> Bools:
    asked = np.zeros(len(task.references), bool) if task.arrivals is None else task.arrivals.copy()
    for ends in (task.left, task.right, task.labels.left, task.labels.right, task.rules.left, task.rules.right):
        asked[ends] = True
    return asked
