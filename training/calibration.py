"""The weights of `confidence`, and how well they hold on sets that they did not see. meta_classifier.py runs this.

A reference is right if more than half of its entity is its true entity or, alone, if it truly has no match.
"""

from dataclasses import dataclass

import numpy as np
from dumps import Dump

from graphres.core.arrays import Bools, Floats, Ints, Plain
from graphres.core.references import Labels
from graphres.ensemble import confidence, methods
from graphres.ensemble.graph import ScoredGraph
from graphres.ensemble.groups import Groups
from graphres.ensemble.overlaps import overlaps
from graphres.learning.classifiers import fit_correction

#: The references that a dump gives at most, and their weight in all against a prior of precision 1.
MOST, WEIGHT = 3000, 1000
BANDS = {".99 or more": (0.99, 1.01), "about .9": (0.85, 0.95), "about .6": (0.5, 0.7)}
#: A set counts in a band's mean if it has this many references there.
FEWEST = 20


@dataclass(frozen=True)
class Judged:
    """The tested references of one run."""

    family: str
    source: str
    signs: Floats
    alone: Bools
    right: Bools


def verdicts(dump: Dump, entities: Ints) -> tuple[Ints, Bools]:
    """The tested references on which the truth speaks, and whether each is right."""
    both, ours, theirs = overlaps(entities, dump.truth)
    known = dump.tested
    if dump.metric == "across":  # the truth is silent on an entity within one source
        known = known & ((ours == 1) | (overlaps(entities, dump.sources)[0] < ours))
    return np.flatnonzero(known), np.where(ours == 1, theirs == 1, 2 * both > ours)[known]


def judged(dump: Dump, graph: ScoredGraph, clusters: Ints, source: str) -> Judged:
    entities = graph.entities(clusters)
    rows, right = verdicts(dump, entities)
    some = slice(None, None, len(rows) // MOST + 1)
    signs, alone = confidence.signs(graph, clusters)[graph.of], np.bincount(entities)[entities] == 1
    return Judged(dump.family, source, signs[rows[some]], alone[rows[some]], right[some])


def combined(dumps: list[Dump]) -> list[Judged]:
    """Other tools' clusters, combined without labels and with them."""
    found = []
    for dump in dumps:
        groups = Groups(dump.graph)
        for labels, constraints in ((Labels.none(len(dump.truth)), dump.rules), (dump.labels, dump.constraints)):
            model = methods.train(groups, labels, rules=dump.rules)
            found.append(judged(dump, *methods.clustered(groups, model, constraints, 0.5), methods.source(model)))
    return found


def fit(runs: list[Judged]) -> Plain:
    """For each source of probabilities, the weights for a member of an entity and for a lone reference."""
    weights = {}
    for source in sorted({run.source for run in runs}):
        own = [run for run in runs if run.source == source]
        families = [run.family for run in own]
        signs, alone, right = (np.concatenate([getattr(run, n) for run in own]) for n in ("signs", "alone", "right"))
        weight = np.concatenate([np.full(len(r.right), WEIGHT / len(r.right) / families.count(r.family)) for r in own])
        fits = (fit_correction(signs[at], right[at], weight[at], np.zeros(at.sum()), 1.0) for at in (~alone, alone))
        weights[source] = [fitted["weights"].round(4).tolist() for fitted in fits]
    return weights


def left_out(runs: list[Judged]) -> list[tuple[str, Floats, Bools]]:
    """For each run, its source, its confidences by weights without its family, and its verdicts."""
    weights = {family: fit([run for run in runs if run.family != family]) for family in {run.family for run in runs}}
    return [(r.source, confidence.from_signs(r.signs, r.alone, weights[r.family][r.source]), r.right) for r in runs]


def bands(runs: list[tuple[str, Floats, Bools]]) -> list[tuple[str, str, float, float | None]]:
    """For each kind of run and each band, the means over runs of the share of references in it, and of those right."""
    rows = []
    for kind in sorted({kind for kind, _, _ in runs}):
        for band, (low, high) in BANDS.items():
            inside = [((low <= given) & (given < high), right) for name, given, right in runs if name == kind]
            shares = [right[within].mean() for within, right in inside if within.sum() >= FEWEST]
            share = float(np.mean([within.mean() for within, _ in inside]))
            rows.append((kind, band, share, float(np.mean(shares)) if shares else None))
    return rows
