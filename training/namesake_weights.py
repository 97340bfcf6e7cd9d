#!/usr/bin/env python3
"""Fit the default weights for pages and papers on labelled public data.

    namesake_weights.py [--data DIR] [--without SET ...] [--output FILE]

With --without, the weights see nothing of those sets; point GRAPHRES_WEIGHTS at the file to measure on them.
Each set is also shown in other shapes, so that the weights fit names rarer and commoner than its own.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from graphres.core.arrays import Ints, Plain
from graphres.core.references import Labels, References
from graphres.core.settings import Settings
from graphres.inputs.labels import read_labels
from graphres.inputs.names import Name, parse_name
from graphres.inputs.references import read_references
from graphres.namesakes import classifier, fitting, stein, training
from graphres.namesakes.choice import choose
from graphres.namesakes.corpus import load_topics
from graphres.namesakes.matcher import column_kinds, count_background
from graphres.namesakes.reader import Batches, Reader
from graphres.namesakes.retrieval.background import Background, combined
from graphres.namesakes.weights import SHIPPED, write_weights

SETS = {"pages": ("weps1", "weps2-tokens"), "papers": ("arnetminer", "han-dblp")}
CORPUS = "wikipedia-schools/articles.jsonl.gz"
DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SETTINGS = Settings(block="name")
#: The terms of each bag in the shipped background, and those that it is taken to know of a strange dataset.
MOST_TERMS, FEW_TERMS = 10_000, 700
MOST_ROWS = 100_000


class Labelled(NamedTuple):
    batches: Batches
    labels: Labels


def load(folder: Path) -> tuple[References, Labels]:
    references = read_references([next(folder.glob("references.*"))], SETTINGS)
    return references, read_labels(folder / "truth.csv", references)


def labelled(references: References, labels: Labels) -> Labelled:
    kind = "papers" if references.documents is None else "pages"
    return Labelled(Batches(references, kind, column_kinds(references, SETTINGS)), labels)


def without_some_columns(references: References, blocks: Ints, random: np.random.Generator) -> References:
    """Blank each optional column in three blocks of ten."""
    optional = [column for column in references.evidence if column not in ("authors", "title")]
    kept = {column: pl.Series(random.random(blocks.max() + 1)[blocks] > 0.3) for column in optional}
    return replace(references, fields=references.fields.with_columns(pl.when(kept[c]).then(c) for c in optional))


def split(whole: Labelled, random: np.random.Generator) -> Labelled:
    """Each entity cut in pieces and each block in parts: few references, of few people or of many."""
    blocks, entities = whole.batches.blocks, whole.labels.entities
    sizes, members = np.bincount(blocks), np.bincount(entities)
    parts = np.ceil((sizes / 4).clip(1) ** random.random(len(sizes))).astype(int)
    pieces = np.ceil(members ** random.random(len(members)))
    piece = (random.random(len(blocks)) ** 2 * pieces[entities]).astype(int)
    part = (random.integers(0, 1000, len(members))[entities] + piece) % parts[blocks]
    blocks = np.unique(blocks * 1000 + part, return_inverse=True)[1]
    found = labelled(without_some_columns(whole.batches.references, blocks, random), whole.labels)
    found.batches.blocks = blocks
    return found


def pooled(whole: Labelled, random: np.random.Generator) -> Labelled:
    """Several authors' names as if they had one surname and initial, with their given names shown or not."""
    references, blocks = whole.batches.references, whole.batches.blocks
    order = random.permutation(blocks.max() + 1)
    sizes = np.bincount(blocks)[order]
    pools = (np.cumsum(sizes) // 700)[np.argsort(order)][blocks]
    shown, shortened = random.choice([0, 0.2, 0.8], pools.max() + 1), random.choice([0, 0, 0.3, 1], pools.max() + 1)
    heads: dict[int, Name] = {}
    names, lists = [], []
    for pool, block, authors in zip(pools, whole.batches.names, references.fields["authors"].to_list(), strict=True):
        target = parse_name(block)
        head = heads.setdefault(pool, target)
        initial, full, short = head.given[0][0], random.random() < shown[pool], random.random() < shortened[pool]
        names.append(f"{initial} {head.surname}")
        lists.append([])
        for given, surname in map(parse_name, authors):
            if given and target.stands_for(Name(given, surname)):
                spelled = [initial + given[0] * (len(given[0]) > 1), *given[1:]] if full else [initial]
                lists[-1].append(" ".join([*spelled, head.surname]))
            else:
                lists[-1].append(" ".join([*(part[0] if short else part for part in given), surname]))
    renamed = replace(
        references, fields=references.fields.with_columns(authors=pl.Series(lists)), blocks=pl.Series(names)
    )
    return labelled(without_some_columns(renamed, pools, random), whole.labels)


def lessons_of(shape: Labelled, reader: Reader) -> list[training.TrainingBatch]:
    batches, labels = shape
    return fitting.lessons_of(batches, reader, labels, fitting.assign_folds(batches, labels, len(batches.blocks)))


def other_lessons(whole: Labelled, reader: Reader) -> list[training.TrainingBatch]:
    """The set in other shapes, and as a dataset of one name sees it: with a background that knows few of its terms."""
    random = np.random.default_rng(0)
    alone = replace(reader, background=Background((combined(reader.background.tables[1:], FEW_TERMS),)))
    shapes = [(split(whole, random), reader), (split(whole, random), alone), (whole, alone)]
    if reader.kind == "papers":
        shapes += [(pooled(whole, random), reader), (pooled(whole, random), alone)]
    return [lesson for shape, shown in shapes for lesson in lessons_of(shape, shown)]


def classifiers(sets: list[Labelled], readers: list[Reader]) -> Plain:
    """One classifier for each stage, and the paper's for its usual retrieval models and for each alone."""
    plain = [lesson for whole, reader in zip(sets, readers, strict=True) for lesson in lessons_of(whole, reader)]
    others = [lesson for whole, reader in zip(sets, readers, strict=True) for lesson in other_lessons(whole, reader)]
    _, examples = training.teach(plain + others, MOST_ROWS)
    fitted = {stage: classifier.fit(rows) for stage, rows in examples.items()}
    views = tuple(readers[0].views)
    chosen = [choose(SETTINGS, readers[0].kind, views).experts, *((view,) for view in views)]
    for stage, folds in stein.train(plain, chosen).items():
        fitted[stage] = folds[0] | {key: np.mean([fold[key] for fold in folds], axis=0) for key in ("bias", "weights")}
    return fitted


def fit_weights(data: Path, without: list[str]) -> Plain:
    weights: Plain = {"backgrounds": {}, "classifiers": {}}
    for kind, names in SETS.items():
        sets = [labelled(*load(data / name)) for name in names if name not in without]
        if not sets:
            continue
        tables = tuple(count_background(each.batches, kind) for each in sets)
        weights["backgrounds"][kind] = combined(tables, MOST_TERMS)
        readers = [Reader(kind, Background.of(table, weights["backgrounds"][kind])) for table in tables]
        weights["classifiers"][kind] = classifiers(sets, readers)
        if kind == "pages":
            corpus = load_topics(str(data / CORPUS))
            weights["classifiers"]["pages with topics"] = classifiers(
                sets, [replace(r, corpus=corpus) for r in readers]
            )
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--without", nargs="*", default=[], choices=[name for names in SETS.values() for name in names])
    parser.add_argument("--output", type=Path, default=SHIPPED)
    args = parser.parse_args()
    write_weights(fit_weights(args.data, args.without), args.output)
