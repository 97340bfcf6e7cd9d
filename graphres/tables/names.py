"""Names as bags of words that may be misspelt, reordered or transliterated: their search keys, and their likeness.

Nothing here depends on a dataset's frequencies. A row's name is its first attribute, and each item of that is an alias.
"""

from functools import cache
from typing import Any

import numpy as np
import polars as pl

from graphres.core.arrays import Floats, Ints, kernel, mixed, text_hashes
from graphres.core.routines import routine
from graphres.tables.alignment import edit_distance, in_lexicon
from graphres.tables.kinds.nicknames import lexicon
from graphres.tables.records import Records
from graphres.tables.words import FILLER, LEGAL_FORM, LETTER, MOST_LETTERS, MOST_WORDS, PLAIN, empty_row, split

#: Words that many unrelated names have. They weigh as little as a legal form, and make no key.
COMMON_WORDS = (
    "general trading trade import export group holding holdings international global services industries industrial "
    "enterprise enterprises shipping investment investments al el bin ibn ben the of and "
    "co company corp corporation inc ltd limited llc plc gmbh"
)
#: The weight of such a word and of an initial, where any other has 1.
MINOR, INITIAL = 0.2, 0.4
#: The likeness of a name to its nickname and to its initial, and that below which two words are simply different.
NICKNAME, SHORTENED, UNLIKE = 0.88, 0.8, 0.58
#: Two words stand for one only if they are this like it.
JOINED = 0.78
#: The share of two words' likeness that their sounds decide. Their letters decide the rest.
BY_SOUND = 0.6
#: The power of the less covered name's cover: it is small, since a query often leaves out a middle name.
LESSER_SIDE = 0.3
#: The most that unequal names get.
UNEQUAL = 0.98
#: Keys are made of this many words of a name, and of this many consonants or letters of a word.
KEY_WORDS, KEY_CONSONANTS, KEY_LETTERS = 4, 5, 3

_VOWEL, _C, _H, _K, _P, _S, _F = b"achkpsf"
#: Letters that transliterations put for each other sound as the first of their group.
_SOUNDS = np.arange(256, dtype=np.uint8)
for _group in (b"aeiouyj", b"kcgq", b"sxz", b"fvw", b"td", b"pb"):
    _SOUNDS[list(_group)] = _group[0]


def name_keys(records: Records, blocks: Ints, most: int) -> Ints:
    """uint32 (rows, most), 0 for none. Two words make a key by their consonants, and by one's start or end."""
    keys = np.zeros((len(blocks), most), np.uint32)
    _name_keys(records.text, records.offsets, blocks, _common_words(), keys)
    return keys


def name_likeness(records: Records, left: Ints, right: Ints) -> Floats:
    """For each pair, of its likest two aliases: 1 for the same words in any order."""
    left, right = (np.require(end, np.int32, ["C", "W"]) for end in (left, right))
    return _name_likeness(records.text, records.offsets, left, right, _common_words(), lexicon())


@cache
def _common_words() -> Ints:
    return np.sort(text_hashes(pl.Series(COMMON_WORDS.split())))


@routine
def _weight(word: Any, common: Ints) -> float:
    if word.form in (FILLER, LEGAL_FORM) or word.aside or in_lexicon(word.hash, common):
        return MINOR
    return INITIAL if word.form == LETTER else 1.0


@routine
def _sound(letters: Ints, start: int, end: int, sounds: Ints) -> int:
    """Write how these letters sound, from `start` on, and return where that ends. Muhammad and Mohammed are `mamat`."""
    used = start
    for at in range(start, end):
        sound, before_h = _SOUNDS[letters[at]], at + 1 < end and letters[at + 1] == _H
        sound = _S if before_h and letters[at] == _C else _F if before_h and letters[at] == _P else sound
        if sound == _S and used > start and sounds[used - 1] == _K:  # ks is x
            used -= 1
        if sound != _H and (used == start or sounds[used - 1] != sound):
            sounds[used], used = sound, used + 1
    return used


@routine
def _packed(letters: Ints, start: int, end: int, most: int, left_out: int) -> Any:
    value = 1
    for at in range(start, end):
        if letters[at] != left_out and value >> (8 * most) == 0:
            value = value << 8 | letters[at]
    return mixed(np.uint64(value))


@kernel
def _name_keys(text: Ints, offsets: Ints, blocks: Ints, common: Ints, keys: Ints) -> None:
    letters, words, cells = empty_row(1)
    sounds, items = np.zeros(MOST_LETTERS, np.uint8), np.zeros(MOST_WORDS + 1, np.int64)
    # For each word that counts: its consonants, its first letters and its last.
    pieces = np.zeros((MOST_WORDS, 3), np.uint64)
    for row in range(len(keys)):
        count = used = 0
        for at in range(split(text, offsets[row], letters, words, cells)):
            word, start, end = words[at], words[at].start, words[at].end
            if _weight(word, common) == 1 and (count < KEY_WORDS or items[count - KEY_WORDS] != word.item):
                pieces[count, 0] = word.hash
                if word.form == PLAIN:
                    pieces[count, 0] = _packed(
                        sounds, start, _sound(letters, start, end, sounds), KEY_CONSONANTS, _VOWEL
                    )
                pieces[count, 1] = _packed(letters, start, end, KEY_LETTERS, 0) + np.uint64(1)
                pieces[count, 2] = ~_packed(letters, max(start, end - KEY_LETTERS), end, KEY_LETTERS, 0)
                items[count], count = word.item, count + 1
        items[count] = -1
        for piece in range(3):
            for first in range(count):
                alone = items[first + 1] != items[first] and (first == 0 or items[first - 1] != items[first])
                for second in range(max(first - KEY_WORDS, 0), min(first + KEY_WORDS, count)):
                    paired = items[second] == items[first] and (second > first or (piece > 0 and second < first))
                    if (paired or (alone and second == first)) and used < keys.shape[1]:
                        value = (pieces[first, piece] + pieces[second, 0] * np.uint64(paired)) ^ blocks[row]
                        keys[row, used], used = np.uint32(mixed(value) >> np.uint64(32)) | np.uint32(1), used + 1


@kernel
def _name_likeness(text: Ints, offsets: Ints, left: Ints, right: Ints, common: Ints, names: Ints) -> Floats:
    (a_letters, a, cells), (b_letters, b, _) = empty_row(1), empty_row(1)
    room = np.zeros(MOST_LETTERS, np.uint8), np.zeros(MOST_LETTERS, np.uint8), np.zeros(256, np.int64)
    found = np.zeros(len(left))
    for pair in range(len(left)):
        a_count = split(text, offsets[left[pair]], a_letters, a, cells)
        b_count, a_low = split(text, offsets[right[pair]], b_letters, b, cells), 0
        while a_low < a_count:
            a_high, b_low = _item_end(a, a_low, a_count), 0
            while b_low < b_count:
                b_high = _item_end(b, b_low, b_count)
                _match(a_letters, a, a_low, a_high, b_letters, b, b_low, b_high, names, room)
                x, y = _cover(a, a_low, a_high, common), _cover(b, b_low, b_high, common)
                likeness = max(x, y) ** (1 - LESSER_SIDE) * min(x, y) ** LESSER_SIDE
                found[pair], b_low = max(found[pair], 1.0 if min(x, y) == 1 else min(likeness, UNEQUAL)), b_high
            a_low = a_high
    return found


@routine
def _item_end(words: Any, low: int, count: int) -> int:
    high = low + 1
    while high < count and words[high].item == words[low].item:
        high += 1
    return high


@routine
def _cover(words: Any, low: int, high: int, common: Ints) -> float:
    total = matched = 0.0
    for at in range(low, high):
        weight = _weight(words[at], common)
        total, matched = total + weight, matched + weight * words[at].match
    return matched / total


@routine
def _match(
    a_letters: Ints, a: Any, a_low: int, a_high: int, b_letters: Ints, b: Any, b_low: int, b_high: int,
    names: Ints, room: Any,
) -> None:  # fmt: skip
    """Give each word the likeness of its partner. Equal words pair first, and the likest of the others next.

    A word's partner may be two neighbours, as in Abdulrahman and Abdul Rahman.
    """
    for j in range(b_low, b_high):
        b[j].match = 0
    for i in range(a_low, a_high):
        a[i].match = 0
        for j in range(b_low, b_high):
            if a[i].hash == b[j].hash and not a[i].match and not b[j].match:
                a[i].match = b[j].match = 1
    while True:
        best, chosen = UNLIKE, (0, 0, 0, 0)
        for i in range(a_low, a_high):
            for j in range(b_low, b_low if a[i].match else b_high):
                for last_i, last_j in ((i, j), (i + 1, j), (i, j + 1)):
                    if last_i == a_high or last_j == b_high or a[last_i].match or b[j].match or b[last_j].match:
                        continue
                    x, y, single = (a[i].start, a[last_i].end), (b[j].start, b[last_j].end), last_i + last_j == i + j
                    if single and in_lexicon(a[i].hash + b[j].hash, names):
                        likeness = max(NICKNAME, _spelled_alike(a_letters, x, b_letters, y, room))
                    elif single and (a[i].form, b[j].form) in ((LETTER, PLAIN), (PLAIN, LETTER)):
                        likeness = SHORTENED * (a_letters[x[0]] == b_letters[y[0]])
                    else:
                        likeness = _spelled_alike(a_letters, x, b_letters, y, room)
                        # Numerals, sizes and the like are equal or different, and a join must be close.
                        needed = 1 if min(a[i].form, b[j].form) > FILLER else 0 if single else JOINED
                        likeness *= likeness >= needed
                    if likeness > best:
                        best, chosen = likeness, (i, last_i, j, last_j)
        if best == UNLIKE:
            return
        a[chosen[0]].match = a[chosen[1]].match = b[chosen[2]].match = b[chosen[3]].match = best


@routine
def _spelled_alike(a: Ints, x: tuple[int, int], b: Ints, y: tuple[int, int], room: Any) -> float:
    a_sounds, b_sounds, masks = room
    by_letter = 1 - edit_distance(a, x[0], x[1], b, y[0], y[1], masks) / max(x[1] - x[0], y[1] - y[0])
    a_end, b_end = _sound(a, x[0], x[1], a_sounds), _sound(b, y[0], y[1], b_sounds)
    edits = edit_distance(a_sounds, x[0], a_end, b_sounds, y[0], b_end, masks)
    by_sound = 1 - edits / max(a_end - x[0], b_end - y[0], 1)
    return max(by_letter, BY_SOUND * by_sound + (1 - BY_SOUND) * by_letter)
