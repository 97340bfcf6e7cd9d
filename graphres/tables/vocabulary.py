"""What is known of a word before any table is read: how familiar it is, and whether it is a given name or a place.

A table shows which of its words are established only if it is large. The vocabulary tells `Austria` from a mistyped
`Australia` in a table of any size. training/vocabulary.py writes it.
"""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from graphres.core.arrays import Ints, text_hashes
from graphres.core.routines import routine

#: The columns are `word`, `familiarity` and `senses`.
WORDS = Path(__file__).with_name("vocabulary.parquet")
#: Familiarity rises with the logarithm of a word's frequency, from 1 to this. A word that is not listed has 0.
MOST_FAMILIAR = 15
#: A word's senses are a sum of these. A given name that both sexes bear has both.
MALE, FEMALE, PLACE, VARIANT, NOTICE, GENERIC, AFFILIATE = 1, 2, 4, 8, 16, 32, 64
#: An entry is a word's hash, with its senses and familiarity in the last bits. Its first bits are its usual slot.
_SENSE_BITS, _FAMILIARITY_BITS, _SLOT_BITS = 8, 4, 18
_PAYLOAD_BITS = _SENSE_BITS + _FAMILIARITY_BITS


@cache
def vocabulary() -> Ints:
    """uint64: a hash table with linear probing, in which 0 is an empty slot."""
    words = pl.read_parquet(WORDS)
    payload = (words["senses"].cast(pl.UInt64) * 2**_FAMILIARITY_BITS + words["familiarity"]).to_numpy()
    entries = np.sort(text_hashes(words["word"]) >> _PAYLOAD_BITS << _PAYLOAD_BITS | payload)
    nth = np.arange(len(entries))
    slots = np.maximum.accumulate((entries >> 64 - _SLOT_BITS).astype(np.int64) - nth) + nth
    table = np.zeros(max(slots[-1], 2**_SLOT_BITS) + 2, np.uint64)
    table[slots] = entries
    return table


@cache
def all_given_names() -> pl.Series:
    """Of many countries, in ASCII."""
    return pl.read_parquet(WORDS).filter(pl.col("senses") & (MALE | FEMALE) != 0)["word"]


@routine
def look_up(words: Any, count: int, table: Ints) -> None:
    """Set the `familiarity`, from 0 to 1, and the `senses` of the first `count` words."""
    for at in range(count):
        word = words[at]
        slot = np.int64(word.hash >> np.uint64(64 - _SLOT_BITS))
        while table[slot] and (table[slot] ^ word.hash) >> np.uint64(_PAYLOAD_BITS):
            slot += 1
        payload = np.int64(table[slot] & np.uint64(2**_PAYLOAD_BITS - 1))
        word.familiarity, word.senses = (payload & MOST_FAMILIAR) / MOST_FAMILIAR, payload >> _FAMILIARITY_BITS
