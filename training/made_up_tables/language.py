"""An invented language: words and names that are as unevenly common as real ones."""

import random
import re
from itertools import accumulate
from string import ascii_lowercase, ascii_uppercase, digits

from rapidfuzz.distance import OSA

ONSETS = [*"bcdfghjklmnprstvwzmnrstlc", *re.findall("..", "brchclcrdrfrgrplprshspstthtr"), "", "", ""]
VOWELS = ["a", "e", "i", "o", "u", "a", "e", "i", "o", "a", "e", "a", "e", "ai", "ea", "ee", "ie", "oo", "ou", "y"]
CODAS = ["n", "r", "s", "l", "t", "m", "d", "ng", "ck", "nd", "rt", "st", "ll", "x"] + [""] * 16
FILLERS = ["of", "the", "and", "for", "in", "of", "the", "de", "on", "with"]
COLOURS = ["black", "white", "red", "blue", "silver", "green", "grey", "pink", "yellow", "brown", "gold", "purple"]
ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X"]
ENDINGS = ["s", "er", "ing", "ion", "al", "ed", "es", "son", "ton", "ic", "ment", "ly"]


class Words:
    """A vocabulary drawn from by Zipf's law: the higher `head`, the flatter its commonest words."""

    def __init__(self, rng: random.Random, size: int, skew: float = 1.0, head: float = 3.0, syllables=(1, 2, 2, 2, 3)):
        self.rng, self.syllables, self.known = rng, syllables, {}
        self.ranks = range(size)
        self.weights = list(accumulate((rank + head) ** -skew for rank in self.ranks))

    def __call__(self, count: int = 1) -> str:
        return " ".join(map(self.word, self.rng.choices(self.ranks, cum_weights=self.weights, k=count)))

    def word(self, rank: int) -> str:
        if rank not in self.known:
            rng = self.rng
            if len(self.known) > 20 and rng.random() < 0.08:  # distinct words that look alike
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
