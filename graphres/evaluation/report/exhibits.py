"""The records that the report shows side by side. There are as many whatever the dataset's size."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from graphres.core.arrays import mixed, numbered, pair_codes
from graphres.core.references import Labels
from graphres.evaluation.scoring import Mistake
from graphres.store.reading import Stored

#: Exhibits in each list, and references shown of one.
EXAMPLES, DOUBTS, LARGEST, REFERENCES = 3, 5, 4, 4
#: A merge is an example if it is at least this sure, and a doubt if it is less so.
SURE = 0.98


@dataclass(frozen=True)
class Column:
    position: int
    remark: str
    shaded: bool = False


@dataclass(frozen=True)
class Exhibit:
    title: str
    remark: str
    columns: list[Column]


class Exhibits:
    """`known` are the labels and the decisions. What they settle is no doubt."""

    def __init__(self, whole: Stored, known: Labels) -> None:
        self.whole, self.known = whole, known
        vouched = known.entities >= 0
        vouched[np.r_[known.left[known.same], known.right[known.same]]] = True
        self.rows = whole.members.select("entity", "name", "confidence", "size", vouched=vouched).with_row_index("at")
        self.merged = self.rows.filter(pl.col("size") > 1)

    def examples(self) -> list[Exhibit]:
        """Sure merges, in an order that has nothing to do with their content."""
        sure = self.merged.group_by("entity").agg(pl.min("confidence", "at"), pl.any("vouched"))
        sure = sure.with_columns(lot=mixed(sure["at"].to_numpy().astype(np.uint64)))
        chosen = sure.bottom_k(EXAMPLES, by=["vouched", pl.col("confidence") < SURE, "lot"]).sort("lot")
        return [self._entity(entity) for entity in chosen["entity"]]

    def largest(self) -> list[Exhibit]:
        sizes = self.merged.select("size", "entity").unique().top_k(LARGEST, by=["size", "entity"])
        return [self._entity(entity) for entity in sizes.sort("size", "entity", descending=True)["entity"]]

    def doubtful_merges(self) -> list[Exhibit]:
        doubted = self.merged.filter(pl.col("confidence") < SURE, ~pl.col("vouched")).sort("confidence", "at")
        return [self._entity(entity) for entity in doubted["entity"].unique(maintain_order=True).head(DOUBTS)]

    def likely_misses(self) -> list[Exhibit]:
        """The strongest candidates between two entities, one for each two."""
        outputs, probability, known = self.whole.records.outputs, self.whole.probability, self.known
        entities = numbered(self.rows["entity"])
        left, right = entities[outputs.left], entities[outputs.right]
        labelled = np.bincount(entities, known.entities >= 0) > 0
        parted = pair_codes(entities[known.left[~known.same]], entities[known.right[~known.same]])
        pairs = pair_codes(left, right)
        open_ = (
            (left != right) & (probability > 1 - SURE) & ~(labelled[left] & labelled[right]) & ~np.isin(pairs, parted)
        )
        edges = pl.DataFrame({"a": outputs.left, "b": outputs.right, "p": probability, "pair": pairs}).filter(open_)
        best = edges.sort("p", "a", "b", descending=[True, False, False]).unique(
            "pair", keep="first", maintain_order=True
        )
        return [
            Exhibit(self._name(a), f"kept apart, at probability {p:.3f}", [self._member(a), self._member(b, True)])
            for a, b, p, _ in best.head(DOUBTS).rows()
        ]

    def mistake(self, mistake: Mistake, whole: str, part: str) -> Exhibit:
        """A reference or two from each of its largest parts."""
        keys, each = self.whole.records.references.keys, max(REFERENCES // len(mistake.parts), 1)
        columns = [
            Column(int(keys.search_sorted(key)), f"{part} {subset.name}: {subset.size:,} of them", shaded=at % 2 == 1)
            for at, subset in enumerate(mistake.parts)
            for key in subset.ids[:each]
        ]
        counts = f"{mistake.size:,} references in {mistake.part_count:,} parts · wrong pairs: {mistake.wrong_pairs:,}"
        return Exhibit(f"{whole} {mistake.name}", counts, columns)

    def _entity(self, entity: str) -> Exhibit:
        """From the least certain reference to the most, evenly."""
        rows = self.rows.filter(entity=entity).sort("confidence", "at")
        shown = rows["at"][np.linspace(0, len(rows) - 1, min(REFERENCES, len(rows))).astype(int)]
        remark = f"{entity} · {len(rows):,} references" + f", {len(shown)} shown" * (len(shown) < len(rows))
        columns = [Column(at, f"confidence {self.rows['confidence'][at]:.3f}") for at in shown]
        return Exhibit(self._name(shown[0]), remark, columns)

    def _member(self, at: int, shaded: bool = False) -> Column:
        size = self.rows["size"][at]
        return Column(at, "alone" if size == 1 else f"one of {size:,} in {self.rows['entity'][at]}", shaded)

    def _name(self, at: int) -> str:
        return self.rows["name"][at] or ""
