#!/usr/bin/env python3
"""Measure the retrieval models on labelled public data, and write the table of docs/retrieval-models.md.

    PYTHONPATH=training python benchmarks/retrieval_models.py DATA

DATA has a folder for each set. The classifiers are fitted on the set's other folds of names: no default weights count.
"""

import argparse
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from namesake_weights import CORPUS, batches_of, load, reader_for

import graphres
from graphres.clustering.majorclust import densest_clustering
from graphres.core.arrays import Ints
from graphres.core.candidate_graph import CandidateGraph
from graphres.core.constraints import Constraints
from graphres.ensemble import experts
from graphres.evaluation.metrics import Scores
from graphres.namesakes import stein
from graphres.namesakes.choice import NUMBERED
from graphres.namesakes.corpus import load_topics
from graphres.namesakes.learned import Learned
from graphres.namesakes.reader import Described
from graphres.namesakes.retrieval.cosines import overlap
from graphres.namesakes.scorer import PairScorer

SETS = ("weps1", "weps2-tokens")
PAGE = Path(__file__).resolve().parents[1] / "docs" / "retrieval-models.md"
#: The rows of Table 1: the models, how they are combined, and the paper's figure.
ROWS = [
    *[
        (models, "alone", figure)
        for models, figure in [("R1", ".39"), ("R2", ".32"), ("R3", ""), ("R4", ""), ("R5", "")]
    ],
    ("R3 R4 R5", "logistic", ".15"),
    ("R6", "alone", ".30"),
    ("R7", "alone", ".17"),
    *[(view, "alone", "") for view in ("entities", "bigrams", "links", "addresses", "middle-names", "genre")],
    ("R1 R2 R7", "logistic", ""),
    ("R1 R2 R7", "ensemble", ""),
    ("R1 R2 R3 R4 R5", "logistic", ".42"),
    ("R1 R2 R3 R4 R5", "ensemble", ".40"),
    ("R1 R2 R3 R4 R5 R6 R7", "logistic", ""),
    ("R1 R2 R3 R4 R5 R6 R7", "ensemble", ""),
]


def scores(folder: Path, keys: pl.Series, names: pl.Series, clusters: Ints) -> Scores:
    found = pl.DataFrame({"id": keys, "entity": clusters, "name": names}).cast(pl.String)
    return graphres.evaluate(found, folder / "truth.csv", block="name").block_mean


def figure(value: float) -> str:
    return f"{value:.3f}".removeprefix("0")


def combined(described: Described, scorer: PairScorer, views: tuple[str, ...], how: str) -> Ints:
    """What `--method weighted-experts` or `expert-clusters` gives with these models."""
    blocks, (left, right) = described.blocks, stein.strongest(described, scorer, views)
    cosines = overlap(described.vectors, left, right).cosine

    def clustered(chosen: tuple[str, ...]) -> Ints:
        x = cosines[:, [described.vectors.views.index(view) for view in chosen]]
        return densest_clustering(blocks, left, right, stein.probability(scorer, chosen, x, left, right), 0.5)

    if how != "ensemble":
        return clustered(views)
    alone, names = np.column_stack([clustered((view,)) for view in views]), tuple(experts.ALONE + v for v in views)
    evidence = CandidateGraph(names, alone, alone, blocks, blocks, left, right, (), (), cosines[:, :0])
    return experts.decide(evidence, "expert-clusters", Constraints()).entities


def table_one(data: Path, name: str) -> list[list[str]]:
    """For each row, pairwise F-alpha and B-cubed F, with classifiers fitted on the other folds of names."""
    whole = load(data, name)
    references, reader = whole.batches.references, replace(reader_for(whole), corpus=load_topics(str(data / CORPUS)))
    whole.batches.size = len(references)
    (batch,), (order,) = batches_of(whole, reader), whole.batches.cut(np.arange(len(references)))
    sets = [tuple(NUMBERED.get(model, model) for model in models.split()) for models, _, _ in ROWS]
    learned = Learned(reader.profile, tuple(stein.fit([batch], list(dict.fromkeys(sets)))), default_share=0.0)
    cells = []
    for views, (_, how, _) in zip(sets, ROWS, strict=True):
        clusters = combined(batch.described, PairScorer({}, learned, batch.folds), views, how)
        found = scores(data / name, references.keys[order], references.blocks[order], clusters)
        cells.append([figure(found.pairwise.f_alpha), figure(found.bcubed.f)])
    return cells


def write_table(rows: list[list[str]]) -> None:
    """Replace the rows under the header of the page's table."""
    lines = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    page = re.sub(r"(\|---.*\n)(?:\|.*\n)*", lambda found: found[1] + lines, PAGE.read_text("utf-8"))
    PAGE.write_text(page, "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    tables = [table_one(parser.parse_args().data, name) for name in SETS]
    write_table([[row[0].replace(" ", " + "), *row[1:], *a, *b] for row, a, b in zip(ROWS, *tables, strict=True)])
