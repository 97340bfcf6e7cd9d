"""The weights of `confidence`, and how well they hold on sets that they did not see. meta_classifier.py runs this.

A reference is right if more than half of its entity is its true entity or, alone, if it truly has no match.
"""

from dataclasses import dataclass

import numpy as np
from dumps import Dump

from graphres.core.arrays import Bools, Floats, Ints, Plain
from graphres.core.odds import sigmoid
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


def judged(dump: Dump, graph: ScoredGraph, clusters: Ints, source: str) -> Judged:
    both, ours, theirs = overlaps(graph.entities(clusters), dump.truth)
    right = np.where(ours == 1, theirs == 1, 2 * both > ours)
    known = dump.tested.copy()
    if dump.metric == "across":  # the truth is silent on an entity within one source
        entities = graph.entities(clusters)
        known &= (ours == 1) | (overlaps(entities, dump.sources)[0] < ours)
    rows = np.flatnonzero(known)
    rows = rows[:: len(rows) // MOST + 1]
    return Judged(dump.family, source, confidence.signs(graph, clusters)[graph.of[rows]], ours[rows] == 1, right[rows])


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


def report(runs: list[Judged]) -> str:
    """For each source and band, the mean over sets of the share that is right, by weights without the set's family."""
    weights = {family: fit([run for run in runs if run.family != family]) for family in {run.family for run in runs}}
    lines = []
    for source in sorted({run.source for run in runs}):
        own = [run for run in runs if run.source == source]
        given = [sigmoid((r.signs * np.array(weights[r.family][source])[r.alone * 1]).sum(axis=1)) for r in own]
        for band, (low, high) in BANDS.items():
            parts = [run.right[(low <= chance) & (chance < high)] for run, chance in zip(own, given, strict=True)]
            share = np.mean([len(part) / len(run.right) for part, run in zip(parts, own, strict=True)])
            right = [part.mean() for part in parts if len(part) >= FEWEST]
            mean = f"{np.mean(right):.3f}" if right else "-"
            lines.append(f"{source}: given {band}, {mean} right on {len(right)} runs; {share:.0%} of the references")
    return "\n".join(lines)
