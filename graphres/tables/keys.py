"""Candidates from shared keys: a row's rare words, and pairs of its words that are rare together.

A row's keys depend on that row and the dataset's frequencies alone. Each key yields a bounded number of pairs for each
row that holds it, however common it is.
"""

from typing import Any, NamedTuple

import numpy as np

from graphres.core.arrays import Ints, distinct, kernel, mixed
from graphres.core.workers import threaded
from graphres.tables.frequencies import Frequencies, weigh
from graphres.tables.records import Records, split, workspace
from graphres.tables.words import bit_count

#: A row is searched by this many of its rarest words.
TERMS = 7
#: The log of the expected count up to which two words are a key together.
RARE_TOGETHER = np.log(12)
#: A row with this many words, all common but perhaps one, as in a huge entity, is also found by all fields but one.
FULL = 5
#: Rows that share a key are all paired up to this many. Beyond, each is paired with its `WINDOW` likeliest.
RUN, WINDOW = 8, 2
SKETCH = 8
ROWS = 100_000


class Reach(NamedTuple):
    """How many keys a row has at most, how many of them may be words that no other row holds, and the count up to
    which a word is a key alone."""

    keys: int = 12
    singles: int = 0
    rare: int = 8


class Signatures(NamedTuple):
    #: uint32 (rows, keys), 0 where there is none.
    keys: Ints
    #: uint32 (rows, 16): `SKETCH` words of a bit set of bigrams, then `TERMS` hashes whose low byte is a surprisal.
    marks: Ints


def sign(records: Records, fields: int, frequencies: Frequencies, blocks: Ints, reach: Reach) -> Signatures:
    """`blocks` has a uint64 for each row."""
    size, (terms, _, _, rarest) = len(blocks), frequencies
    keys, marks = np.zeros((size, reach.keys), np.uint32), np.zeros((size, 16), np.uint32)

    def fill(low: int) -> None:
        part = slice(low, low + ROWS)
        _sign(records.text, records.offsets[part], blocks[part], fields, terms, rarest, reach, keys[part], marks[part])

    list(threaded(fill, range(0, size, ROWS)))
    return Signatures(keys, marks)


def keyed_pairs(signatures: Signatures, apart: Ints, needed: float) -> Ints:
    """The codes of the pairs that share a key and, by a cheap estimate, `needed` nats of evidence.

    Rows with one `apart` from 0 up never pair.
    """
    shares = 1 << int(np.log2(len(apart) // 200_000 + 1).clip(0, 4))

    def pairs(share: int) -> Ints:
        entries = _entries(signatures.keys, share, shares)
        entries.sort()
        return distinct(_pair_runs(entries, signatures.marks, apart, needed))

    return distinct(np.concatenate(list(threaded(pairs, range(shares)))))


@kernel
def _sign(
    text: Ints,
    starts: Ints,
    blocks: Ints,
    fields: int,
    terms: Ints,
    rarest: float,
    reach: Reach,
    keys: Ints,
    marks: Ints,
) -> None:
    letters, words, cells = workspace(fields)
    chosen, ranks, rare = np.zeros(TERMS + 1, np.int64), np.zeros(TERMS + 1), rarest - np.log(reach.rare)
    for row in range(len(keys)):
        count = split(text, starts[row], letters, words, cells)
        weigh(words, count, terms, rarest)
        held, used, alone, whole = 0, 0, 0, blocks[row]
        for at in range(count):
            word = words[at]
            whole += word.hash
            if not word.fresh:
                continue
            if word.weight < rarest - 0.1:
                # Later words of a field rank lower, so that one long text does not take every place.
                place, rank = held, word.weight / (1 + 0.02 * (at - cells[word.field].first))
                while place and ranks[place - 1] < rank:
                    chosen[place], ranks[place] = chosen[place - 1], ranks[place - 1]
                    place -= 1
                chosen[place], ranks[place], held = at, rank, min(held + 1, TERMS)
            elif alone < reach.singles:
                keys[row, used], used, alone = _key(word.hash ^ blocks[row]), used + 1, alone + 1
            if at - cells[word.field].first < 6:
                for letter in range(word.start, word.end - 1):
                    bit = (((letters[letter] * 256 + letters[letter + 1]) * 0x9E3779B1) >> 20) & 255
                    marks[row, bit >> 5] |= np.uint32(1 << (bit & 31))
        if count:
            keys[row, used], used = _key(whole), used + 1
        for second in range(held):
            word = words[chosen[second]]
            marks[row, SKETCH + second] = (np.int64(word.hash >> np.uint64(40)) << 8) | np.int64(10 * word.weight)
            if word.weight >= rare:
                if used < reach.keys:
                    keys[row, used], used = _key(word.hash ^ blocks[row]), used + 1
                continue
            for first in range(second):
                other = words[chosen[first]]
                together = word.weight + other.weight >= rarest - RARE_TOGETHER
                if together and other.weight < rare and used < reach.keys:
                    keys[row, used], used = _key((word.hash + other.hash) ^ blocks[row]), used + 1
        if held >= FULL and words[chosen[1]].weight + words[chosen[2]].weight < rarest - RARE_TOGETHER:
            for step in range(fields):
                cell = cells[(words[chosen[0]].field + step) % fields]
                if cell.last > cell.first and used < reach.keys:
                    keys[row, used], used = _key(whole - _sum_of(words, cell)), used + 1


@kernel
def _sum_of(words: Any, cell: Any) -> Any:
    total = np.uint64(0)
    for at in range(cell.first, cell.last):
        total += words[at].hash
    return total


@kernel
def value_keys(text: Ints, starts: Ints, blocks: Ints, fields: int, chosen: Ints) -> Ints:
    """A key for each chosen field's whole value. The name of a huge entity is too common to be found by its rarity."""
    keys = np.zeros((len(blocks), len(chosen)), np.uint32)
    letters, words, cells = workspace(fields)
    for row in range(len(blocks)):
        split(text, starts[row], letters, words, cells)
        for at in range(len(chosen)):
            cell = cells[chosen[at]]
            keys[row, at] = _key(cell.hash ^ blocks[row]) if cell.last > cell.first else 0
    return keys


@kernel
def _key(value: Any) -> Any:
    return np.uint32(mixed(value) >> np.uint64(32)) | np.uint32(1)


@kernel
def _entries(keys: Ints, share: int, shares: int) -> Ints:
    """Key and row in one uint64, for one share of the keys."""
    flat, count = keys.ravel(), 0
    for key in flat:
        count += (key != 0) & ((key >> 1) & (shares - 1) == share)
    entries, count = np.empty(count + 1, np.uint64), 0
    for row in range(len(keys)):
        for at in range(keys.shape[1]):
            key = keys[row, at]
            entries[count] = np.uint64(key) << np.uint64(32) | np.uint64(row)
            count += (key != 0) & ((key >> 1) & (shares - 1) == share)
    return entries[:count]


@kernel
def _pair_runs(entries: Ints, marks: Ints, apart: Ints, needed: float) -> Ints:
    codes, count, low = np.empty(1024, np.int64), 0, 0
    rows = (entries & np.uint64(0xFFFFFFFF)).astype(np.int32)
    while low < len(entries):
        key, high = entries[low] >> np.uint64(32), low + 1
        while high < len(entries) and entries[high] >> np.uint64(32) == key:
            high += 1
        if high - low > RUN:
            _order_by_likeness(rows[low:high], marks, key)
        if count + RUN * (high - low) > len(codes):
            codes = np.concatenate((codes, np.empty(len(codes) + RUN * (high - low), np.int64)))
        for first in range(low, high - 1):
            for step in range(1, min(high - first, RUN if high - low <= RUN else WINDOW + 2)):
                second = first + step
                if high - low > RUN and step > WINDOW:  # one far partner, or a large entity would be a mere chain
                    second = low + int(mixed(entries[first]) >> np.uint64(32)) % (high - low)
                a, b = min(rows[first], rows[second]), max(rows[first], rows[second])
                if a != b and (apart[a] < 0 or apart[a] != apart[b]) and _plausible(marks, a, b, needed):
                    codes[count], count = np.int64(a) << 32 | b, count + 1
        low = high
    return codes[:count]


@kernel
def _order_by_likeness(rows: Ints, marks: Ints, key: Ints) -> None:
    """Sort by a min-hash that differs from key to key, so that rows with a further word in common come together."""
    order = np.zeros(len(rows), np.uint64)
    for at in range(len(rows)):
        for term in marks[rows[at], SKETCH : SKETCH + TERMS]:
            if term:
                order[at] += np.uint64(1) << (mixed(np.uint64(term) ^ key) % np.uint64(40) + np.uint64(20))
        order[at] += mixed(np.uint64(rows[at]) ^ key) >> np.uint64(44)
    rows[:] = rows[np.argsort(order, kind="mergesort")]


@kernel
def _plausible(marks: Ints, a: int, b: int, needed: float) -> bool:
    """Whether the words that two rows share, and the overlap of their bigrams, could add up to a match."""
    a_bits = b_bits = both = shared = 0
    for at in range(SKETCH):
        x, y = np.int64(marks[a, at]), np.int64(marks[b, at])
        a_bits, b_bits, both = a_bits + bit_count(x), b_bits + bit_count(y), both + bit_count(x & y)
    for i in range(SKETCH, SKETCH + TERMS):
        for j in range(SKETCH, SKETCH + TERMS):
            shared += (marks[a, i] == marks[b, j]) * (marks[a, i] & 255)
    chance = a_bits * b_bits / 256
    overlap = (both - chance + 1) / (min(a_bits, b_bits) - chance + 1)
    return overlap > 0.9 or shared / 10 - needed + 25 * (overlap - 0.55) > 0
