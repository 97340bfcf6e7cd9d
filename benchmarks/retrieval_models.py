#!/usr/bin/env python3
"""Measure the retrieval models on labelled public data, and write the table of docs/retrieval-models.md.

    retrieval_models.py [--data DIR] [--weights FOLDER]

Every figure uses default weights that never saw the set. They are fitted first, and kept in FOLDER if it is given.
"""

import argparse
import os
import re
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from namesake_weights import CORPUS, DATA, SETS, fit_weights, labelled, lessons_of, load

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
from graphres.namesakes.matcher import count_background
from graphres.namesakes.merging import Classifiers
from graphres.namesakes.reader import Described, Reader
from graphres.namesakes.retrieval.background import Background
from graphres.namesakes.retrieval.cosines import overlap
from graphres.namesakes.weights import default_weights, write_weights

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


def combined(described: Described, judge: Classifiers, views: tuple[str, ...], how: str) -> Ints:
    """What `--method weighted-experts` or `expert-clusters` gives with these models."""
    blocks, (left, right) = described.blocks, stein.strongest(described, judge, views)
    cosines = overlap(described.vectors, left, right).cosine

    def clustered(chosen: tuple[str, ...]) -> Ints:
        x = cosines[:, [described.vectors.views.index(view) for view in chosen]]
        return densest_clustering(blocks, left, right, stein.probability(judge, chosen, x, left, right), 0.5)

    if how != "ensemble":
        return clustered(views)
    alone, names = np.column_stack([clustered((view,)) for view in views]), tuple(experts.ALONE + v for v in views)
    evidence = CandidateGraph(names, alone, alone, blocks, blocks, left, right, (), (), cosines[:, :0])
    return experts.decide(evidence, "expert-clusters", Constraints()).entities


def table_one(folder: Path, corpus: Path) -> list[list[str]]:
    """For each row, pairwise F-alpha and B-cubed F, with classifiers fitted on the other folds of names."""
    whole = labelled(*load(folder))
    batches, references = whole.batches, whole.batches.references
    background = Background.of(count_background(batches, "pages"), default_weights()["backgrounds"]["pages"])
    batches.size = len(references)
    (lesson,), (order,) = (
        lessons_of(whole, Reader("pages", background, load_topics(str(corpus)))),
        batches.cut(np.arange(len(references))),
    )
    sets = [tuple(NUMBERED.get(model, model) for model in models.split()) for models, _, _ in ROWS]
    judge, cells = Classifiers(stein.train([lesson], list(dict.fromkeys(sets))), lesson.folds), []
    for views, (_, how, _) in zip(sets, ROWS, strict=True):
        found = scores(
            folder, references.keys[order], references.blocks[order], combined(lesson.described, judge, views, how)
        )
        cells.append([figure(found.pairwise.f_alpha), figure(found.bcubed.f)])
    return cells


def write_table(rows: list[list[str]]) -> None:
    """Replace the rows under the header of the page's table."""
    lines = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    page = re.sub(r"(\|---.*\n)(?:\|.*\n)*", lambda found: found[1] + lines, PAGE.read_text("utf-8"))
    PAGE.write_text(page, "utf-8")


def measure(data: Path, kept: Path) -> None:
    models = []
    for pages, papers in zip(*SETS.values(), strict=True):
        weights = kept / f"without-{pages}-{papers}.json.gz"
        if not weights.exists():
            write_weights(fit_weights(data, [pages, papers]), weights)
        os.environ["GRAPHRES_WEIGHTS"] = str(weights)
        models.append(table_one(data / pages, data / CORPUS))
    write_table([[row[0].replace(" ", " + "), *row[1:], *a, *b] for row, a, b in zip(ROWS, *models, strict=True)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--weights", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (args.weights or Path(scratch)).mkdir(parents=True, exist_ok=True)
        measure(args.data, args.weights or Path(scratch))
