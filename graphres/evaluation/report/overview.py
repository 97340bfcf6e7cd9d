"""What the report says of a stored result without any truth. Its size does not grow with the dataset's."""

import json
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from graphres.core.arrays import Floats, Ints, first_of
from graphres.core.records import Records
from graphres.core.system_outputs import SystemOutputs
from graphres.evaluation.truth import cut

#: Entities in each list, references shown of one, columns shown of a reference, and characters shown of a value.
ENTITIES, REFERENCES, COLUMNS, CHARACTERS = 6, 4, 20, 200
BINS = 20
SIZES = (1, 2, 3, 4, 5, 10, 20, 50, 100, 1000, 10_000)
Texts = dict[int, list[tuple[str, str]]]


@dataclass(frozen=True)
class Exhibit:
    """An entity to show."""

    entity: str
    name: str
    size: int
    #: Its least certain reference's.
    confidence: float
    positions: list[int]
    #: The position of the likeliest match outside it, and that candidate's probability.
    rival: tuple[int, float] | None = None

    @property
    def shown(self) -> list[int]:
        return self.positions + ([self.rival[0]] if self.rival else [])


def sizes(members: pl.DataFrame) -> pl.DataFrame:
    """`size`, as a range, with its `entities` and `references`, up to the largest that occurs."""
    each = members.group_by("entity").len()["len"].to_numpy()
    bins = np.searchsorted(SIZES, each, side="right") - 1
    names = [f"{low:,}" + f"–{high - 1:,}" * (high > low + 1) for low, high in zip(SIZES, SIZES[1:], strict=False)]
    counts = {"entities": np.bincount(bins), "references": np.bincount(bins, each).astype(int)}
    return pl.DataFrame({"size": [*names, f"{SIZES[-1]:,}+"][: len(counts["entities"])], **counts})


def histogram(values: Floats, low: float = 0.0, high: float = 1.0) -> pl.DataFrame:
    counts, edges = np.histogram(values, BINS, (low, high))
    return pl.DataFrame({"low": edges[:-1], "high": edges[1:], "count": counts})


def score_histograms(outputs: SystemOutputs) -> dict[str, pl.DataFrame]:
    finite = {name: s[np.isfinite(s)] for name, s in zip(outputs.scorers, outputs.scores.T, strict=True)}
    return {
        name: histogram(scores.astype(float), float(scores.min(initial=0)), float(scores.max(initial=1)))
        for name, scores in finite.items()
        if len(scores)
    }


def agreement(clusterings: list[Ints]) -> Floats:
    """For each two clusterings, the pairwise F of one against the other."""
    numbers = [first_of(clusters) for clusters in clusterings]
    pairs, matrix = [_pairs(clusters) for clusters in numbers], np.ones((len(numbers), len(numbers)))
    for a, b in combinations(range(len(numbers)), 2):
        if pairs[a] + pairs[b]:
            matrix[a, b] = matrix[b, a] = 2 * _pairs(cut(numbers[a], numbers[b])) / (pairs[a] + pairs[b])
    return matrix


def _pairs(clusters: Ints) -> int:
    counts = np.bincount(clusters)
    return int(counts @ (counts - 1)) // 2


def exhibits(members: pl.DataFrame, outputs: SystemOutputs, probability: Floats) -> tuple[list[Exhibit], list[Exhibit]]:
    """The largest entities, and the least certain ones with their likeliest matches outside."""
    rows = members.select("entity", "name", "confidence").with_row_index("position")
    entities = rows.group_by("entity").agg(pl.len(), pl.col("confidence").min())
    largest = entities.filter(pl.col("len") > 1).top_k(ENTITIES, by=["len", "entity"])
    doubtful = entities.filter(pl.col("confidence") < 1).bottom_k(2 * ENTITIES, by=["confidence", "entity"])
    big = [
        _exhibit(rows.filter(entity=e), REFERENCES) for e in largest.sort("len", "entity", descending=True)["entity"]
    ]
    weak: list[Exhibit] = []
    for entity in doubtful.sort("confidence", "entity")["entity"]:
        own = rows.filter(entity=entity).sort("confidence", "position")
        rival = _rival(own["position"].to_numpy(), outputs, probability)
        # Two references that doubt each other would be shown twice.
        if not any(rival and {own["position"][0], rival[0]} <= set(earlier.shown) for earlier in weak):
            weak.append(_exhibit(own, REFERENCES - bool(rival), rival))
    return big, weak[:ENTITIES]


def _exhibit(rows: pl.DataFrame, most: int, rival: tuple[int, float] | None = None) -> Exhibit:
    """From the least certain reference to the most, evenly."""
    rows = rows.sort("confidence", "position")
    shown = rows["position"][np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]
    return Exhibit(rows["entity"][0], rows["name"][0] or "", len(rows), rows["confidence"][0], shown.to_list(), rival)


def _rival(positions: Ints, outputs: SystemOutputs, probability: Floats) -> tuple[int, float] | None:
    """For the first of an entity's references."""
    edges = np.flatnonzero((outputs.left == positions[0]) | (outputs.right == positions[0]))
    others = outputs.left[edges] + outputs.right[edges] - positions[0]
    outside = ~np.isin(others, positions) & (probability[edges] > 0)
    if not outside.any():
        return None
    best = np.argmax(probability[edges][outside])
    return int(others[outside][best]), float(probability[edges][outside][best])


def texts(records: Records, positions: Ints) -> Texts:
    """For each of the records' positions in the whole, the name and the text of each column."""
    fields = records.references.fields
    notes = [name for name in ("title", "url", "excerpt") if name in records.notes.columns and name not in fields]
    columns = [*fields, *(records.notes[name] for name in notes)]
    return {
        position: [(clipped(column.name), clipped(column[row])) for column in columns]
        for row, position in enumerate(positions.tolist())
    }


def clipped(value: Any, most: int = CHARACTERS) -> str:
    text = "" if value is None else "; ".join(value.drop_nulls()) if isinstance(value, pl.Series) else str(value)
    return text[:most] + "…" * (len(text) > most)


def side_by_side(texts: Texts, positions: list[int]) -> list[tuple[str, list[str]]]:
    """A row for each column that any of these records fills."""
    rows = [(cells[0][0], [text for _, text in cells]) for cells in zip(*(texts[at] for at in positions), strict=True)]
    return [(name, values) for name, values in rows if any(values)]


def stage_times(runs: list[dict[str, Any]]) -> pl.DataFrame:
    """`stage` and `seconds` of the last run that recorded any."""
    timed = [json.loads(run["seconds"]) for run in runs if run.get("seconds", "{}") != "{}"]
    return pl.DataFrame(
        list(timed[-1].items()) if timed else [], {"stage": pl.String, "seconds": pl.Float64}, orient="row"
    )
