"""What a run changed, from each reference's entity before and after it."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

#: A Run node lists at most so many of the entities that it changed.
LISTED = 1_000


@dataclass(frozen=True)
class Changes:
    added: int = 0
    removed: int = 0
    #: Entities with an id that is new; with references from several earlier ones; and earlier ones now in pieces.
    new: int = 0
    merged: int = 0
    split: int = 0
    #: The ids that are no more, each with those that took its references, the largest share first.
    retired: list[tuple[str, list[str]]] = field(default_factory=list)
    #: Some of the entities that gained or lost references.
    changed: list[str] = field(default_factory=list)
    #: Stored references that were given other values.
    updated: int = 0

    @classmethod
    def between(cls, before: pl.DataFrame | None, after: pl.DataFrame, updated: int = 0) -> "Changes":
        """Both have the columns `id` and `entity`."""
        if before is None:
            return cls(added=len(after), new=after["entity"].n_unique())
        both = before.select("id", old="entity").join(after.select("id", new="entity"), on="id", how="full")
        flows = both.group_by("old", "new").len().sort("len", "new", descending=[True, False])
        kept = flows.drop_nulls()
        gone = flows.filter(pl.col("old").is_not_null(), ~pl.col("old").is_in(after["entity"].implode()))
        moved = flows.filter(pl.col("old").ne_missing(pl.col("new")))
        changed = pl.concat([moved["new"], moved["old"]]).drop_nulls().unique(maintain_order=True)
        return cls(
            added=both["old"].null_count(),
            removed=both["new"].null_count(),
            new=after.select("entity").join(before, on="entity", how="anti").n_unique(),
            merged=kept.filter(pl.col("new").is_duplicated())["new"].n_unique(),
            split=kept.filter(pl.col("old").is_duplicated())["old"].n_unique(),
            retired=gone.group_by("old").agg(pl.col("new").drop_nulls()).sort("old").rows(),
            changed=changed.filter(changed.is_in(after["entity"].implode())).head(LISTED).to_list(),
            updated=updated,
        )

    def counts(self) -> dict[str, int]:
        names = ("added", "updated", "removed", "new", "merged", "split")
        return {name: getattr(self, name) for name in names} | {"retired": len(self.retired)}

    def as_run(self, command: str) -> dict[str, Any]:
        return {"name": command, "changed": self.changed, **self.counts()}

    def __str__(self) -> str:
        words = {"added": "references added", "updated": "references updated", "removed": "references removed"}
        words |= {
            "new": "new entities",
            "merged": "entities merged",
            "split": "entities split",
            "retired": "ids retired",
        }
        return ", ".join(f"{words[name]}: {count:,}" for name, count in self.counts().items() if count) or "nothing"
