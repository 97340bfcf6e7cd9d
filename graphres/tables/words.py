"""Which words of two rows stand for each other, wherever in the rows they are."""

from typing import Any

import numpy as np

from graphres.core.arrays import Ints, kernel
from graphres.tables.frequencies import slot_of

#: The longest runs of letters that are compared by edit distance.
LONGEST = 48


@kernel
def edit_likeness(a: Ints, a_start: int, a_end: int, b: Ints, b_start: int, b_end: int, masks: Ints) -> float:
    """1 for equal runs, down to 0 where half the letters differ, by Hyyrö's bit-parallel Damerau distance.

    `masks` is 256 int64 zeros, and is left so.
    """
    length, longest = a_end - a_start, max(a_end - a_start, b_end - b_start)
    if longest > LONGEST or 2 * min(length, b_end - b_start) <= longest:
        return 0.0
    for at in range(length):
        masks[a[a_start + at]] |= 1 << at
    rises, falls, diagonal, before, distance, top = -1, 0, 0, 0, length, length - 1
    for at in range(b_start, b_end):
        equal = masks[b[at]]
        diagonal = (((~diagonal & equal) << 1) & before) | (((equal & rises) + rises) ^ rises) | equal | falls
        up, down = falls | ~(diagonal | rises), diagonal & rises
        distance += ((up >> top) & 1) - ((down >> top) & 1)
        up = (up << 1) | 1
        rises, falls, before = (down << 1) | ~(diagonal | up), diagonal & up, equal
    for at in range(a_start, a_end):
        masks[a[at]] = 0
    return max(0.0, 1 - 2 * distance / longest)


@kernel
def same_letters(a: Ints, a_start: int, b: Ints, b_start: int, length: int) -> bool:
    at = 0
    while at < length and a[a_start + at] == b[b_start + at]:
        at += 1
    return at == length


@kernel
def bit_count(bits: Any) -> int:
    """The ones in 32 bits."""
    bits = bits - ((bits >> 1) & 0x55555555)
    bits = (bits & 0x33333333) + ((bits >> 2) & 0x33333333)
    return ((((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101) >> 24) & 0xFF


@kernel
def match_equal(a: Any, a_count: int, b: Any, b_count: int) -> None:
    """Set `match` to 1 on the words that both rows hold, and to 0 on the others."""
    for j in range(b_count):
        b[j].match = 0
    for i in range(a_count):
        a[i].match = 0
        for j in range(b_count):
            if a[i].hash == b[j].hash:
                a[i].match = b[j].match = 1


@kernel
def match_parts(a_letters: Ints, a: Any, a_count: int, b_letters: Ints, b: Any, b_count: int, b_cells: Any) -> None:
    """Match the words of `a` that `b` writes apart, inside a longer word, at length, or as a phrase of initials."""
    for i in range(a_count):
        word = a[i]
        if word.match == 1:
            continue
        length, first = word.end - word.start, a_letters[word.start]
        for j in range(b_count):
            other = b[j]
            near = other.field == word.field
            if other.match == 1 and length <= other.end - other.start and not word.digits or not (near or length > 3):
                continue
            cell, likeness, through = b_cells[other.field], 0.0, j
            if b_letters[other.start] == first:
                if other.start + length <= cell.end and same_letters(
                    a_letters, word.start, b_letters, other.start, length
                ):
                    while b[through].end < other.start + length:
                        through += 1
                    share = length / (b[through].end - other.start)
                    if share == 1:
                        likeness = 0.99
                    elif word.digits:
                        likeness = 0.3 + 0.6 * share if length > 3 else 0.0
                    elif near or share > 0.5:
                        likeness = 0.6 + 0.3 * share
                elif near and 1 < length < 7 and not word.digits:
                    through = _spelled_by_initials(a_letters, word, b_letters, b, j, cell.last)
                    likeness = 0.0 if through < 0 else 0.8 if length > 2 else 0.5
            ending = other.end - length
            if not likeness and length > 3 and ending > other.start and b_letters[ending] == first:
                through = j
                likeness = 0.75 * same_letters(a_letters, word.start, b_letters, ending, length)
            if likeness:
                word.match = max(word.match, likeness)
                for covered in range(j, through + 1):
                    b[covered].match = max(b[covered].match, likeness)


@kernel
def _spelled_by_initials(letters: Ints, word: Any, other_letters: Ints, others: Any, at: int, last: int) -> int:
    """The last of the words from `at` whose initials spell `word`, or -1. Short words between them may be left out."""
    wanted = word.start
    for other in range(at, last):
        if other_letters[others[other].start] == letters[wanted]:
            wanted += 1
            if wanted == word.end:
                return other
        elif others[other].end - others[other].start > 3:
            break
    return -1


@kernel
def _nickname_group(value: Any, nicknames: Ints, groups: Ints) -> int:
    slot = slot_of(value, len(groups))
    while groups[slot] and nicknames[slot] != value:
        slot = (slot + 1) & (len(groups) - 1)
    return groups[slot]


@kernel
def match_similar(
    a_letters: Ints,
    a: Any,
    a_count: int,
    b_letters: Ints,
    b: Any,
    b_count: int,
    masks: Ints,
    nicknames: Ints,
    groups: Ints,
) -> tuple[float, float]:
    """Match misspellings and nicknames.

    Returns two signs that a likeness is no slip: the least weight of the rarer of two similar words, since a
    misspelling is rare, and the likeness of the closest two codes that differ.
    """
    established, near_code = 99.0, 0.0
    for i in range(a_count):
        word = a[i]
        length = word.end - word.start
        if word.match > 0.95 or length < 3:
            continue
        group = 0 if word.digits else _nickname_group(word.hash, nicknames, groups)
        for j in range(b_count):
            other = b[j]
            near = other.field == word.field
            if other.match > 0.95 or other.end - other.start < 3 or not (near or length > 4):
                continue
            likeness = 0.0
            if bit_count(np.int64(word.letters ^ other.letters)) <= (4 if near else 2):
                likeness = edit_likeness(a_letters, word.start, word.end, b_letters, other.start, other.end, masks)
                likeness *= likeness > (0.3 if near and not word.digits else 0.55)
                if likeness and word.digits:
                    near_code = max(near_code, likeness)
                if likeness:
                    established = min(established, max(word.weight, other.weight))
            if group and group == _nickname_group(other.hash, nicknames, groups):
                likeness = 0.85
            word.match, other.match = max(word.match, likeness), max(other.match, likeness)
    return established, near_code
