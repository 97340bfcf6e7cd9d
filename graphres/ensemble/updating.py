"""Labels update the meta-classifier, as far as held-out labels show that its entities get better."""

from dataclasses import replace

import numpy as np

from graphres.core.arrays import Floats, Ints
from graphres.core.constraints import Constraints
from graphres.core.odds import sigmoid
from graphres.core.references import Labels
from graphres.ensemble import primary
from graphres.ensemble.edges import SIDES, Edges
from graphres.ensemble.groups import alike
from graphres.ensemble.meta_classifier import MetaClassifier, Weights, by_owner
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
LEAD = 2.5
#: Decisive differences forbid no merge once this many labelled matches, and this share of the pairs, have one.
OVERRULED, OVERRULED_SHARE = 10, 0.2


def update(meta: MetaClassifier, edges: Edges, labels: Labels, rules: Constraints, origins: Ints) -> MetaClassifier:
    """`origins` is what `compared_apart` gives."""
    odds = meta.log_odds(edges)
    spoken_of = origins[edges.left] != origins[edges.right]
    known = labelled_pairs(labels, edges.left, edges.right, sigmoid(odds), multiplicity=1.0 * spoken_of)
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
    updated = replace(meta, learned=learned, size_caution=(0.0, 0.0), vetoes=not overruled)
    before, after = (
        _errors(primary.decide(model, edges, scores, rules, 0.5)[1], labels, known, unit, origins)
        for model, scores in ((meta, odds), (updated, held_out))
    )
    saved_references, saved_pairs = before - after
    return updated if standard_errors(saved_references) > LEAD and saved_pairs.sum() > 0 else meta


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


def _errors(entities: Ints, labels: Labels, known: LabelledPairs, unit: Ints, origins: Ints) -> Floats:
    """(2, units): each unit's wrong pairs, first over the root of their entity's size and then as they are.

    The first is between counting pairs and counting references, so that no single large entity decides.
    """
    labelled = labels.entities >= 0

    def mates(*columns: Ints) -> Ints:
        """For each labelled reference, those of another origin that equal it in these columns."""
        every, own = (alike(*columns, *more)[0] for more in ([], [origins]))
        return (np.bincount(every)[every] - np.bincount(own)[own])[labelled]

    shared, due = mates(entities, labels.entities), mates(labels.entities)
    false = 1.0 * mates(entities) - shared
    if known.coverage <= WHOLE:
        false = (mates(entities, labelled) - shared) * known.non_match_weight
    wrong, wrong_pairs = due - shared + false, (entities[labels.left] == entities[labels.right]) != labels.same
    units = np.r_[unit[labelled], unit[labels.left]]
    return np.array(
        [np.bincount(units, np.r_[each, wrong_pairs]) for each in (wrong / np.sqrt(1 + due + false), wrong)]
    )
