"""From a dataset's labels to fitted classifiers: which references teach, and in which folds."""

from collections.abc import Sequence

import numpy as np

from graphres.core.arrays import Ints, Plain, first_of, text_hashes
from graphres.core.progress import stage
from graphres.core.references import Labels
from graphres.core.workers import spread
from graphres.namesakes import stein, training
from graphres.namesakes.reader import Batches, Reader
from graphres.namesakes.training import FOLDS, TrainingBatch

#: With fewer labelled references than this, the default weights serve alone.
LEAST_LABELS = 50
#: The share that the default weights get unearned falls to nothing at this many labelled references.
ENOUGH_LABELS = 1500
#: Blocks teach, the best labelled first, until they hold this many references.
MOST_REFERENCES = {"pages": 10_000, "papers": 40_000}


def assign_folds(batches: Batches, labels: Labels, most: int) -> Ints:
    """The fold of each reference that teaches, else -1: by block or, where one block has most labels, by entity."""
    blocks, known = batches.blocks, labels.entities >= 0
    known[np.r_[labels.left, labels.right]] = True
    sizes, counts = np.bincount(blocks), np.bincount(blocks, known)
    order = np.argsort(-counts / sizes.clip(1), kind="stable")
    order = order[(counts[order] > 0) & (np.cumsum(sizes[order]) - sizes[order] < most)]
    teaching = np.isin(blocks, order)
    if (known & teaching).sum() < LEAST_LABELS:
        return np.full(len(blocks), -1)
    if 2 * counts[order].max() <= counts[order].sum() and len(order) >= FOLDS:
        groups = np.where(teaching, blocks, -1)
    else:
        alone = len(blocks) + np.arange(len(blocks))
        groups = np.where(known & teaching, first_of(np.where(labels.entities >= 0, labels.entities, alone)), -1)
    return _dealt(groups)


def _dealt(groups: Ints) -> Ints:
    """Deal the groups out to the folds, the largest first."""
    place = np.argsort(np.argsort(-np.bincount(groups[groups >= 0]), kind="stable"))
    return np.where(groups >= 0, place[groups] % FOLDS, -1)


def lessons_of(batches: Batches, reader: Reader, labels: Labels, folds: Ints) -> list[TrainingBatch]:
    cuts = list(batches.cut(np.flatnonzero(np.isin(batches.blocks, batches.blocks[folds >= 0]))))
    described = spread(reader.describe, map(batches.batch, cuts))
    return [TrainingBatch(batch, labels.take(cut), folds[cut]) for batch, cut in zip(described, cuts, strict=True)]


def school(
    batches: Batches, reader: Reader, labels: Labels, prior: Plain, sets: Sequence[tuple[str, ...]], fused: bool
) -> tuple[Plain, Plain]:
    """What was learned, and the folds of the references that taught it, by the hashes of their keys."""
    folds = assign_folds(batches, labels, MOST_REFERENCES[reader.kind])
    if folds.max(initial=-1) < 0:
        return {"models": {}, "trust": 1.0}, {}
    trust = max(0.0, 1 - ((labels.entities >= 0).sum() + len(labels.same) / 2) / ENOUGH_LABELS)
    with stage("learning namesakes"):
        lessons = lessons_of(batches, reader, labels, folds)
        models, earned = training.train(lessons, prior) if fused else ({}, 0.0)
        models |= stein.train(lessons, sets)
    hashes = text_hashes(batches.references.keys)[folds >= 0]
    order = np.argsort(hashes)
    return {"models": models, "trust": max(trust, earned)}, {
        "keys": hashes[order],
        "folds": folds[folds >= 0][order].astype(np.int8),
    }


def folds_of(batches: Batches, taught: Plain) -> Ints:
    if not taught:
        return np.full(len(batches.blocks), -1)
    hashes = text_hashes(batches.references.keys)
    at = np.searchsorted(taught["keys"], hashes).clip(max=len(taught["keys"]) - 1)
    return np.where(taught["keys"][at] == hashes, taught["folds"][at], -1)
