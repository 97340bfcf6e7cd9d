"""Which words of two rows stand for each other."""

from typing import Any

import numpy as np

from graphres.core.arrays import Ints
from graphres.core.routines import routine
from graphres.tables.vocabulary import FEMALE, MALE, PLACE
from graphres.tables.words import CODE, FILLER, FLAT, HAN, LEGAL_FORM, LETTER, NUMERAL, PLAIN, QUANTITY

#: The longest runs of letters that are compared by edit distance.
LONGEST = 60
#: How a word is matched. `CONFUSED` is a likeness between two known names, which is seldom a slip.
UNMATCHED, CONFUSED, MISTYPED, SHORTENED, EQUAL = range(5)
#: The match of a nickname, of a word without its vowels, and of a word inside a longer one.
NICKNAME, SKELETON, INSIDE = 0.9, 0.75, 0.75
#: A misspelling must be at least this alike: in the same attribute, and in another.
NEAR_SLIP, FAR_SLIP = 0.3, 0.55
#: Two slips take a word of seven letters: Suresh is not Naresh. Three take one of thirteen.
SECOND_SLIP, THIRD_SLIP = 0.4, 0.5
#: A slip seldom makes one word of this many letters into another, and such a word is no short form.
LONG_WORD = 7
_LEAST_LIKENESS = (0.0, 0.0, SECOND_SLIP, THIRD_SLIP)


@routine
def edit_distance(a: Ints, a_start: int, a_end: int, b: Ints, b_start: int, b_end: int, masks: Ints) -> int:
    """Hyyrö's bit-parallel Damerau distance, or the longer length where the runs are too long to compare.

    `masks` is 256 int64 zeros, and is left so.
    """
    length, longest = a_end - a_start, max(a_end - a_start, b_end - b_start)
    if longest > LONGEST:
        return longest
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
    return distance


@routine
def same_letters(a: Ints, a_start: int, b: Ints, b_start: int, length: int) -> bool:
    at = 0
    while at < length and a[a_start + at] == b[b_start + at]:
        at += 1
    return at == length


@routine
def bit_count(bits: Any) -> int:
    """The ones in 32 bits."""
    bits = bits - ((bits >> 1) & 0x55555555)
    bits = (bits & 0x33333333) + ((bits >> 2) & 0x33333333)
    return ((((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101) >> 24) & 0xFF


@routine
def count_below(ordered: Any, value: Any) -> int:
    low, high = 0, len(ordered)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if ordered[middle] < value else (low, middle)
    return low


@routine
def in_lexicon(value: Any, lexicon: Ints) -> bool:
    return lexicon[min(count_below(lexicon, value), len(lexicon) - 1)] == value


@routine
def _pair(a: Any, i: int, b: Any, j: int, match: float, how: int) -> None:
    if match > a[i].match:
        a[i].match, a[i].how, a[i].partner = match, how, j
    if match > b[j].match:
        b[j].match, b[j].how, b[j].partner = match, how, i


@routine
def unmatch(words: Any, low: int, high: int) -> None:
    for at in range(low, high):
        word = words[at]
        word.match, word.near, word.how, word.elsewhere = 0, 0, UNMATCHED, False


@routine
def match_equal(a: Any, a_low: int, a_high: int, b: Any, b_low: int, b_high: int) -> None:
    """Each word stands for one word at most, and a flat only for a flat."""
    for i in range(a_low, a_high):
        value = a[i].hash
        for j in range(b_low, b_high):
            if b[j].hash == value and b[j].match < 1 and (a[i].form == FLAT) == (b[j].form == FLAT):
                _pair(a, i, b, j, 1.0, EQUAL)
                break


@routine
def match_parts(
    a_letters: Ints, a: Any, a_low: int, a_high: int, b_letters: Ints, b: Any, b_low: int, b_high: int, near: bool
) -> None:
    """Match the words of `a` that `b` writes apart, at length, inside a longer word, or as a phrase of initials.

    Short words are matched only where the two are `near`: in one attribute.
    """
    for i in range(a_low, a_high):
        word = a[i]
        length = word.end - word.start
        if word.match > 0.95 or word.form in (HAN, FLAT) or not (near or (length > 3 and word.form != NUMERAL)):
            continue
        first, lettered = a_letters[word.start], word.form in (PLAIN, LETTER, LEGAL_FORM, FILLER)
        for j in range(b_low, b_high):
            other = b[j]
            other_length = other.end - other.start
            if other.match > 0.95 and (length <= other_length or not near) and word.form != CODE:
                continue
            match, how, through = 0.0, SHORTENED, j
            if b_letters[other.start] == first:
                fits = other.start + length <= b[b_high - 1].end
                if fits and same_letters(a_letters, word.start, b_letters, other.start, length):
                    while b[through].end < other.start + length:
                        through += 1
                    share = length / (b[through].end - other.start)
                    if share == 1:
                        match, how = 0.99 * (through > j or not near), EQUAL
                    elif lettered:
                        spells_out = other.form != CODE and (length > 1 or other.form != FILLER)
                        match = (0.6 + 0.3 * share) * spells_out * (near or share > 0.5)
                    elif word.form == CODE:
                        match = (0.3 + 0.6 * share) * (length > 3)
                    elif other.form == QUANTITY and share * other_length == other_length - 2:
                        match = NICKNAME
                elif near and lettered and 1 < length < 8:
                    through = _spelled_by_initials(a_letters, word, b_letters, b, j, b_high)
                    match = 0.0 if through < 0 else 0.8 if length > 2 else 0.5
                    if not match and other.form == PLAIN and _is_skeleton(a_letters, word, b_letters, other):
                        match, through = SKELETON, j
            ending = other.end - length
            inside = not match and length > 3 and ending > other.start and word.form in (PLAIN, CODE)
            if inside and same_letters(a_letters, word.start, b_letters, ending, length):
                match, through = INSIDE, j
            if match > word.match:
                for covered in range(j, through + 1):
                    _pair(a, i, b, covered, match, how)


@routine
def _spelled_by_initials(letters: Ints, word: Any, other_letters: Ints, others: Any, at: int, last: int) -> int:
    """The last of the words from `at` whose initials spell `word`, or -1. Short words between them may be left out."""
    wanted = word.start
    for other in range(at, last):
        if other_letters[others[other].start] == letters[wanted] and others[other].match < 0.95:
            wanted += 1
            if wanted == word.end:
                return other
        elif others[other].end - others[other].start > 3:
            break
    return -1


@routine
def _is_skeleton(letters: Ints, word: Any, other_letters: Ints, other: Any) -> bool:
    """Whether the word is the other with letters left out, and has no vowel after its first: `mfg`, `assn`."""
    wanted = word.start
    for at in range(other.start, other.end):
        if wanted < word.end and other_letters[at] == letters[wanted]:
            if wanted > word.start and letters[wanted] in (97, 101, 105, 111, 117) and at - other.start > 2:
                return False
            wanted += 1
    return wanted == word.end and other.end - other.start >= word.end - word.start + 2


@routine
def match_similar(
    a_letters: Ints, a: Any, a_low: int, a_high: int, b_letters: Ints, b: Any, b_low: int, b_high: int,
    near: bool, masks: Ints,
) -> None:  # fmt: skip
    """Match misspellings. Numbers and codes that are alike stay unmatched, and only get their `near`."""
    for i in range(a_low, a_high):
        word = a[i]
        length = word.end - word.start
        if word.match > 0.95 or word.form == HAN or length < (2 if near else 5):
            continue
        for j in range(b_low, b_high):
            other = b[j]
            longest = max(length, other.end - other.start)
            if other.match > 0.95 or other.form == HAN or 2 * min(length, other.end - other.start) <= longest:
                continue
            if bit_count(np.int64(word.letters ^ other.letters)) > (4 if near else 2):
                continue
            distance = edit_distance(a_letters, word.start, word.end, b_letters, other.start, other.end, masks)
            likeness = 1 - 2 * distance / longest
            if min(word.form, other.form) >= NUMERAL:
                likeness = 1 - distance / longest
                word.near, other.near = max(word.near, likeness), max(other.near, likeness)
            elif likeness > (NEAR_SLIP if near else FAR_SLIP) and likeness > _LEAST_LIKENESS[min(distance, 3)]:
                _pair(a, i, b, j, min(likeness, 0.94), MISTYPED)


@routine
def match_nicknames(
    a: Any, a_low: int, a_high: int, b: Any, b_low: int, b_high: int, people: bool, lexicon: Ints
) -> None:
    """Match nicknames and Roman numerals. Two known names that are only spelled alike are marked as confused."""
    for i in range(a_low, a_high):
        word = a[i]
        if word.match > 0.95 or not (people or word.form in (LETTER, NUMERAL)):
            continue
        for j in range(b_low, b_high):
            if b[j].match < 0.95 and in_lexicon(word.hash + b[j].hash, lexicon):
                _pair(a, i, b, j, NICKNAME if people else 0.99, SHORTENED if people else EQUAL)
                word.how = b[j].how = SHORTENED if people else EQUAL
                break
        else:
            other = b[word.partner] if word.match else word
            alike = word.match > 0 and abs((word.end - word.start) - (other.end - other.start)) <= 2
            if alike and word.part == 0 and in_lexicon(word.hash, lexicon) and in_lexicon(other.hash, lexicon):
                word.how = other.how = CONFUSED


@routine
def part_known_words(a_letters: Ints, a: Any, a_low: int, a_high: int, b_letters: Ints, b: Any) -> None:
    """Undo the matches between two places that are only spelled alike, as Niger and Nigeria are, and between two long
    words of the vocabulary that begin differently, as organic and inorganic do."""
    for i in range(a_low, a_high):
        word = a[i]
        if not 0 < word.match < 0.95:
            continue
        other = b[word.partner]
        listed = min(word.familiarity, other.familiarity) > 0 and not word.senses & other.senses & (MALE | FEMALE)
        long = min(word.end - word.start, other.end - other.start) >= LONG_WORD
        opposed = listed and long and not same_letters(a_letters, word.start, b_letters, other.start, 2)
        if opposed or word.senses & other.senses & PLACE:
            if b[word.partner].partner == i:
                unmatch(b, word.partner, word.partner + 1)
            unmatch(a, i, i + 1)
