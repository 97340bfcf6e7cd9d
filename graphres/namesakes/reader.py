"""References, cut into batches of whole blocks and turned into vectors."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from graphres.core.arrays import Bools, Floats, Ints, numbered, text_hashes
from graphres.core.references import References
from graphres.namesakes.retrieval import page_bags, paper_bags, topics
from graphres.namesakes.retrieval.background import Background, tally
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
    #: Each view's `View.ties`.
    ties: Bools
    #: Figures about each reference, and about each block's name.
    measures: dict[str, Floats]
    name_measures: dict[str, Floats]

    def __len__(self) -> int:
        return len(self.blocks)


@dataclass(frozen=True)
class Reader:
    #: "pages" or "papers".
    kind: str
    background: Background = Background()
    corpus: topics.Topics | None = None

    @property
    def profile(self) -> str:
        """Which of the default weights read these views."""
        return self.kind + " with topics" * (self.corpus is not None)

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
        ties = np.array([view.ties for view in self.views.values()])
        name = reading.name
        name_measures = {
            "given name's rarity": self.background.rarity(name.bag, name.given),
            "surname's rarity": self.background.rarity(name.bag, name.surnames),
            "background's reach": np.full(len(batch.names), self.background.reach),
        }
        return Described(batch.blocks, vectors, shares, ties, reading.measures, name_measures)

    def census(self, batch: Batch) -> dict[str, pl.DataFrame]:
        """This batch's part of the background."""
        reading = self.read(batch)
        wanted = {view.bag for view in self.views.values() if view.background} | {reading.name.bag}
        counts = {name: count(bag, batch.blocks) for name, bag in reading.bags.items() if name in wanted}
        return {
            name: tally(keys, np.bincount(matrix.indices, minlength=len(keys)))
            for name, (matrix, keys, _) in counts.items()
        }


class Batches:
    """Cuts references into batches. Within a block they stay in the order of their keys."""

    def __init__(self, references: References, kind: str, columns: dict[str, str], encoding: str | None = None) -> None:
        self.references, self.size, self.columns, self.encoding = references, BATCH[kind], columns, encoding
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
            self.encoding,
        )

    def sample(self, most: int) -> Ints:
        """At most this many positions, chosen by the hashes of their keys."""
        return np.sort(np.argsort(text_hashes(self.references.keys))[:most])
