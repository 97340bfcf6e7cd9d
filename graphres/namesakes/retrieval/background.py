"""How common a term is under other names. What many names share, such as a site's template, tells no two apart.

A table holds truncated hashes and counts, and only of terms seen under two names or more: no reference's values.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from graphres.core.arrays import Floats, Ints, Plain


@dataclass(frozen=True)
class Background:
    #: Each has a `size` in references and, for each bag, sorted `keys` and their `counts`. They add up.
    tables: tuple[Plain, ...] = ()
    #: From 0 to 1: how much of it was counted on other names of the dataset itself.
    reach: float = 0.0

    @classmethod
    def of(cls, own: Plain, default: Plain) -> "Background":
        return cls((own, default), min(1.0, np.sqrt(own["size"] / 1500)))

    def rarity(self, bag: str, keys: Ints) -> Floats:
        """From 1, for a term that no other name has, down to 0 for one that every reference has."""
        short = _shortened(keys)
        order = np.argsort(short)  # a search for sorted keys stays in the cache
        counts, size = np.zeros(len(keys)), 0
        for table in self.tables:
            size += table["size"]
            known = table["bags"].get(bag)
            if known is not None and len(known["keys"]):
                at = np.searchsorted(known["keys"], short[order]).clip(max=len(known["keys"]) - 1)
                counts[order] += np.where(known["keys"][at] == short[order], known["counts"][at], 0)
        scale = 1 + size / 2500
        return 1 - np.log1p(counts / scale) / np.log(2 + size / scale)


def census(keys: Ints, holders: Ints) -> pl.DataFrame:
    """One batch's part of a table, from a term and its number of holders for each column of a bag."""
    terms = pl.DataFrame({"key": _shortened(keys), "total": holders.astype(np.int32)})
    return terms.group_by("key").agg(pl.col("total").sum(), most=pl.col("total").max())


def table_of(parts: Iterable[dict[str, pl.DataFrame]], blocks: Ints, most_terms: int) -> Plain:
    """A term's count leaves out the name that has it most, which it may well tell apart."""
    others = len(blocks) - int(np.bincount(blocks).max(initial=0))
    return _table(parts, pl.col("total").sum() - pl.col("most").max(), others, most_terms)


def combined(tables: Sequence[Plain], most_terms: int) -> Plain:
    """Several tables as one, of their commonest terms."""
    parts = [
        {bag: pl.DataFrame({"key": terms["keys"], "total": terms["counts"]}) for bag, terms in table["bags"].items()}
        for table in tables
    ]
    return _table(parts, pl.col("total").sum(), sum(table["size"] for table in tables), most_terms)


def _table(parts: Iterable[dict[str, pl.DataFrame]], count: pl.Expr, size: int, most_terms: int) -> Plain:
    by_bag: dict[str, list[pl.DataFrame]] = {}
    for part in parts:
        for bag, terms in part.items():
            by_bag.setdefault(bag, []).append(terms)
    bags = {}
    for bag, frames in by_bag.items():
        counts = pl.concat(frames).group_by("key").agg(count=count).filter(pl.col("count") > 0)
        common = counts.top_k(most_terms, by=["count", "key"]).sort("key")
        clipped = common["count"].clip(0, 0xFFFF).cast(pl.UInt16)
        bags[bag] = {"keys": common["key"].to_numpy(), "counts": clipped.to_numpy()}
    return {"size": size, "bags": bags}


def _shortened(keys: Ints) -> Ints:
    return (keys >> np.uint64(32)).astype(np.uint32)
