"""Words and names that are as unevenly common as real ones. Some are from the vocabulary, and some are invented."""

import random
import re
from functools import cache
from itertools import accumulate
from string import ascii_lowercase, ascii_uppercase, digits
from zlib import crc32

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA

from graphres.tables.kinds.text import WORD_FORMS
from graphres.tables.vocabulary import FEMALE, MALE, NOTICE, PLACE, VARIANT, WORDS

ONSETS = [*"bcdfghjklmnprstvwzmnrstlc", *re.findall("..", "brchclcrdrfrgrplprshspstthtr"), "", "", ""]
VOWELS = ["a", "e", "i", "o", "u", "a", "e", "i", "o", "a", "e", "a", "e", "ai", "ea", "ee", "ie", "oo", "ou", "y"]
CODAS = ["n", "r", "s", "l", "t", "m", "d", "ng", "ck", "nd", "rt", "st", "ll", "x"] + [""] * 16
FILLERS = ["of", "the", "and", "for", "in", "of", "the", "de", "on", "with"]
COLOURS = ["black", "white", "red", "blue", "silver", "green", "grey", "pink", "yellow", "brown", "gold", "purple"]
ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X"]
ENDINGS = ["s", "er", "ing", "ion", "al", "ed", "es", "son", "ton", "ic", "ment", "ly"]
#: Each stock of real words: the senses that they must have, if any, and their least and most familiarity.
STOCKS = {
    "words": (0, 1, 15), "everyday": (0, 7, 12), "surnames": (0, 2, 12), "given": (MALE | FEMALE, 2, 15),
    "places": (PLACE, 1, 15), "variants": (VARIANT, 1, 15), "notices": (NOTICE, 1, 15),
}  # fmt: skip
#: A stock comes in this many orders, in which a word's familiarity is blurred by so much.
ORDERS, BLUR = 30, 2.0


@cache
def _vocabulary() -> pl.DataFrame:
    return pl.read_parquet(WORDS).filter(~pl.col("word").is_in(list(WORD_FORMS)), pl.col("word").str.len_bytes() > 2)


@cache
def stock(name: str, order: int = 0) -> list[str]:
    """Real words, from the commonest down in some trade or country."""
    senses, least, most = STOCKS[name]
    fitting = (pl.col("senses") & senses > 0) if senses else pl.col("senses") & VARIANT == 0
    words = _vocabulary().filter(fitting, pl.col("familiarity").is_between(least, most))
    blurred = words["familiarity"].to_numpy() + np.random.default_rng(order).normal(0, BLUR, len(words))
    return words["word"].gather(np.argsort(-blurred)[:50_000]).to_list()


@cache
def sexes() -> dict[str, str]:
    """Of the given names that only one sex bears."""
    names = _vocabulary().select("word", pl.col("senses") & (MALE | FEMALE))
    return {name: "male" if sex == MALE else "female" for name, sex in names.iter_rows() if sex in (MALE, FEMALE)}


class Words:
    """A vocabulary drawn from by Zipf's law: the higher `head`, the flatter its commonest words."""

    def __init__(self, rng: random.Random, size: int, skew: float = 1.0, head: float = 3.0, syllables=(1, 2, 2, 2, 3)):
        self.rng, self.syllables, self.known = rng, syllables, {}
        self.ranks, self.stock, self.real = range(size), [], 0.0
        self.weights = list(accumulate((rank + head) ** -skew for rank in self.ranks))

    def __call__(self, count: int = 1) -> str:
        return " ".join(map(self.word, self.rng.choices(self.ranks, cum_weights=self.weights, k=count)))

    def stocked(self, name: str, real: float) -> "Words":
        """This share of the words become real ones."""
        self.stock, self.real = stock(name, self.rng.randrange(ORDERS)), real
        return self

    def word(self, rank: int) -> str:
        if rank not in self.known:
            rng = self.rng
            if rank < len(self.stock) and rng.random() < self.real:
                self.known[rank] = self.stock[rank]
            elif len(self.known) > 20 and rng.random() < 0.08:  # distinct words that look alike
                other = self.known.get(rng.randrange(min(len(self.ranks), 300))) or next(iter(self.known.values()))
                self.known[rank] = other + rng.choice(ENDINGS) if rng.random() < 0.6 else mistype(other, rng)
            else:
                parts = (
                    rng.choice(part) for _ in range(rng.choice(self.syllables)) for part in (ONSETS, VOWELS, CODAS)
                )
                self.known[rank] = "".join(parts).ljust(2, "n")
        return self.known[rank]


def rhyme(word: str, rng: random.Random) -> str:
    """Another word that ends, or begins, as this one does."""
    syllable = rng.choice(ONSETS) + rng.choice(VOWELS)
    other = syllable + word[2:] if rng.random() < 0.6 else word[:-2] + syllable
    return other if OSA.distance(word, other) > 1 else rhyme(word + "n", rng)


def abbreviated(word: str, rng: random.Random) -> str:
    if len(word) < 6 or not word.isalpha():
        return word
    consonants = word[0] + re.sub("[aeiou]", "", word[1:])
    return word[: rng.randint(3, 5)] if rng.random() < 0.65 else consonants[:3] + consonants[3:][-1:]


def in_han(text: str) -> str:
    """With a character for each syllable, and no spaces."""
    syllables = re.findall(r"[^\Waeiouy\d]*[aeiouy]+[^\Waeiouy\d]?|\d+|[()]", text.lower())
    return "".join(chr(0x4E00 + crc32(part.encode()) % 3000) if part.isalpha() else part for part in syllables)


def numeral(number: int, style: float) -> str:
    return ROMAN[number - 1] if style < 0.5 and 0 < number <= len(ROMAN) else str(number)


def mistype(text: str, rng: random.Random) -> str:
    if len(text) < 2:
        return text
    at = rng.randrange(len(text))
    before, here, after = text[:at], text[at], text[at + 1 :]
    if here in digits:
        swapped = after[:1] + here + after[1:] if after[:1].isdigit() and rng.random() < 0.3 else None
        return before + (swapped or rng.choice(digits) + after)
    letter = rng.choice(ascii_lowercase)
    return before + rng.choice(
        [
            after,
            letter + after,
            letter + after,
            here + letter + after,
            after[:1] + here + after[1:],
            here + " " + after,
        ][: rng.choice([5, 5, 6])]
    )


def pattern(shape: str, rng: random.Random) -> str:
    """`9` becomes a digit and `A` a letter."""
    return "".join(rng.choice(digits) if c == "9" else rng.choice(ascii_uppercase) if c == "A" else c for c in shape)


def log_uniform(rng: random.Random, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()
