"""Each row's nearest rows by TF-IDF over words and trigrams, through an inverted index.

A row looks up its rarest terms first and stops at a budget, so the cost is linear whatever the terms' frequencies.
"""

import numpy as np

from graphres.core.arrays import Floats, Ints, distinct, kernel, mixed
from graphres.core.workers import threaded
from graphres.tables.frequencies import TRIGRAMS, Frequencies, damping, list_trigrams, weigh
from graphres.tables.records import MOST_LETTERS, Records, split, workspace

SLOTS = 1 << 20
#: A row is indexed by this many of its weightiest terms.
TERMS = 64
ROWS = 4000


def nearest_pairs(
    records: Records, fields: int, frequencies: Frequencies, blocks: Ints, apart: Ints, count: int, budget: int
) -> Ints:
    """The codes of each row's pairs with its `count` nearest, having looked at about `budget` entries for each."""
    size, (terms, trigrams, _, rarest) = len(blocks), frequencies
    parts = [slice(low, min(low + ROWS, size)) for low in range(0, size, ROWS)]

    def vectors(part: slice) -> tuple[Ints, Floats]:
        return _vectors(records.text, records.offsets[part], blocks[part], fields, terms, trigrams, rarest)

    slots, weights = map(np.concatenate, zip(*threaded(vectors, parts), strict=True))
    index = _invert(slots, weights)

    def search(part: slice) -> Ints:
        return _search(part.start, part.stop, slots, weights, *index, blocks, apart, count, budget)

    return distinct(np.concatenate(list(threaded(search, parts))))


@kernel
def _vectors(
    text: Ints, offsets: Ints, blocks: Ints, fields: int, terms: Ints, trigrams: Floats, rarest: float
) -> tuple[Ints, Floats]:
    """Each row's terms, weightiest first and -1 after the last, and their weights in a unit vector."""
    slots, weights = np.full((len(blocks), TERMS), -1, np.int32), np.zeros((len(blocks), TERMS), np.float32)
    letters, words, cells = workspace(fields)
    seen, found = np.full(TRIGRAMS, -1, np.int32), np.empty((MOST_LETTERS, 2), np.int32)
    for row in range(len(blocks)):
        count, held, norm = split(text, offsets[row], letters, words, cells), 0, 1e-9
        weigh(words, count, terms, rarest)
        for at in range(count + list_trigrams(letters, cells, seen, row, found)):
            if at < count:
                term, weight = (
                    words[at].hash,
                    1.5 * words[at].weight * words[at].fresh * damping(cells[words[at].field]),
                )
            else:
                trigram, field = found[at - count]
                term, weight = np.uint64(trigram), trigrams[trigram] * damping(cells[field])
            norm += weight * weight
            if weight > weights[row, TERMS - 1]:
                place, held = min(held, TERMS - 1), held + 1
                while place and weights[row, place - 1] < weight:
                    slots[row, place], weights[row, place] = slots[row, place - 1], weights[row, place - 1]
                    place -= 1
                slots[row, place], weights[row, place] = mixed(term ^ blocks[row]) % np.uint64(SLOTS), weight
        for at in range(TERMS):
            weights[row, at] /= np.sqrt(norm)
    return slots, weights


@kernel
def _invert(slots: Ints, weights: Floats) -> tuple[Ints, Ints, Floats]:
    starts = np.zeros(SLOTS + 2, np.int32)
    for slot in slots.ravel():
        starts[slot + 2] += slot >= 0
    for slot in range(SLOTS + 1):
        starts[slot + 1] += starts[slot]
    rows, values = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    for row in range(len(slots)):
        for at in range(TERMS):
            slot = slots[row, at]
            if slot >= 0:
                rows[starts[slot + 1]], values[starts[slot + 1]] = row, weights[row, at]
                starts[slot + 1] += 1
    return starts, rows, values


@kernel
def _search(
    low: int, high: int, slots: Ints, weights: Floats, starts: Ints, rows: Ints, values: Floats,
    blocks: Ints, apart: Ints, count: int, budget: int,
) -> Ints:  # fmt: skip
    codes, found = np.empty((high - low) * count, np.int64), 0
    sums, touched = np.zeros(len(slots), np.float32), np.empty(len(slots) + 1, np.int32)
    best, scores = np.zeros(count + 1, np.int64), np.zeros(count + 1)
    for row in range(low, high):
        spent = seen = held = 0
        for at in range(TERMS):
            slot = slots[row, at]
            if slot < 0 or spent + starts[slot + 1] - starts[slot] > budget:
                continue
            spent += starts[slot + 1] - starts[slot]
            weight = weights[row, at]
            for entry in range(starts[slot], starts[slot + 1]):
                other = rows[entry]
                touched[seen] = other
                seen += sums[other] == 0
                sums[other] += weight * values[entry]
        floor = 0.02
        for other in touched[:seen]:
            score, sums[other] = sums[other], 0
            if score > floor and other != row and blocks[other] == blocks[row]:
                if apart[row] >= 0 and apart[row] == apart[other]:
                    continue
                place, held = held, min(held + 1, count)
                while place and scores[place - 1] < score:
                    best[place], scores[place] = best[place - 1], scores[place - 1]
                    place -= 1
                best[place], scores[place] = other, score
                floor = scores[count - 1] if held == count else floor
        for at in range(held):
            if at < 3 or scores[at] > 0.25 * scores[0]:
                codes[found], found = min(row, best[at]) << 32 | max(row, best[at]), found + 1
    return codes[:found]
