"""Text as a stream of hashed words, without case or accents. Each character of an unspaced script is a word."""

import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from graphres.core.arrays import Ints, kernel, mixed

#: Put these between two runs of text, such as HTML elements, and between two parts of a document.
RUN, PART = "\x1f", "\x1e"

#: A word's flags: what it looks like...
CAPITAL, NUMBER, LETTER = 1, 2, 4
#: ...and what came between it and the word before.
COMMA, STOP, AT, NEW_RUN, NEW_PART = 8, 16, 32, 64, 128

#: A stem of this many letters is the whole word.
WHOLE = 24

_GAP, _LOWER, _UPPER, _DIGIT, _UNSPACED, _ACCENT = range(6)
_UNSPACED_RANGES = ((0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF))
_MARKS = {',;:()[]/"“”–—': COMMA, ".!?|•·。": STOP, "@": AT, RUN: NEW_RUN, PART: NEW_RUN | NEW_PART}


class Words(NamedTuple):
    #: uint64, the same on every machine.
    keys: Ints
    flags: Ints
    #: Where each word starts and ends in the text.
    starts: Ints
    ends: Ints


def words_of(text: str, stem: int = WHOLE) -> Words:
    """Words that agree in their first `stem` letters get one key."""
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
    return Words(*_split(codes, _alphabet(), stem))


def keys_of(words: Iterable[str], stem: int = WHOLE) -> Ints:
    return words_of(" ".join(words), stem).keys


@kernel
def joined(first: Ints, second: Ints) -> Ints:
    """A key for each ordered pair of keys."""
    keys = np.empty(len(first), np.uint64)
    for at in range(len(keys)):
        keys[at] = mixed(first[at] * np.uint64(31) + second[at])
    return keys


@cache
def _alphabet() -> Ints:
    """For each character below 0x10000, its class, and either its plain form or the flags that it sets."""
    table = np.zeros((0x10000, 2), np.uint16)
    for code in (*range(0x3400), *range(0xA000, 0xAC00), *range(0xF900, 0x10000)):
        character = chr(code)
        if character.isalnum():
            plain = unicodedata.normalize("NFKD", character).lower()[0]
            table[code] = (
                _DIGIT if character.isdigit() else _UPPER if character.isupper() else _LOWER,
                ord(plain) & 0xFFFF,
            )
        elif unicodedata.category(character) in ("Mn", "Mc", "Cf"):
            table[code, 0] = _ACCENT
    for low, high, kind in (*((*bounds, _UNSPACED) for bounds in _UNSPACED_RANGES), (0xAC00, 0xD7A3, _LOWER)):
        table[low : high + 1, 0], table[low : high + 1, 1] = kind, np.arange(low, high + 1)
    for characters, flags in _MARKS.items():
        table[[ord(character) for character in characters], 1] = flags
    return table


@kernel
def _split(codes: Ints, alphabet: Ints, stem: int) -> tuple[Ints, Ints, Ints, Ints]:
    keys, flags = np.empty(len(codes), np.uint64), np.empty(len(codes), np.uint8)
    starts, ends = np.empty(len(codes), np.int32), np.empty(len(codes), np.int32)
    count, at, before = 0, 0, NEW_RUN | NEW_PART
    while at < len(codes):
        code = min(codes[at], 0xFFFF)
        first = alphabet[code, 0]
        if first in (_GAP, _ACCENT):
            before |= alphabet[code, 1]
            at += 1
            continue
        starts[count], value, length = at, np.uint64(alphabet[code, 1]), 1
        at += 1
        while at < len(codes) and first != _UNSPACED:
            code = min(codes[at], 0xFFFF)
            kind = alphabet[code, 0]
            if kind == _GAP or kind == _UNSPACED:  # noqa: SIM109 (twice as fast as a tuple here)
                break
            if kind != _ACCENT and length < stem:
                value = value * np.uint64(0x100000001B3) + np.uint64(alphabet[code, 1])
                length += 1
            at += 1
        shape = CAPITAL * (first == _UPPER) + NUMBER * (first == _DIGIT) + LETTER * (length == 1 and first != _UNSPACED)
        keys[count], flags[count], ends[count] = mixed(value), before | shape, at
        count, before = count + 1, 0
    return keys[:count], flags[:count], starts[:count], ends[:count]
