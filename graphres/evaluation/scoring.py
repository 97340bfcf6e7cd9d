"""One clustering against the truth: its figures, overall and by block, and its worst mistakes."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl

from graphres.core.arrays import Floats, Ints, numbered
from graphres.core.progress import say
from graphres.evaluation.metrics import ALPHA, CLAIMED, COUNT, DUE, HITS, Scores, figures, summed, tally
from graphres.evaluation.truth import Truth, cut

#: The parts named of a mistake, and the ids named of a part.
PARTS, IDS = 4, 3


@dataclass(frozen=True)
class Subset:
    """The references that a cluster and a true entity share."""

    name: str
    size: int
    ids: list[str]


@dataclass(frozen=True)
class Mistake:
    """A cluster that merges true entities, or a true entity that is split among clusters."""

    name: str
    size: int
    wrong_pairs: int
    part_count: int
    #: The largest.
    parts: list[Subset]


@dataclass(frozen=True)
class Evaluation(Scores):
    alpha: float
    #: Of the references that the truth covers.
    references: int
    clusters: int
    entities: int
    true_pairs: int
    false_pairs: int
    missed_pairs: int
    merges: list[Mistake]
    splits: list[Mistake]
    block_mean: Scores | None
    blocks: dict[str, Scores]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Clustering:
    keys: pl.Series
    #: For each reference, its cluster's number and name.
    found: Ints
    names: pl.Series
    blocks: pl.Series | None = None


def score(clustering: Clustering, truth: Truth, alpha: float = ALPHA, worst: int = 5) -> Evaluation:
    rows = tally(clustering.found, truth)
    sums = rows.sum(axis=0)
    mean, blocks = _by_block(clustering, truth, alpha)
    merges, splits = _mistakes(clustering, truth, rows, worst)
    return Evaluation(
        **vars(Scores.of(figures(sums, alpha))),
        alpha=alpha,
        references=len(truth.covered),
        clusters=pl.Series(clustering.found[truth.covered]).n_unique(),
        entities=truth.names.n_unique(),
        true_pairs=round(sums[DUE] / 2),
        false_pairs=round((sums[CLAIMED] - sums[HITS]) / 2),
        missed_pairs=round((sums[DUE] - sums[HITS]) / 2),
        merges=merges,
        splits=splits,
        block_mean=mean,
        blocks=blocks,
    )


def _by_block(clustering: Clustering, truth: Truth, alpha: float) -> tuple[Scores | None, dict[str, Scores]]:
    """Each block on its own. References without one count only in the overall figures."""
    if clustering.blocks is None:
        return None, {}
    numbers = numbered(clustering.blocks) + 1
    found, within = cut(clustering.found, numbers), truth.within(numbers)
    if found.max() + 1 > pl.Series(clustering.found).n_unique() or within.entities.max() + 1 > truth.names.n_unique():
        say("Some clusters or true entities span blocks. The overall figures take them whole, and those by block cut.")
    sums = summed(tally(found, within), numbers)[1:]
    scored = sums[:, COUNT] > 0
    if not scored.any():
        return None, {}
    each, names = figures(sums[scored], alpha), clustering.blocks.drop_nulls().unique().sort().filter(scored)
    return Scores.of(each.mean(axis=0)), dict(zip(names, map(Scores.of, each), strict=True))


def _mistakes(clustering: Clustering, truth: Truth, rows: Floats, worst: int) -> tuple[list[Mistake], list[Mistake]]:
    members = truth.members
    table = pl.DataFrame(
        {
            "id": clustering.keys[members],
            "cluster": clustering.found[members],
            "cluster_name": clustering.names[members],
            "entity": truth.entities,
            "entity_name": truth.names,
            "false": (rows[members, CLAIMED] - rows[members, HITS]) / np.bincount(members)[members],
        }
    )
    missed = pl.len().over("entity") - pl.len().over("entity", "cluster")
    return (
        _worst(table.rename({"false": "wrong"}), "cluster", "entity", worst),
        _worst(table.with_columns(wrong=missed.cast(pl.Int64)), "entity", "cluster", worst),
    )


def _worst(table: pl.DataFrame, whole: str, part: str, count: int) -> list[Mistake]:
    ranked = table.group_by(whole).agg(pairs=(pl.col("wrong").sum() / 2).round()).filter(pl.col("pairs") > 0)
    ranked = ranked.sort("pairs", whole, descending=[True, False]).head(count)
    groups = table.join(ranked, on=whole, how="semi", maintain_order="left").partition_by(whole, as_dict=True)
    mistakes = []
    for number, pairs in ranked.rows():
        rows = groups[number,]
        parts = rows.group_by(part).agg(pl.col(f"{part}_name").first(), pl.len(), pl.col("id").head(IDS))
        largest = parts.sort("len", part, descending=[True, False]).head(PARTS).drop(part)
        shown = [Subset(*row) for row in largest.rows()]
        mistakes.append(Mistake(rows[f"{whole}_name"][0], rows["id"].n_unique(), int(pairs), len(parts), shown))
    return mistakes
