"""Labels update the meta-classifier, as far as held-out labels show that its entities get better."""

from dataclasses import replace

import numpy as np

from graphres.core.arrays import Floats, Ints
from graphres.core.constraints import Constraints
from graphres.core.odds import sigmoid
from graphres.core.references import Labels
from graphres.ensemble import primary
from graphres.ensemble.edges import SIDES, Edges
from graphres.ensemble.meta_classifier import MetaClassifier, Weights, by_owner
from graphres.ensemble.overlaps import overlaps
from graphres.learning import classifiers
from graphres.learning.folds import deal, label_units, of_pairs
from graphres.learning.partial_labels import WHOLE, LabelledPairs, labelled_pairs
from graphres.learning.significance import standard_errors

FOLDS = 4
#: The examples of a side that a fit sees at most, and the fewest of each verdict that can teach.
MOST, FEWEST = 15_000, 5
#: The precision of the prior that holds each learned weight at zero.
RIDGE = 2.0
#: The lead on held-out labels, in standard errors, at which the update is kept.
LEAD = 1.5
#: Decisive differences forbid no merge once this many labelled matches, and this share of the pairs, have one.
OVERRULED, OVERRULED_SHARE = 10, 0.2


def update(meta: MetaClassifier, edges: Edges, labels: Labels, rules: Constraints) -> MetaClassifier:
    odds = meta.log_odds(edges)
    known = labelled_pairs(labels, edges.left, edges.right, sigmoid(odds))
    if min(known.same.sum(), (~known.same).sum()) < FEWEST:
        return meta
    unit = label_units(labels, edges.graph.blocks)
    fold, held_out = deal(unit, FOLDS), odds.copy()
    learned: Weights = {}
    for side in SIDES:
        at = edges.on(side, settled_too=True)
        examples = known.weighted(known.weight * edges.stakes[known.at]).where(np.isin(known.at, at))
        if len(examples) >= FEWEST:
            learned[side], held_out[at] = _fit(edges, side, at, odds, examples.thinned(MOST), fold)
    vetoed = known.same[edges.vetoed[known.at]]
    overruled = vetoed.sum() >= max(OVERRULED, OVERRULED_SHARE * len(vetoed))
    updated = replace(meta, learned=learned, vetoes=not overruled)
    before, after = (
        _errors(primary.decide(model, edges, scores, rules, 0.5)[1], labels, known, unit)
        for model, scores in ((meta, odds), (updated, held_out))
    )
    return updated if standard_errors(before - after) > LEAD else meta


def _fit(
    edges: Edges, side: str, at: Ints, odds: Floats, examples: LabelledPairs, fold: Ints
) -> tuple[dict[str, dict[str, float]], Floats]:
    """The weights of one side, and the log odds of its candidates `at`, each by a fit that did not see its label."""
    names, x = edges.matrix(side, at)
    rows, ends = np.searchsorted(at, examples.at), (fold[edges.left[examples.at]], fold[edges.right[examples.at]])

    def weights(without: int) -> Floats:
        seen = (ends[0] != without) & (ends[1] != without)
        rest = examples.where(seen)
        return classifiers.fit_correction(x[rows[seen]], rest.same, rest.weight, odds[rest.at], RIDGE)["weights"]

    whole, *parts = (weights(without) for without in (FOLDS, *range(FOLDS)))
    own_fold = of_pairs(fold, edges.left[at], edges.right[at])
    return by_owner(names, whole), odds[at] + (x * np.array([*parts, whole], np.float32)[own_fold]).sum(axis=1)


def _errors(entities: Ints, labels: Labels, known: LabelledPairs, unit: Ints) -> Floats:
    """For each unit of the labels, how wrong its references' entities are.

    A reference's errors count by the root of its entity's size: between counting pairs and counting references.
    """
    labelled = labels.entities >= 0
    shared, found, due = overlaps(entities, labels.entities + 1)
    others = np.bincount(entities, labelled)[entities] - shared
    strangers = found - shared if known.coverage > WHOLE else others * known.non_match_weight
    wrong = (due - shared + strangers) / np.sqrt(due + strangers)
    errors = np.bincount(unit[labelled], wrong[labelled], unit.max() + 1).astype(np.float64)
    np.add.at(errors, unit[labels.left], (entities[labels.left] == entities[labels.right]) != labels.same)
    return errors
