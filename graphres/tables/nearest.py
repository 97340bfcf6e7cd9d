"""Each row's nearest rows by TF-IDF over words and trigrams, through an inverted index.

A row looks up its rarest terms first and stops at a budget, so the cost is linear whatever the terms' frequencies.
"""

from typing import NamedTuple

import numpy as np

from graphres.core.arrays import FEW_ROWS, Floats, Ints, distinct, kernel, mixed
from graphres.core.workers import threaded
from graphres.tables.frequencies import TRIGRAMS, Frequencies, damping, list_trigrams, weigh
from graphres.tables.records import Records
from graphres.tables.words import MOST_LETTERS, empty_row, split

SLOTS = 1 << 20
#: A row is indexed by this many of its weightiest terms.
TERMS = 64
#: A word weighs this much more than a trigram, and a term of the name this much more than one of another attribute.
WORD_WEIGHT, NAME_WEIGHT = 1.5, 1.4
#: Beyond the first few, a neighbour must have this share of the nearest one's cosine.
SURELY_TAKEN, SHARE_OF_NEAREST, FAINTEST = 3, 0.3, 0.02
ROWS = 4000


class Vectors(NamedTuple):
    #: (rows, TERMS): each row's terms, weightiest first and -1 after the last, and their weights in a unit vector.
    slots: Ints
    weights: Floats


def row_vectors(records: Records, attributes: int, searched: int, frequencies: Frequencies, blocks: Ints) -> Vectors:
    def vectors(low: int) -> tuple[Ints, Floats]:
        rows = records.text, records.offsets[low:], blocks[low : low + ROWS]
        return _vectors(*rows, attributes, searched, *frequencies[:3])

    return Vectors(*map(np.concatenate, zip(*threaded(vectors, range(0, len(blocks), ROWS)), strict=True)))


def nearest_pairs(vectors: Vectors, blocks: Ints, sources: Ints, counts: Ints, budget: int) -> tuple[Ints, Ints]:
    """The codes of pairs, some of them twice, and each one's rank among a row's neighbours.

    `counts` is (rows, 2): how many neighbours a row gets in its own source, and in the others. It looks at about
    `budget` entries of the index.
    """
    if len(blocks) < FEW_ROWS:  # an index with room for every slot would take longer to make than to search
        used = distinct(np.r_[-1, vectors.slots.ravel()])
        vectors = vectors._replace(slots=(np.searchsorted(used, vectors.slots) - 1).astype(np.int32))
    index = _invert(*vectors, int(vectors.slots.max(initial=0)) + 1)

    def search(low: int) -> tuple[Ints, Ints]:
        return _search(low, min(low + ROWS, len(blocks)), *vectors, *index, blocks, sources, counts, budget)

    codes, ranks = map(np.concatenate, zip(*threaded(search, range(0, len(blocks), ROWS)), strict=True))
    return codes, ranks


@kernel
def _vectors(
    text: Ints,
    offsets: Ints,
    blocks: Ints,
    attributes: int,
    searched: int,
    terms: Ints,
    surprisals: Floats,
    trigrams: Floats,
) -> tuple[Ints, Floats]:
    slots, weights = np.full((len(blocks), TERMS), -1, np.int32), np.zeros((len(blocks), TERMS), np.float32)
    letters, words, cells = empty_row(attributes)
    seen, found = np.full(TRIGRAMS, -1, np.int32), np.empty(MOST_LETTERS + 1, np.int32)
    for row in range(len(blocks)):
        weigh(words, split(text, offsets[row], letters, words, cells), terms, surprisals)
        held, norm = 0, 1e-9
        for attribute in range(searched):
            cell = cells[attribute]
            count, factor = cell.last - cell.first, damping(cell) * (1.0 if attribute else NAME_WEIGHT)
            if not count:
                continue
            for at in range(
                count + list_trigrams(letters, words[cell.first].start, words[cell.last - 1].end, seen, row, found)
            ):
                if at < count:
                    word = words[cell.first + at]
                    term, weight = word.hash, WORD_WEIGHT * word.weight * word.fresh * factor
                else:
                    term, weight = np.uint64(found[at - count]), trigrams[found[at - count]] * factor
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
def _invert(slots: Ints, weights: Floats, count: int) -> tuple[Ints, Ints, Floats]:
    starts = np.zeros(count + 2, np.int32)
    for slot in slots.ravel():
        starts[slot + 2] += slot >= 0
    for slot in range(count + 1):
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
    blocks: Ints, sources: Ints, counts: Ints, budget: int,
) -> tuple[Ints, Ints]:  # fmt: skip
    most = counts[low:high].max()
    codes, ranks, found = np.empty((high - low) * 2 * most, np.int64), np.empty((high - low) * 2 * most, np.int8), 0
    sums, touched = np.zeros(len(slots), np.float32), np.empty(len(slots) + 1, np.int32)
    best, scores, held = np.zeros((2, most + 1), np.int64), np.zeros((2, most + 1)), np.zeros(2, np.int64)
    for row in range(low, high):
        spent = seen = held[0] = held[1] = 0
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
        own_floor = other_floor = FAINTEST
        for at in range(seen):
            other = touched[at]
            score, sums[other] = sums[other], 0
            across = int(sources[other] != sources[row])
            if score > (other_floor if across else own_floor) and other != row and blocks[other] == blocks[row]:
                place, held[across] = held[across], min(held[across] + 1, counts[row, across])
                while place and scores[across, place - 1] < score:
                    best[across, place], scores[across, place] = best[across, place - 1], scores[across, place - 1]
                    place -= 1
                best[across, place], scores[across, place] = other, score
                if held[across] == counts[row, across]:
                    floor = scores[across, held[across] - 1]
                    own_floor, other_floor = (own_floor, floor) if across else (floor, other_floor)
        for across in range(2):
            for at in range(held[across]):
                other = best[across, at]
                if at < SURELY_TAKEN or scores[across, at] > SHARE_OF_NEAREST * scores[across, 0]:
                    codes[found], ranks[found], found = min(row, other) << 32 | max(row, other), at, found + 1
    return codes[:found], ranks[:found]
