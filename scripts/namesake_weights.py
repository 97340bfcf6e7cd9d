#!/usr/bin/env python3
"""Fit the default weights for pages and papers on labelled public data.

    namesake_weights.py [--data DIR] [--without SET ...] [--output FILE]

With --without, the weights see nothing of those sets; point GRAPHRES_WEIGHTS at the file to measure on them.
"""

import argparse
from pathlib import Path

import numpy as np

from graphres.arrays import Plain
from graphres.inputs.labels import read_labels
from graphres.inputs.references import read_references
from graphres.references import Labels, References
from graphres.settings import Settings
from graphres.similarity.documents.background import Background, combined
from graphres.systems.namesakes import schooling, stein, training
from graphres.systems.namesakes.choice import choose
from graphres.systems.namesakes.corpus import load_topics
from graphres.systems.namesakes.matcher import column_kinds, count_background
from graphres.systems.namesakes.reader import Batches, Reader
from graphres.systems.namesakes.weights import SHIPPED, write_weights

SETS = {"pages": ("weps1", "weps2-tokens"), "papers": ("arnetminer", "han-dblp")}
CORPUS = "wikipedia-schools/articles.jsonl.gz"
DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SETTINGS = Settings(block="name")
#: The terms of each bag that a set adds to the shipped background.
MOST_TERMS = 10_000


def load(folder: Path) -> tuple[References, Labels]:
    references = read_references([next(folder.glob("references.*"))], SETTINGS)
    return references, read_labels(folder / "truth.csv", references)


def classifiers(lessons: list[training.Lesson], reader: Reader) -> Plain:
    """One classifier for each stage. The folds only serve to give the merge classifier honest clusters."""
    _, examples = training.train(lessons, {}, 0.0)
    fitted = {stage: training.fit(rows) for stage, rows in examples.items()}
    views = tuple(reader.views)
    sets = [choose(SETTINGS, reader.kind, views).experts, *((view,) for view in views)]
    for stage, folds in stein.train(lessons, sets).items():
        fitted[stage] = {"kind": "linear"} | {
            key: np.mean([f[key] for f in folds], axis=0) for key in ("bias", "weights")
        }
    return fitted


def fit_weights(data: Path, without: list[str]) -> Plain:
    weights: Plain = {"backgrounds": {}, "classifiers": {}}
    for kind, names in SETS.items():
        loaded = [load(data / name) for name in names if name not in without]
        batches = [Batches(references, kind, column_kinds(references, SETTINGS)) for references, _ in loaded]
        tables = tuple(count_background(each, kind) for each in batches)
        weights["backgrounds"][kind] = combined(tables, MOST_TERMS)
        corpora = {kind: None} | ({"pages with topics": load_topics(str(data / CORPUS))} if kind == "pages" else {})
        for profile, corpus in corpora.items():
            reader, lessons = Reader(kind, Background(tables), corpus), []
            for each, (references, labels) in zip(batches, loaded, strict=True):
                folds = schooling.assign_folds(each, labels, len(references))
                lessons += schooling.lessons_of(each, reader, labels, folds)
            weights["classifiers"][profile] = classifiers(lessons, reader)
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--without", nargs="*", default=[], choices=[name for names in SETS.values() for name in names])
    parser.add_argument("--output", type=Path, default=SHIPPED)
    args = parser.parse_args()
    write_weights(fit_weights(args.data, args.without), args.output)
