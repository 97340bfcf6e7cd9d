"""How common a term is under other names. What many names share, such as a site's template, tells no two apart.

A census holds truncated hashes and counts, and only of terms seen under two names or more: no reference's values.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from graphres.core.arrays import Floats, Ints, Plain

#: With this many references under other names, a dataset's own census knows the terms that matter.
FULL_REACH = 1500
#: Counts are taken per this many references, so that a larger census does not make every term common.
UNIT = 2500


class TermCounts(NamedTuple):
    #: uint32, sorted.
    keys: Ints
    #: uint16: the references that hold each.
    counts: Ints

    @classmethod
    def of(cls, terms: pl.DataFrame, most: int) -> "TermCounts":
        """From the columns `key` and `count`, with a row for each term."""
        common = terms.filter(pl.col("count") > 0).top_k(most, by=["count", "key"]).sort("key")
        return cls(common["key"].to_numpy(), common["count"].clip(0, 0xFFFF).cast(pl.UInt16).to_numpy())


@dataclass(frozen=True)
class Census:
    #: The references that were counted.
    size: int
    bags: dict[str, TermCounts]

    @classmethod
    def of(cls, parts: Iterable[dict[str, pl.DataFrame]], blocks: Ints, most_terms: int) -> "Census":
        """From each batch's `tally` of each bag. A term's count leaves out the name that has it most."""
        by_bag: dict[str, list[pl.DataFrame]] = {}
        for part in parts:
            for bag, terms in part.items():
                by_bag.setdefault(bag, []).append(terms)
        count = pl.col("total").sum() - pl.col("most").max()
        bags = {bag: pl.concat(frames).group_by("key").agg(count=count) for bag, frames in by_bag.items()}
        others = len(blocks) - int(np.bincount(blocks).max(initial=0))
        return cls(others, {bag: TermCounts.of(terms, most_terms) for bag, terms in bags.items()})

    @classmethod
    def from_plain(cls, stored: Plain) -> "Census":
        return cls(stored["size"], {bag: TermCounts(*terms) for bag, terms in stored["bags"].items()})


@dataclass(frozen=True)
class Background:
    """The census of the dataset itself, and that of the language. Their counts add up."""

    own: Census = Census(0, {})
    general: Census = Census(0, {})

    @property
    def reach(self) -> float:
        """From 0, for a dataset of one name, to 1."""
        return min(1.0, np.sqrt(self.own.size / FULL_REACH))

    def rarity(self, bag: str, keys: Ints) -> Floats:
        """From 1, for a term that no other name has, down to 0 for one that every reference has."""
        short = shortened(keys)
        order = np.argsort(short)  # a search for sorted keys stays in the cache
        counts, size = np.zeros(len(keys)), self.own.size + self.general.size
        for known in (self.own.bags.get(bag), self.general.bags.get(bag)):
            if known is not None and len(known.keys):
                at = np.searchsorted(known.keys, short[order]).clip(max=len(known.keys) - 1)
                counts[order] += np.where(known.keys[at] == short[order], known.counts[at], 0)
        scale = 1 + size / UNIT
        return (1 - np.log1p(counts / scale) / np.log(2 + size / scale)).clip(0)


def tally(keys: Ints, holders: Ints) -> pl.DataFrame:
    """One batch's part of a census, from a term and its number of holders for each column of a bag."""
    terms = pl.DataFrame({"key": shortened(keys), "total": holders.astype(np.int32)})
    return terms.group_by("key").agg(pl.col("total").sum(), most=pl.col("total").max())


def shortened(keys: Ints) -> Ints:
    return (keys >> np.uint64(32)).astype(np.uint32)
