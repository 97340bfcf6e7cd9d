"""Candidates from shared keys: a row's name, its rare words, and pairs of its words that are rare together.

A row's keys depend on that row and the dataset's frequencies alone. Each key yields a bounded number of pairs for each
row that holds it, however common it is.
"""

from typing import Any, NamedTuple

import numpy as np

from graphres.core.arrays import Floats, Ints, distinct, kernel, mixed
from graphres.core.routines import routine
from graphres.core.workers import threaded
from graphres.tables.alignment import bit_count
from graphres.tables.frequencies import Frequencies, weigh
from graphres.tables.records import Records
from graphres.tables.words import FILLER, LEGAL_FORM, PLAIN, empty_row, split

#: A row is searched by this many of its rarest words, and a word of its name counts as this much rarer.
TERMS, NAME_BONUS = 7, 1.15
#: The log of the expected count up to which two words are a key together.
RARE_TOGETHER = np.log(12)
#: A row with this many words, all common but perhaps one, as in a huge entity, is also found by all cells but one.
#: One with fewer is also found by the halves of its name's words, one of which a typing error leaves whole.
FULL = 5
#: Rows that share a key are all paired up to this many. Beyond, each is paired with its `WINDOW` likeliest.
RUN, WINDOW = 8, 2
SKETCH = 8
ROWS = 100_000


class Reach(NamedTuple):
    """How many keys a row has at most, how many of them may be words that no other row holds, the count up to which
    a word is a key alone, and the number of words below which a name's halves are keys."""

    keys: int = 12
    singles: int = 0
    rare: int = 8
    halves: int = FULL


class Signatures(NamedTuple):
    #: uint32 (rows, keys), 0 where there is none. The first is that of the whole name.
    keys: Ints
    #: uint32 (rows, 16): `SKETCH` words of a bit set of bigrams, then `TERMS` hashes whose low byte is a surprisal.
    marks: Ints


def sign(
    records: Records, attributes: int, searched: int, frequencies: Frequencies, blocks: Ints, reach: Reach
) -> Signatures:
    """Keys come from the first `searched` attributes. `blocks` has a uint64 for each row."""
    size, (terms, surprisals, _, _) = len(blocks), frequencies
    keys, marks = np.zeros((size, reach.keys), np.uint32), np.zeros((size, 16), np.uint32)

    def fill(low: int) -> None:
        part = slice(low, low + ROWS)
        rows = records.text, records.offsets[part], blocks[part]
        _sign(*rows, attributes, searched, terms, surprisals, reach, keys[part], marks[part])

    list(threaded(fill, range(0, size, ROWS)))
    return Signatures(keys, marks)


def keyed_pairs(signatures: Signatures, needed: float) -> Ints:
    """The codes of the pairs that share a key and, by a cheap estimate, `needed` nats of evidence."""
    shares = 1 << int(np.log2(len(signatures.keys) // 200_000 + 1).clip(0, 4))

    def pairs(share: int) -> Ints:
        entries = _entries(signatures.keys, share, shares)
        entries.sort()
        return distinct(_pair_runs(entries, signatures.marks, needed))

    return distinct(np.concatenate(list((threaded if shares > 1 else map)(pairs, range(shares)))))


@kernel
def _sign(
    text: Ints, starts: Ints, blocks: Ints, attributes: int, searched: int, terms: Ints, surprisals: Floats,
    reach: Reach, keys: Ints, marks: Ints,
) -> None:  # fmt: skip
    letters, words, cells = empty_row(attributes)
    chosen, ranks, found = np.zeros(TERMS + 1, np.int64), np.zeros(TERMS + 1), np.zeros(400, np.uint64)
    together = surprisals[0] - RARE_TOGETHER
    for row in range(len(keys)):
        split(text, starts[row], letters, words, cells)
        count, held, alone = cells[searched - 1].last, 0, 0
        weigh(words, count, terms, surprisals)
        used, whole = _name_keys(words, cells[0].last, found), np.uint64(0)
        for at in range(count):
            word = words[at]
            whole += word.hash
            if not word.fresh:
                continue
            position = at - cells[word.attribute].first
            if word.log_count > 0:
                # Later words of a cell rank lower, so that one long text does not take every place.
                place, rank = held, word.weight * (1.0 if word.attribute else NAME_BONUS) / (1 + 0.02 * position)
                while place and ranks[place - 1] < rank:
                    chosen[place], ranks[place] = chosen[place - 1], ranks[place - 1]
                    place -= 1
                chosen[place], ranks[place], held = at, rank, min(held + 1, TERMS)
            elif alone < reach.singles:
                found[used], used, alone = word.hash, used + 1, alone + 1
            for letter in range(word.start, word.end - 1 if position < 6 else 0):
                bit = (((letters[letter] * 256 + letters[letter + 1]) * 0x9E3779B1) >> 20) & 255
                marks[row, bit >> 5] |= np.uint32(1 << (bit & 31))
        found[used], used = whole, used + 1
        for second in range(held):
            word = words[chosen[second]]
            marks[row, SKETCH + second] = (np.int64(word.hash >> np.uint64(40)) << 8) | np.int64(10 * word.weight)
            if word.log_count <= np.log(reach.rare):
                found[used], used = word.hash, used + 1
                continue
            for first in range(second):
                other = words[chosen[first]]
                if word.weight + other.weight >= together and other.log_count > np.log(reach.rare):
                    found[used], used = word.hash + other.hash, used + 1
        if held >= FULL and words[chosen[1]].weight + words[chosen[2]].weight < together:
            for step in range(searched):
                cell = cells[(words[chosen[0]].attribute + step) % searched]
                if cell.last > cell.first:
                    found[used], used = whole - _sum_of(words, cell.first, cell.last), used + 1
        if held < reach.halves:
            used = _half_keys(letters, words, cells[0].last, found, used)
        for at in range(min(used, reach.keys)):
            keys[row, at] = _key(found[at] ^ blocks[row]) if found[at] else 0


@routine
def _sum_of(words: Any, low: int, high: int) -> Any:
    total = np.uint64(0)
    for at in range(low, high):
        total += words[at].hash
    return total


@routine
def _name_keys(words: Any, count: int, found: Ints) -> int:
    """A key for the name, and for each alias, whatever the order of its words. Returns their number, at least one."""
    used, found[0] = 1, 0
    for at in range(count):
        word = words[at]
        if at and word.item != words[at - 1].item:
            found[used], used = 0, used + 1
        if word.form != FILLER and word.form != LEGAL_FORM:
            found[used - 1] += word.hash * np.uint64(3)
    return used


@routine
def _half_keys(letters: Ints, words: Any, count: int, found: Ints, used: int) -> int:
    """Keys that pair the start or the end of one of the name's two rarest words with the other, or with its start."""
    rarest = second = -1
    for at in range(count):
        if words[at].form == PLAIN and words[at].end - words[at].start > 2:
            if rarest < 0 or words[at].weight > words[rarest].weight:
                rarest, second = at, rarest
            elif second < 0 or words[at].weight > words[second].weight:
                second = at
    starts = np.uint64(0)
    for at, other in ((rarest, second), (second, rarest)):
        if at >= 0:
            beside = words[other].hash if other >= 0 else np.uint64(0)
            start, end = _three_letters(letters, words[at].start), _three_letters(letters, words[at].end - 3)
            found[used], found[used + 1], used, starts = start + beside, ~end + beside, used + 2, starts + start
    found[used] = starts
    return used + 1


@routine
def _three_letters(letters: Ints, at: int) -> Any:
    return mixed(np.uint64(np.int64(letters[at]) << 16 | np.int64(letters[at + 1]) << 8 | letters[at + 2]))


@routine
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
def _pair_runs(entries: Ints, marks: Ints, needed: float) -> Ints:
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
                if a != b and _plausible(marks, a, b, needed):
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
    before = rows.copy()
    for at, place in enumerate(np.argsort(order, kind="mergesort")):  # a slice takes seconds more to compile
        rows[at] = before[place]


@routine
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
