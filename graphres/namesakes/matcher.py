"""The base systems for pages and papers, behind one object. Blocks stream through the workers a batch at a time."""

from dataclasses import asdict, replace

import numpy as np
import polars as pl

from graphres.core import shipped
from graphres.core.arrays import Ints, pair_codes, places, text_hashes
from graphres.core.errors import InputError
from graphres.core.model import Version
from graphres.core.progress import say, stage
from graphres.core.protocol import Clue, Proposal, Task
from graphres.core.references import References
from graphres.core.settings import Settings
from graphres.core.workers import spread
from graphres.ensemble.experts import CLASSIFIER
from graphres.inputs.document_columns import MENTION, page_kinds, paper_kinds
from graphres.inputs.jobs import author_column
from graphres.namesakes import fitting, stein
from graphres.namesakes.choice import FUSED, choose
from graphres.namesakes.clues import clues
from graphres.namesakes.corpus import load_topics
from graphres.namesakes.learned import SHIPPED, Learned, Statistics, default_weights
from graphres.namesakes.reader import Batches, Reader
from graphres.namesakes.retrieval.background import Background, Census
from graphres.namesakes.retrieval.common_terms import general_census
from graphres.namesakes.scorer import PairScorer
from graphres.namesakes.solving import BatchTask, solve

#: The background is counted on this many references, and keeps this many terms of each bag.
CENSUS = {"pages": 2000, "papers": 40_000}
MOST_TERMS = 60_000
#: Each reference keeps its strongest few candidates: as many as make this number in all, within the bounds.
KEPT, FEWEST_KEPT, MOST_KEPT = 200_000, 3, 6


class Namesakes:
    name = "namesakes"

    @property
    def version(self) -> Version:
        """The lists of common words and names count as the tokeniser."""
        return Version(shipped.fingerprint(shipped.path(SHIPPED)), features=1, tokeniser=1)

    def propose(self, task: Task) -> Proposal:
        run = _Run(task)
        cuts = list(run.batches.cut(np.arange(len(task.references))))
        parts, unreadable = [], []
        with stage(f"Comparing {run.reader.kind}", len(task.references)) as progress:
            for cut, solved in zip(
                cuts, spread(solve, map(run.batch_task, cuts), holds_gil=run.batches.large), strict=True
            ):
                parts.append(solved.proposal)
                unreadable += cut[solved.unreadable].tolist()
                progress.advance(len(cut))
        if unreadable:
            example = task.references.keys[min(unreadable)]
            say(f"Unreadable or empty pages: {len(unreadable):,}, such as {example}. Each stays alone.")
        whole = _joined(cuts, parts)
        # The kinds may be saved as settings, which can only name the input's own columns.
        kinds = {c: kind for c, kind in run.batches.columns.items() if not (task.settings.mentions and c == MENTION)}
        calibrated = tuple(name for name in (FUSED, CLASSIFIER) if name in whole.scores)[:1]
        return replace(
            whole, calibrated=calibrated, learned=asdict(run.learned), statistics=asdict(run.statistics), kinds=kinds
        )

    def search_keys(self, task: Task) -> tuple[Ints, Ints]:
        references = task.references
        names = pl.repeat("", len(references), eager=True) if references.blocks is None else references.blocks
        positions = np.flatnonzero(names.is_not_null().to_numpy())
        return positions, text_hashes(names)[positions]

    def explain(self, task: Task) -> list[Clue]:
        run = _Run(task)
        pair = np.array([task.left[0], task.right[0]])
        positions = np.flatnonzero(np.isin(run.batches.blocks, run.batches.blocks[pair]))
        cut = np.concatenate(list(run.batches.cut(positions)))
        return clues(run.batch_task(cut), *places(cut, len(task.references))[pair])


def column_kinds(references: References, settings: Settings) -> dict[str, str]:
    fields = pl.DataFrame([references.fields[column] for column in references.evidence])
    if references.documents is not None:
        return page_kinds(fields, settings.columns)
    authors = author_column(references, settings)
    return paper_kinds(fields, authors, settings.columns) | ({MENTION: "name"} if settings.mentions else {})


def count_background(batches: Batches, kind: str) -> Census:
    sample = batches.sample(CENSUS[kind])
    parts = spread(Reader(kind).census, map(batches.batch, batches.cut(sample)), holds_gil=batches.large)
    return Census.of(parts, batches.blocks[sample], MOST_TERMS)


class _Run:
    """All that is settled before the batches are solved: columns, background, choice of systems and classifiers."""

    def __init__(self, task: Task) -> None:
        references, settings = task.references, task.settings
        kind = "papers" if references.documents is None else "pages"
        known = Statistics.from_plain(task.statistics) if task.statistics else None
        columns = known.columns if known else column_kinds(references, settings)
        present = {column: held for column, held in columns.items() if column in references.fields.columns}
        self.task, self.batches = task, Batches(references, kind, present, settings.encoding)
        if settings.topics and kind == "papers":
            say("--topics is for pages, and is not used on papers.")
        corpus = load_topics(settings.topics, settings.encoding) if settings.topics and kind == "pages" else None
        self.statistics = known or Statistics(columns, count_background(self.batches, kind))
        self.reader = Reader(kind, Background(self.statistics.census, general_census(kind)), corpus)
        self.choice = choose(settings, kind, tuple(self.reader.views))
        self.default = stein.with_sets(default_weights(self.reader.profile), stein.view_sets(self.choice))
        hashes = text_hashes(references.keys)
        self.learned = Learned.from_plain(task.learned) if task.learned else self._fit(hashes)
        if self.learned.profile != self.reader.profile:
            raise InputError(f"The model was trained on {self.learned.profile}, and these are {self.reader.profile}.")
        self.folds = self.statistics.folds_of(hashes)

    def _fit(self, hashes: Ints) -> Learned:
        labels = self.task.labels
        folds = fitting.assign_folds(self.batches.blocks, labels, fitting.MOST_REFERENCES[self.reader.kind])
        seen = np.flatnonzero(folds >= 0)
        seen = seen[np.argsort(hashes[seen])]
        self.statistics = replace(self.statistics, hashes=hashes[seen], folds=folds[seen].astype(np.int8))
        return fitting.fit(self.batches, self.reader, labels, folds, self.choice, self.default)

    def batch_task(self, cut: Ints) -> BatchTask:
        task, batch = self.task, self.batches.batch(cut)
        place = places(cut, len(task.references))
        rules = task.rules.renumbered(place)
        within = batch.blocks[rules.left] == batch.blocks[rules.right]
        left, right = place[task.left], place[task.right]
        asked = (left >= 0) & (right >= 0) & (left != right) & (batch.blocks[left] == batch.blocks[right])
        scorer = PairScorer(self.default, self.learned, self.folds[cut])
        rules = replace(rules, left=rules.left[within], right=rules.right[within])
        kept = int(np.clip(KEPT // len(task.references), FEWEST_KEPT, MOST_KEPT))
        return BatchTask(batch, self.reader, self.choice, scorer, rules, pair_codes(left[asked], right[asked]), kept)


def _joined(cuts: list[Ints], parts: list[Proposal]) -> Proposal:
    """The batches' proposals as one, by position in the whole."""
    back = np.argsort(np.concatenate(cuts))
    pieces = list(zip(cuts, parts, strict=True))
    return Proposal(
        {name: np.concatenate([cut[part.clusters[name]] for cut, part in pieces])[back] for name in parts[0].clusters},
        np.concatenate([cut[part.left] for cut, part in pieces]).astype(np.int32),
        np.concatenate([cut[part.right] for cut, part in pieces]).astype(np.int32),
        {name: np.concatenate([part.scores[name] for part in parts]) for name in parts[0].scores},
        notes=pl.concat([part.notes for part in parts if part.notes is not None])[back],
    )
