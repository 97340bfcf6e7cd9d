"""What the report says of a stored result without any truth. Its size does not grow with the dataset's."""

import json
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from graphres.core.arrays import Floats, Ints, first_of
from graphres.core.records import Records
from graphres.core.system_outputs import SystemOutputs
from graphres.evaluation.truth import cut
from graphres.store.dataset import State

#: Columns shown of a reference, and characters shown of a value.
COLUMNS, CHARACTERS = 20, 200
ROLES = ("identifies", "shared", "describes")
BINS = 20
SIZES = (1, 2, 3, 4, 5, 10, 20, 50, 100, 1000, 10_000)
Texts = dict[int, list[tuple[str, str]]]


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


def texts(records: Records, positions: Ints, state: State) -> Texts:
    """For each of the records' positions in the whole, the name and the text of each column, by role."""
    fields = records.references.fields
    notes = [name for name in ("title", "url", "excerpt") if name in records.notes.columns and name not in fields]
    ranks = {name: ROLES.index(role) for name, role in state.roles.items() if role in ROLES}
    columns = [records.notes[name] for name in notes]
    columns += sorted(fields, key=lambda column: ranks.get(column.name, len(ROLES)))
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
