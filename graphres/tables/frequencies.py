"""How rare each word, value, trigram and number is in a dataset. Only hashed counts are kept, and no text."""

from typing import Any, NamedTuple

import numpy as np

from graphres.core.arrays import Floats, Ints, kernel
from graphres.core.routines import routine
from graphres.core.workers import threaded
from graphres.tables.records import Records
from graphres.tables.words import FILLER, LEGAL_FORM, MOST_LETTERS, empty_row, split

TRIGRAMS = 41**3
#: Counts are kept in one byte, as this many times their logarithm.
STEPS = 12
QUANTILES = 256
#: A table is taken for a sample from one with this many more rows, so that a small one is judged as a large one is.
UNSEEN_ROWS = 1000
#: A count is believed, and no longer put down to duplicates in a small table, from about this one on.
BELIEVED = 8
#: The most that a filler or a legal form weighs, however rare it is here.
SLIGHT = 1.5
#: Of the rows with one name, this many are counted.
COUNTED_NAMESAKES = 10
ROWS = 250_000


class Frequencies(NamedTuple):
    #: uint8, by the top bits of a word's or a cell's hash. The length is a power of two.
    terms: Ints
    #: float32: the surprisal that each value of `terms` stands for. The first is that of a word that occurs once.
    surprisals: Floats
    #: float32: each trigram's surprisal.
    trigrams: Floats
    #: (numbers, QUANTILES).
    quantiles: Floats


def count_frequencies(records: Records, attributes: int) -> Frequencies:
    """The words of a name count once, and its rows' other words a few times, so that a large entity's stay rare."""
    size = len(records.namesakes)
    slots = 1 << int(np.clip(np.log2(len(records.text) + 1) + 3, 14, 22))
    terms, trigrams = np.zeros(slots, np.int32), np.zeros(TRIGRAMS, np.int32)

    def count(low: int) -> tuple[Ints, Ints]:
        return _count(records.text, records.offsets[low:], records.namesakes[low : low + ROWS], attributes, slots)

    for more_terms, more_trigrams in threaded(count, range(0, size, ROWS)):
        terms += more_terms
        trigrams += more_trigrams
    return Frequencies(
        np.rint(STEPS * np.log(np.maximum(terms, 1), dtype=np.float32)).astype(np.uint8),
        _surprisal(np.exp(np.arange(256) / STEPS), size),
        _surprisal(np.maximum(trigrams, 1), size),
        np.array([_quantiles(column) for column in records.numbers.T]).reshape(-1, QUANTILES),
    )


def _surprisal(counts: Floats, size: int) -> Floats:
    belief = (counts - 1.0) ** 2 / ((counts - 1.0) ** 2 + BELIEVED**2)
    share = counts * (belief / (size + 1) + (1 - belief) / (size + UNSEEN_ROWS))
    return np.maximum(-np.log(share), 0.3).astype(np.float32)


def _quantiles(numbers: Floats) -> Floats:
    known = np.sort(numbers[~np.isnan(numbers)])
    if not len(known):
        return np.zeros(QUANTILES)
    return known[((np.arange(QUANTILES) + 0.5) * len(known) / QUANTILES).astype(int)]


@routine
def slot_of(value: Any, slots: int) -> int:
    return np.int64(value >> np.uint64(40)) & (slots - 1)  # type: ignore[return-value]


@routine
def weigh(words: Any, count: int, terms: Ints, surprisals: Floats) -> None:
    for at in range(count):
        word = words[at]
        steps = terms[slot_of(word.hash, len(terms))]
        word.log_count, word.weight = steps / STEPS, surprisals[steps]
        if word.form in (FILLER, LEGAL_FORM):
            word.weight = min(word.weight, SLIGHT)


@routine
def list_trigrams(letters: Ints, start: int, end: int, seen: Ints, stamp: int, found: Ints) -> int:
    """Write the trigrams of these letters that `seen` lacks into `found`, mark them, and return their number."""
    count = older = old = 0
    for at in range(start, end + 1):
        letter: Any = np.int64(letters[at]) if at < end else 0
        symbol = letter - 96 if 96 < letter < 123 else letter - 21 if 47 < letter < 58 else letter % 41
        trigram = (older * 41 + old) * 41 + symbol
        if at > start and seen[trigram] != stamp:
            seen[trigram], found[count] = stamp, trigram
            count += 1
        older, old = old, symbol
    return count


@routine
def damping(cell: Any) -> float:
    """How much a word counts in a whole row: less in a long text, which would otherwise drown the other attributes."""
    return min(1.0, 10 / max(cell.high - cell.low, 1))


@kernel
def _count(text: Ints, starts: Ints, namesakes: Ints, attributes: int, slots: int) -> tuple[Ints, Ints]:
    terms, trigrams = np.zeros(slots, np.int32), np.zeros(TRIGRAMS, np.int32)
    letters, words, cells = empty_row(attributes)
    seen, found = np.full(TRIGRAMS, -1, np.int32), np.empty(MOST_LETTERS + 1, np.int32)
    for row in range(len(namesakes)):
        count = split(text, starts[row], letters, words, cells)
        first = 0 if not namesakes[row] else cells[0].last if namesakes[row] < COUNTED_NAMESAKES else count
        for at in range(first, count):
            terms[slot_of(words[at].hash, slots)] += words[at].fresh
        for cell in cells[: len(cells) if namesakes[row] < COUNTED_NAMESAKES else 1]:
            terms[slot_of(cell.hash, slots)] += cell.last > cell.first
        if count > first:
            for at in range(list_trigrams(letters, words[first].start, words[count - 1].end, seen, row, found)):
                trigrams[found[at]] += 1
    return terms, trigrams
