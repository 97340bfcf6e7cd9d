"""How rare each word, value, trigram and number is in a dataset. Only hashed counts are kept, and no text."""

from typing import Any, NamedTuple

import numpy as np

from graphres.core.arrays import Floats, Ints, kernel
from graphres.core.workers import threaded
from graphres.tables.records import MOST_LETTERS, Records, split, workspace

TRIGRAMS = 41**3
#: Counts are kept in one byte, as this many times their logarithm.
STEPS = 12
QUANTILES = 256
ROWS = 250_000


class Frequencies(NamedTuple):
    #: uint8, by the top bits of a word's or a cell's hash. The length is a power of two.
    terms: Ints
    #: float32: each trigram's inverse document frequency.
    trigrams: Floats
    #: (numeric fields, QUANTILES).
    quantiles: Floats
    #: The log of the number of references: the weight of a word that occurs once.
    rarest: float


def count_frequencies(records: Records, fields: int) -> Frequencies:
    size = len(records.offsets) - 1
    slots = 1 << int(np.clip(np.log2(len(records.text) + 1) + 3, 14, 22))
    terms, trigrams = np.zeros(slots, np.int32), np.zeros(TRIGRAMS, np.int32)
    starts = [records.offsets[low : min(low + ROWS, size)] for low in range(0, size, ROWS)]
    for more_terms, more_trigrams in threaded(lambda part: _count(records.text, part, fields, slots), starts):
        terms += more_terms
        trigrams += more_trigrams
    rarest = float(np.log(size + 10))  # in a few rows, what occurs twice is not yet common
    return Frequencies(
        np.rint(STEPS * np.log(np.maximum(terms, 1), dtype=np.float32)).astype(np.uint8),
        (rarest - np.log(np.maximum(trigrams, 1))).astype(np.float32),
        np.array([_quantiles(column) for column in records.numbers.T]).reshape(-1, QUANTILES),
        rarest,
    )


def _quantiles(numbers: Floats) -> Floats:
    known = np.sort(numbers[~np.isnan(numbers)])
    if not len(known):
        return np.zeros(QUANTILES)
    edges = np.interp(np.linspace(0, len(known) - 1, QUANTILES + 1), np.arange(len(known)), known)
    return (edges[:-1] + edges[1:]) / 2


def ranked(records: Records, frequencies: Frequencies) -> Records:
    """The records with each number as the share of the column that lies below it."""
    shares = np.empty_like(records.numbers)
    for field, quantiles in enumerate(frequencies.quantiles):
        points, first, repeats = np.unique(quantiles, return_index=True, return_counts=True)
        margin = max(points[-1] - points[0], 1e-9)
        heights = np.r_[-0.5, (first + repeats / 2) / QUANTILES, 1.5]
        shares[:, field] = np.interp(
            records.numbers[:, field], np.r_[points[0] - margin, points, points[-1] + margin], heights
        )
    return records._replace(numbers=shares)


@kernel
def slot_of(value: Any, slots: int) -> int:
    return np.int64(value >> np.uint64(40)) & (slots - 1)  # type: ignore[return-value]


@kernel
def weigh(words: Any, count: int, terms: Ints, rarest: float) -> None:
    """Give each word its surprisal: minus the log of the share of references that hold it."""
    for at in range(count):
        words[at].weight = max(rarest - terms[slot_of(words[at].hash, len(terms))] / STEPS, 0.05)


@kernel
def list_trigrams(letters: Ints, cells: Any, seen: Ints, stamp: int, found: Ints) -> int:
    """Write a row's distinct trigrams and their fields into `found`, mark them in `seen`, and return their number."""
    count = 0
    for field in range(len(cells)):
        start, end = cells[field].start, cells[field].end
        if start == end:
            continue
        older = old = 0
        for at in range(start, end + 1):
            letter: Any = np.int64(letters[at]) if at < end else 0
            symbol = letter - 96 if 96 < letter < 123 else letter - 21 if 47 < letter < 58 else letter % 41
            trigram = (older * 41 + old) * 41 + symbol
            if at > start and seen[trigram] != stamp:
                seen[trigram], found[count, 0], found[count, 1] = stamp, trigram, field
                count += 1
            older, old = old, symbol
    return count


@kernel
def damping(cell: Any) -> float:
    """How much a term counts in a cosine: less in a long text, which would otherwise drown the other fields."""
    return min(1.0, 60 / max(cell.end - cell.start, 1))


@kernel
def _count(text: Ints, starts: Ints, fields: int, slots: int) -> tuple[Ints, Ints]:
    terms, trigrams = np.zeros(slots, np.int32), np.zeros(TRIGRAMS, np.int32)
    letters, words, cells = workspace(fields)
    seen, found = np.full(TRIGRAMS, -1, np.int32), np.empty((MOST_LETTERS, 2), np.int32)
    for row in range(len(starts)):
        for at in range(split(text, starts[row], letters, words, cells)):
            terms[slot_of(words[at].hash, slots)] += words[at].fresh
        for cell in cells:
            terms[slot_of(cell.hash, slots)] += cell.last > cell.first
        for at in range(list_trigrams(letters, cells, seen, row, found)):
            trigrams[found[at, 0]] += 1
    return terms, trigrams
