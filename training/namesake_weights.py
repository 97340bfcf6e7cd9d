#!/usr/bin/env python3
"""Fit the default weights for pages and papers on labelled public data.

    python training/namesake_weights.py DATA [--without SET ...] [--only PROFILE ...] [--output FOLDER]

DATA has a folder for each set, with references.* and truth.csv. With --without, the weights see nothing of those sets,
nor of a name that one of them has; point GRAPHRES_WEIGHTS at the output folder to measure on them.
Each set is also shown in other shapes, so that the weights fit names rarer and commoner than its own.
"""

import argparse
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import pseudo_names
from selectolax.lexbor import LexborHTMLParser

from graphres.core.arrays import Ints
from graphres.core.references import Labels, References
from graphres.core.settings import Settings
from graphres.inputs.labels import read_labels
from graphres.inputs.names import Name, parse_name
from graphres.inputs.references import read_references
from graphres.learning.folds import deal
from graphres.namesakes import classifier, fitting, stein, training
from graphres.namesakes.choice import EXPERTS
from graphres.namesakes.corpus import load_topics
from graphres.namesakes.learned import SHIPPED, Classifiers, write_weights
from graphres.namesakes.matcher import column_kinds, count_background
from graphres.namesakes.reader import Batches, Reader
from graphres.namesakes.retrieval.background import Background
from graphres.namesakes.retrieval.common_terms import general_census
from graphres.namesakes.training import TrainingBatch

CORPUS, PSEUDO_NAMES = "wikipedia-schools/articles.jsonl.gz", "pseudo-names"
SETS = {"pages": ("weps1", "weps2-tokens", PSEUDO_NAMES), "papers": ("arnetminer", "han-dblp", "dblp-namedis")}
PROFILES = ("pages", "pages with topics", "papers")
SETTINGS = Settings(block="name")
MOST_ROWS = 100_000
#: The features that grow with what a pair shares.
SHARING = re.compile(r"cosine|(smaller|larger) covered|members'|(similarity|links): (?!rank|mean rival)")


class Labelled(NamedTuple):
    batches: Batches
    labels: Labels

    @property
    def kind(self) -> str:
        return "papers" if self.batches.references.documents is None else "pages"


@cache
def load(data: Path, name: str) -> Labelled:
    if name == PSEUDO_NAMES:
        table = pseudo_names.pages(data / CORPUS)
        source, truth = table.drop("entity"), table.select("id", "entity")
    else:
        source, truth = next((data / name).glob("references.*")), data / name / "truth.csv"
    references = read_references([source], SETTINGS)
    return labelled(references, read_labels(truth, references))


def labelled(references: References, labels: Labels) -> Labelled:
    kind = "papers" if references.documents is None else "pages"
    return Labelled(Batches(references, kind, column_kinds(references, SETTINGS)), labels)


def without_names(whole: Labelled, names: Collection[str]) -> Labelled:
    """Two sets can have one name, and then the same papers."""
    kept = np.flatnonzero(~whole.batches.names.is_in(names).to_numpy())
    return labelled(whole.batches.references.take(kept), whole.labels.take(kept))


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


def as_bare_words(whole: Labelled) -> Labelled:
    """Pages as a search index may keep them: one run of lower-case words, without markup, numbers or the name."""
    references, texts = whole.batches.references, []
    assert references.documents is not None
    for name, page in zip(whole.batches.names, references.documents["html"], strict=True):
        tree = LexborHTMLParser(page or "")
        tree.strip_tags(["script", "style"])
        words = re.findall(r"[^\W\d_]{3,}", tree.text(separator=" ").lower())
        own = name.lower().split()
        texts.append(" ".join(word for word in words if word not in own))
    documents = references.documents.with_columns(html=pl.lit(None, pl.String), text=pl.Series(texts))
    return labelled(replace(references, documents=documents), whole.labels)


def reader_for(whole: Labelled) -> Reader:
    return Reader(whole.kind, Background(count_background(whole.batches, whole.kind), general_census(whole.kind)))


def batches_of(shape: Labelled, reader: Reader) -> list[TrainingBatch]:
    return fitting.training_batches(shape.batches, reader, shape.labels, deal(shape.batches.blocks, training.FOLDS))


def other_shapes(whole: Labelled, reader: Reader) -> list[TrainingBatch]:
    """The set in other shapes, and as a dataset of one name sees it: with no census of its own."""
    random = np.random.default_rng(0)
    alone = replace(reader, background=Background(general=reader.background.general))
    shapes = [(split(whole, random), reader), (split(whole, random), alone), (whole, alone)]
    if reader.kind == "papers":
        shapes += [(pooled(whole, random), reader), (pooled(whole, random), alone)]
    elif whole.batches.references.documents["html"].count():
        bare = as_bare_words(whole)
        shapes.append((bare, replace(reader, background=reader_for(bare).background)))
    return [batch for shape, shown in shapes for batch in batches_of(shape, shown)]


def fit_profile(data: Path, profile: str, without: Collection[str] = ()) -> Classifiers:
    """One classifier for each stage, and the paper's for its usual retrieval models and for each alone."""
    kind = profile.split()[0]
    corpus = load_topics(str(data / CORPUS)) if profile != kind else None
    unseen = {name for left_out in without if left_out in SETS[kind] for name in load(data, left_out).batches.names}
    as_given, others = [], []
    for name in SETS[kind]:
        if name not in without:
            whole = without_names(load(data, name), unseen)
            reader = replace(reader_for(whole), corpus=corpus)
            as_given += batches_of(whole, reader)
            others += other_shapes(whole, reader)
    _, examples = training.collect(as_given + others, MOST_ROWS)
    views = as_given[0].described.vectors.views
    sets = [tuple(view for view in EXPERTS[kind] if view in views), *((view,) for view in views)]
    fitted = {stage: classifier.fit(rows, **tree_options(kind, rows.names)) for stage, rows in examples.items()}
    return fitted | stein.fit_sets(stein.examples(as_given), sets)


def tree_options(kind: str, features: Sequence[str]) -> dict[str, object]:
    """Papers have names enough for larger trees, if these may not learn that sharing more makes a match less likely."""
    if kind == "pages":
        return {}
    rising = [int(bool(SHARING.match(name))) for name in features]
    return {"max_iter": 160, "max_leaf_nodes": 20, "monotonic_cst": rising}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--without", nargs="*", default=[], choices=[name for names in SETS.values() for name in names])
    parser.add_argument("--only", nargs="*", default=PROFILES, choices=PROFILES)
    parser.add_argument("--output", type=Path, default=SHIPPED.parent)
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)
    write_weights(
        {profile: fit_profile(args.data, profile, args.without) for profile in args.only}, args.output / SHIPPED.name
    )


if __name__ == "__main__":
    main()
