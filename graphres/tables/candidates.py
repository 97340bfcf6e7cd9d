"""Candidates, compared and scored by the pair classifier. Of each comparison only the levels and a digest are kept."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from graphres.core import workers
from graphres.core.arrays import Bools, Floats, Ints, no_rows, pair_codes
from graphres.core.progress import Stage
from graphres.tables.agreements import floors
from graphres.tables.comparison import Comparer
from graphres.tables.differences import Difference, ceilings
from graphres.tables.features import (
    CONTAINED,
    CONTRAST,
    DIFFERENT,
    EQUAL,
    FIELD_FEATURES,
    MISSING,
    Comparisons,
    as_matrix,
)
from graphres.tables.layout import Layout
from graphres.tables.pair_classifier import PairClassifier
from graphres.tables.records import Records

#: One step compares this many fields, so that their features stay in the cache. A task for a cluster has many steps.
STEP_FIELDS, STEPS_IN_A_TASK = 24_000, 40

#: What is kept of a comparison, in hundredths.
DIGEST = (
    "cosine", "identity", "name_likeness", "name_spelling", "name_equal", "name_contained", "name_contrast",
    "identifier_contrast", "shared", "more_left", "compared", "code_shared",
)  # fmt: skip
COSINE, IDENTITY, NAME_LIKENESS, NAME_SPELLING = range(4)
_LIKENESS, _SPELLING = (1 + FIELD_FEATURES.index(name) for name in ("likeness", "spelling"))


class Candidates(NamedTuple):
    left: Ints
    right: Ints
    #: By the pair classifier, which sees no other pair.
    odds: Floats
    #: int8: the most log odds that its decisive differences allow, and the least that its decisive agreements do.
    ceiling: Ints
    floor: Ints
    #: uint8 (pairs, fields) and (pairs, DIGEST).
    levels: Ints
    digest: Ints

    def take(self, pairs: Ints | slice) -> "Candidates":
        return Candidates(*(part[pairs] for part in self))

    def joined(self, other: "Candidates") -> "Candidates":
        """Both in the order of their pairs. The two are sorted, and have no pair in common."""
        places = np.searchsorted(self.codes, other.codes)
        return Candidates(*(np.insert(old, places, new, axis=0) for old, new in zip(self, other, strict=True)))

    @property
    def codes(self) -> Ints:
        return pair_codes(self.left, self.right)


@dataclass(frozen=True)
class PairScorer:
    comparer: Comparer
    classifier: PairClassifier
    differences: list[Difference]
    layout: Layout
    #: Of the table's rows.
    sources: Ints

    def score(self, records: Records, left: Ints, right: Ints, stage: Stage | None = None) -> Candidates:
        fields = len(self.classifier.pools)
        found = Candidates(
            left,
            right,
            np.empty(len(left), np.float32),
            np.empty(len(left), np.int8),
            np.empty(len(left), np.int8),
            np.empty((len(left), fields), np.uint8),
            np.empty((len(left), len(DIGEST)), np.uint8),
        )
        low = 0
        for scored in workers.spread(replace(self, sources=no_rows())._score, self._tasks(records, left, right)):
            for whole, part in zip(found[2:], scored, strict=True):
                whole[low : low + len(part)] = part
            low += len(scored[0])
            if stage:
                stage.advance(len(scored[0]))
        return found

    @property
    def _step(self) -> int:
        return STEP_FIELDS // (len(self.classifier.pools) + 2)

    def _tasks(self, records: Records, left: Ints, right: Ints) -> Iterator[tuple[Records, Ints, Ints, Bools]]:
        """Another machine gets only the rows that its pairs need."""
        size = self._step * (STEPS_IN_A_TASK if workers.clustered() else 1)
        for low in range(0, len(left), size):
            ends = left[low : low + size], right[low : low + size]
            same_source = self.sources[ends[0]] == self.sources[ends[1]]
            if workers.clustered():
                rows, places = np.unique(ends, return_inverse=True)
                yield records.take(rows), places[0], places[1], same_source
            else:
                yield records, *ends, same_source

    def _score(self, task: tuple[Records, Ints, Ints, Bools]) -> list[Floats]:
        (records, left, right, same_source), parts = task, []
        for low in range(0, len(left), self._step):
            step = slice(low, low + self._step)
            compared = self.comparer.compare(records, left[step], right[step])
            ceiling = ceilings(self.layout, self.differences, compared, same_source[step])
            floor = np.minimum(floors(self.layout, compared), ceiling)
            odds = np.clip(self._log_odds(compared), floor, ceiling)
            parts.append((odds, ceiling, floor, compared.levels, digest(compared, self.classifier.pools)))
        return list(map(np.concatenate, zip(*parts, strict=True)))

    def _log_odds(self, compared: Comparisons) -> Floats:
        if self.layout.told_identity:  # the other fields only support, and so never count against a match
            supporting = (self.classifier.pools == 0) | (compared.levels >= CONTAINED)
            compared = compared._replace(levels=compared.levels * supporting)
        return self.classifier.log_odds(compared)


def digest(compared: Comparisons, pools: Ints) -> Ints:
    """`pools` tells the fields that name the entity, and the others that identify it."""
    fields, rows, names = as_matrix(compared.fields), compared.rows, int((pools == 0).sum())
    name_levels, other_levels = compared.levels[:, :names], compared.levels[:, pools == 1]
    likeness, present = np.ascontiguousarray(fields[:, :, _LIKENESS]), (compared.levels != MISSING).astype(np.float32)
    naming, identifying = (pools == 0).astype(np.float32), np.array([1, 0.6, 0], np.float32)[pools]
    spelling = fields[:, :names, _SPELLING].max(axis=1)
    columns = (
        rows["cosine"],
        likeness @ identifying / (present @ identifying + 1e-6),
        likeness @ naming / (present @ naming + 1e-6),
        spelling,
        (name_levels == EQUAL).all(axis=1),
        (name_levels == CONTAINED).any(axis=1),
        (name_levels == CONTRAST).any(axis=1),
        ((other_levels == CONTRAST) | (other_levels == DIFFERENT)).any(axis=1),
        *(rows[name] for name in DIGEST[-4:]),
    )
    return np.minimum(100 * np.column_stack(columns), 255).astype(np.uint8)
