"""Must-link and cannot-link constraints: the one mechanism behind blocks, labels, decisions and hard rules.

Cannot-links are tags. A reference may hold a value for any number of tags, and no entity may hold two values of one
tag. That states "these 10,000 references are all different" in 10,000 entries, not 50 million pairs.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from graphres.core.arrays import Ints, first_of, no_rows, places


@dataclass(frozen=True)
class Constraints:
    #: Pairs that must be one entity. They win over a tag.
    left: Ints = field(default_factory=no_rows)
    right: Ints = field(default_factory=no_rows)
    #: Reference `holders[i]` holds `values[i]` for `tags[i]`.
    holders: Ints = field(default_factory=no_rows)
    tags: Ints = field(default_factory=no_rows)
    values: Ints = field(default_factory=no_rows)

    @classmethod
    def together(cls, left: Ints, right: Ints) -> "Constraints":
        return cls(left=left.astype(np.int32), right=right.astype(np.int32))

    @classmethod
    def apart(cls, left: Ints, right: Ints) -> "Constraints":
        ends = np.r_[left, right].astype(np.int32)
        return cls(holders=ends, tags=np.tile(np.arange(len(left), dtype=np.int32), 2), values=ends)

    @classmethod
    def equal_match(cls, codes: Ints) -> "Constraints":
        """References with one code are one entity. Here and below, a negative code says nothing."""
        known = np.flatnonzero(codes >= 0)
        first = known[first_of(codes[known])]
        return cls.together(first[first != known], known[first != known])

    @classmethod
    def unequal_differ(cls, codes: Ints) -> "Constraints":
        """References with different codes are never one entity."""
        known = np.flatnonzero(codes >= 0).astype(np.int32)
        return cls(holders=known, tags=np.zeros_like(known), values=codes[known].astype(np.int32))

    @classmethod
    def equal_differ(cls, codes: Ints) -> "Constraints":
        """References with one code are never one entity: those of a source without duplicates."""
        known = np.flatnonzero(codes >= 0).astype(np.int32)
        return cls(holders=known, tags=codes[known].astype(np.int32), values=known)

    def __add__(self, other: "Constraints") -> "Constraints":
        return Constraints(
            np.r_[self.left, other.left],
            np.r_[self.right, other.right],
            np.r_[self.holders, other.holders],
            np.r_[self.tags, other.tags + (self.tags.max(initial=-1) + 1)],
            np.r_[self.values, other.values],
        )

    def renumbered(self, place: Ints) -> "Constraints":
        """The same constraints on nodes, where reference r is node `place[r]`, or left out if that is negative."""
        left, right, holders = place[self.left], place[self.right], place[self.holders]
        linked, held = (left >= 0) & (right >= 0), holders >= 0
        return Constraints(left[linked], right[linked], holders[held], self.tags[held], self.values[held])

    def take(self, positions: Ints, size: int) -> "Constraints":
        """The constraints among these positions, out of `size` references."""
        return self.renumbered(places(positions, size))

    def split(self, parts: list[Ints]) -> Iterator["Constraints"]:
        """What `take` gives for each part, in one pass. The parts hold every reference once, and cut no must-link."""
        sizes = np.array([len(part) for part in parts])
        at = places(np.concatenate(parts), sizes.sum())
        owner = np.repeat(np.arange(len(parts), dtype=np.int32), sizes)[at]
        place = (at - (np.cumsum(sizes) - sizes)[owner]).astype(np.int32)
        links, holdings = (
            np.split(np.argsort(owners, kind="stable"), np.cumsum(np.bincount(owners, minlength=len(parts)))[:-1])
            for owners in (owner[self.left], owner[self.holders])
        )
        for linked, held in zip(links, holdings, strict=True):
            ends = place[self.left[linked]], place[self.right[linked]]
            yield Constraints(*ends, place[self.holders[held]], self.tags[held], self.values[held])
