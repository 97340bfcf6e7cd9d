"""The census that pages and papers in general would give, estimated from lists of common words and names.

A dataset of one name has no other way to tell `university` from `ornithology`. training/word_lists.py writes the lists.
"""

import gzip
import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from graphres.core.arrays import Floats, Ints, text_hashes
from graphres.inputs.common_names import common_names
from graphres.namesakes.retrieval import lexicon
from graphres.namesakes.retrieval.background import Census, TermCounts, shortened
from graphres.namesakes.retrieval.paper_bags import STEM
from graphres.namesakes.retrieval.words import WHOLE, joined, keys_of

WORD_LISTS = Path(__file__).with_name("common_words.json.gz")
#: The estimate counts as a census of this many references, so a larger dataset's own census outweighs it.
SIZE = {"pages": 2000, "papers": 4000}
MOST_TERMS = 20_000
#: About how many words of running text give a bag its terms.
PAGE_LENGTHS = {"page": 600, "surroundings": 300, "region": 100, "phrases": 25, "heading": 15}
PAIR_LENGTHS = {"bigrams": 600, "entities": 200}
PAPER_LENGTHS = {"words": 12, "summary": 100, "venue-words": 6, "affiliation": 8, "everything": 30}
COAUTHORS = 3
#: The share of a page's words that are given names, and that are surnames. A dictionary lacks most of them.
NAMES_IN_TEXT = 0.01
#: The share of references that hold a word of the lexicon's lists for their bag.
COMMONPLACE = 0.05
#: So many of the commonest surnames are combined with initials, and with so many given names.
COMBINED_NAMES = 100


class Rates(NamedTuple):
    """Terms, and how often each is expected in one reference."""

    keys: Ints
    rates: Floats

    def times(self, factor: float) -> "Rates":
        return Rates(self.keys, self.rates * factor)


@cache
def general_census(kind: str) -> Census:
    bags = _page_rates() if kind == "pages" else _paper_rates()
    return Census(SIZE[kind], {bag: _expected(parts, SIZE[kind]) for bag, parts in bags.items()})


def _page_rates() -> dict[str, list[Rates]]:
    lists, names = _word_lists(), common_names()
    words = _words(lists["words"], WHOLE)
    people = _words({**names.given, **names.surnames}, WHOLE).times(NAMES_IN_TEXT)
    ends = keys_of(lists["pairs"])
    pairs = Rates(joined(ends[::2].copy(), ends[1::2].copy()), np.array(list(lists["pairs"].values())) / 1e6)
    hosts = _values(dict.fromkeys(lexicon.COMMON_HOSTS.split(), COMMONPLACE))
    return (
        {bag: [words.times(length), people.times(length)] for bag, length in PAGE_LENGTHS.items()}
        | {bag: [pairs.times(length)] for bag, length in PAIR_LENGTHS.items()}
        | {"links": [hosts], "site": [hosts]}
    )


def _paper_rates() -> dict[str, list[Rates]]:
    words, names = _words(_word_lists()["words"], STEM), common_names()
    listed = {
        bag: _words(dict.fromkeys(text.split(), 1e6 * COMMONPLACE), STEM) for bag, text in lexicon.SCHOLARLY.items()
    }
    given, surnames = ({name: count / 1e6 for name, count in part.items()} for part in (names.given, names.surnames))
    top_given, top_surnames = (sorted(part, key=part.__getitem__)[-COMBINED_NAMES:] for part in (given, surnames))
    initials = dict.fromkeys((name[0] for name in given), 0.0)
    covered = sum(given.values())
    for name, share in given.items():
        initials[name[0]] += share / covered
    short = _values({f"{s} {i}": surnames[s] * share for s in top_surnames for i, share in initials.items()})
    full = _values({" ".join(sorted([s, g])): surnames[s] * given[g] for s in top_surnames for g in top_given})
    parts = _values(surnames | {f"{name} ": share for name, share in (given | initials).items()})
    bags = {bag: [words.times(length)] for bag, length in PAPER_LENGTHS.items()}
    for bag, rates in listed.items():
        bags[bag].append(rates)
    bags["summary"].append(listed["words"].times(PAPER_LENGTHS["summary"] / PAPER_LENGTHS["words"]))
    return bags | {
        "coauthor-initials": [short.times(COAUTHORS)],
        "coauthors": [short.times(COAUTHORS), full.times(COAUTHORS)],
        "name-parts": [parts.times(COAUTHORS)],
    }


@cache
def _word_lists() -> dict[str, dict[str, float]]:
    """`words` and `pairs` of words, each with its count in a million words."""
    return json.loads(gzip.decompress(WORD_LISTS.read_bytes()))


def _words(per_million: dict[str, float] | dict[str, int], stem: int) -> Rates:
    return Rates(keys_of(per_million, stem), np.array(list(per_million.values())) / 1e6)


def _values(rates: dict[str, float]) -> Rates:
    return Rates(text_hashes(pl.Series(list(rates))), np.array(list(rates.values())))


def _expected(parts: list[Rates], size: int) -> TermCounts:
    """How many of `size` references hold each term, if terms fall at random."""
    keys, term = np.unique(shortened(np.concatenate([part.keys for part in parts])), return_inverse=True)
    rates = np.bincount(term, np.concatenate([part.rates for part in parts]))
    return TermCounts.of(pl.DataFrame({"key": keys, "count": np.rint(-size * np.expm1(-rates))}), MOST_TERMS)
