"""References, cut into batches of whole blocks and turned into vectors."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from graphres.core.arrays import Floats, Ints, numbered, text_hashes
from graphres.core.references import References
from graphres.namesakes.retrieval import page_bags, paper_bags, topics
from graphres.namesakes.retrieval.background import Background, census
from graphres.namesakes.retrieval.bags import Vectors, View, count, weigh
from graphres.namesakes.retrieval.batch import Batch, Reading

#: Small blocks are put together until a batch has this many references.
BATCH = {"pages": 1000, "papers": 4000}
#: Fewer references than this do not repay the start of other processes.
WORTH_PROCESSES = {"pages": 5000, "papers": 40_000}


@dataclass(frozen=True)
class Described:
    """A batch as the base systems see it."""

    blocks: Ints
    vectors: Vectors
    #: Each view's share in the similarity by which candidates are found.
    shares: Floats
    measures: Floats
    #: (blocks, 3): how rare the two parts of each block's name are, and the reach of the background that says so.
    rarity: Floats

    def __len__(self) -> int:
        return len(self.blocks)


@dataclass(frozen=True)
class Reader:
    #: "pages" or "papers".
    kind: str
    background: Background = Background()
    corpus: topics.Topics | None = None

    @property
    def views(self) -> dict[str, View]:
        if self.kind == "papers":
            return paper_bags.VIEWS
        return page_bags.VIEWS | (topics.VIEWS if self.corpus else {})

    def read(self, batch: Batch) -> Reading:
        return paper_bags.read_papers(batch) if self.kind == "papers" else page_bags.read_pages(batch)

    def describe(self, batch: Batch, reading: Reading | None = None) -> Described:
        reading = reading or self.read(batch)
        counts = {name: count(bag, batch.blocks) for name, bag in reading.bags.items()}
        if self.corpus:
            bags = self.corpus.bags(counts["page"], counts["region"])
            counts |= {name: count(bag, batch.blocks) for name, bag in bags.items()}
        vectors = weigh(counts, self.views, batch.blocks, self.background)
        shares = np.array([view.share for view in self.views.values()], np.float32)
        rarity = np.column_stack([self.background.rarity(bag, keys) for bag, keys in reading.name_parts])
        rarity = np.column_stack([rarity, np.full(len(rarity), self.background.reach)])
        return Described(batch.blocks, vectors, shares, reading.measures.astype(np.float32), rarity)

    def census(self, batch: Batch) -> dict[str, pl.DataFrame]:
        """This batch's part of the background."""
        reading = self.read(batch)
        wanted = {view.bag for view in self.views.values() if view.background} | dict(reading.name_parts).keys()
        counts = {name: count(bag, batch.blocks) for name, bag in reading.bags.items() if name in wanted}
        return {
            name: census(keys, np.bincount(matrix.indices, minlength=len(keys)))
            for name, (matrix, keys, _) in counts.items()
        }


class Batches:
    """Cuts references into batches. Within a block they stay in the order of their keys."""

    def __init__(self, references: References, kind: str, columns: dict[str, str]) -> None:
        self.references, self.size, self.columns = references, BATCH[kind], columns
        self.large = len(references) >= WORTH_PROCESSES[kind]
        names = pl.repeat("", len(references), eager=True) if references.blocks is None else references.blocks
        numbers = numbered(names)
        self.names = names.fill_null("")
        #: A reference without a block is a block of its own.
        self.blocks = np.where(numbers < 0, numbers.max(initial=0) + np.cumsum(numbers < 0), numbers)

    def cut(self, positions: Ints) -> Iterator[Ints]:
        """These positions, which rise, in runs of whole blocks."""
        order = positions[np.argsort(self.blocks[positions], kind="stable")]
        start = 0
        for end in (*(np.flatnonzero(np.diff(self.blocks[order])) + 1).tolist(), len(order)):
            if end > start and (end - start >= self.size or end == len(order)):
                yield order[start:end]
                start = end

    def batch(self, positions: Ints) -> Batch:
        _, firsts, blocks = np.unique(self.blocks[positions], return_index=True, return_inverse=True)
        fields, documents = self.references.fields, self.references.documents
        return Batch(
            blocks.astype(np.int32),
            self.names.gather(positions[firsts]).to_list(),
            pl.DataFrame([fields[column].gather(positions) for column in self.columns]),
            self.columns,
            None if documents is None else documents[positions],
        )

    def sample(self, most: int) -> Ints:
        """At most this many positions, chosen by the hashes of their keys."""
        return np.sort(np.argsort(text_hashes(self.references.keys))[:most])
