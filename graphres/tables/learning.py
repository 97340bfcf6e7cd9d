"""What labels add: a correction to the log odds of pairs, and one to those of merges between clusters.

The shipped networks' log odds are the starting point. A ridge regression corrects them, which a few dozen labels can do
safely. Boosted trees join in when there are enough labels, and can overturn them. Each counts as far as held-out
entities show that it helps.
"""

from dataclasses import asdict, dataclass, field
from functools import partial

import numpy as np
import polars as pl

from graphres.core import progress
from graphres.core.arrays import Bools, Floats, Ints, Plain
from graphres.core.errors import InputError
from graphres.core.odds import sigmoid
from graphres.core.protocol import Task
from graphres.core.references import Labels
from graphres.core.workers import threaded
from graphres.ensemble.primary import coverage
from graphres.learning import classifiers
from graphres.learning.folds import deal, label_units, of_pairs
from graphres.learning.partial_labels import compared_apart, find_codes, labelled_pairs
from graphres.learning.significance import standard_errors, sureness
from graphres.tables.clusters import by_probability, pass_on_differences, set_apart_vague
from graphres.tables.context import ODDS_UNIT, Context
from graphres.tables.features import CONTRAST, EQUAL, MISSING, Comparisons, as_matrix
from graphres.tables.merging import COMPARING, ClusterPairs, merged
from graphres.tables.networks import Networks, mean_log_odds
from graphres.tables.overlap import FAR
from graphres.tables.scoring import Scoring

FOLDS = 3
#: The learners see about this many labelled pairs at most.
MOST_EXAMPLES = 6000
#: Trees need this many matches and as many other pairs.
ENOUGH_FOR_TREES = 40
TREES = {"max_iter": 50, "learning_rate": 0.15, "max_leaf_nodes": 12, "max_features": 0.25, "max_bins": 31}
#: The precision of the prior that holds each coefficient at zero: for pairs, for the blend, and for merges.
RIDGE, BLEND_RIDGE, MERGE_RIDGE = 8.0, 8.0, 15.0
#: The share of each learner in the blend before held-out pairs move it.
FIRST_SHARE = 0.4
#: A correction counts half if held-out entities gain by this many standard errors, and by one more if they are so few.
DOUBT, FEW = 1.2, 30
#: Beyond this many pairs, an entity's pairs count for less: they are far from independent.
CROWD = 30
#: So many words of the names become features, each as one that two rows share or as one that is left. A word must
#: occur in the pairs of so many labelled entities, and is known by one of so many slots.
MOST_WORDS, FEWEST_ENTITIES, WORD_SLOTS = 150, 4, 1 << 20
_FIELD_FEATURES = ["likeness", "shared", "spelling", "more_unexplained", "less_left", "distance"]


@dataclass
class Correction:
    """Empty without labels."""

    #: The ridge regression and perhaps the trees, and how far the log odds move towards each.
    learners: list[Plain] = field(default_factory=list)
    blend: list[float] = field(default_factory=list)
    #: The words that are features, sorted, as `Comparisons.name_words` gives them.
    words: list[int] = field(default_factory=list)
    #: A linear model for each round of merges.
    merges: list[Plain] = field(default_factory=list)


def clustered(task: Task, scoring: Scoring, networks: Networks) -> tuple[Plain, Ints]:
    """The pair model's clusters, corrected by the model's labels or else by the task's, and that correction."""
    table = scoring.table
    labels = Labels.none(len(table)) if task.learned else task.labels.take(table.references)
    correction = _restored(task.learned) if task.learned else Correction()
    if labels:
        with progress.stage("Learning from the labels"):
            _fit_pairs(scoring, labels, correction)
    elif correction.learners:
        context = scoring.context()
        features = partial(_features, scoring, context, correction.words)
        scoring.rescore(lambda pairs: _blended(_log_odds(correction.learners, features(pairs)), correction.blend))
    pass_on_differences(len(table), scoring.candidates, scoring.odds)
    set_apart_vague(scoring.graph, scoring.candidates, scoring.odds)
    clusters = by_probability(len(table), scoring.graph.left, scoring.graph.right, sigmoid(scoring.odds), scoring.rules)
    clusters = merged(scoring, clusters, _Merges(networks, labels, correction))
    return asdict(correction), clusters


def _restored(learned: Plain) -> Correction:
    try:
        return Correction(**learned["correction"])
    except (KeyError, TypeError):
        raise InputError("The model's correction from labels is damaged. Train it again.") from None


def _compared(scoring: Scoring, pairs: Ints) -> Comparisons:
    ends = scoring.graph.left[pairs], scoring.graph.right[pairs]
    return scoring.scorer.comparer.compare(scoring.table.records, *ends, WORD_SLOTS)


def _common_words(name_words: Ints, units: Ints) -> list[int]:
    """The words in the pairs of most labelled entities. What one entity's words teach holds for no other."""
    pair, side, place = np.nonzero(name_words)
    words = pl.DataFrame({"word": name_words[pair, side, place], "unit": units[pair]}).unique().group_by("word").len()
    return sorted(words.filter(pl.col("len") >= FEWEST_ENTITIES).top_k(MOST_WORDS, by=["len", "word"])["word"])


def _features(scoring: Scoring, context: Context, words: list[int], pairs: Ints) -> Floats:
    """The log odds so far, the pair's context, the rows as wholes, each field by itself, and the name's words."""
    compared = _compared(scoring, pairs)
    pair, side, place = np.nonzero(compared.name_words)
    word, listed = find_codes(np.array(words, np.int32), compared.name_words[pair, side, place])
    held = np.zeros((len(pairs), len(words)), bool)
    held[pair[listed], word[listed]] = True
    columns = [
        context.odds[pairs, None] / ODDS_UNIT,
        context.inputs(pairs, np.ones(1, np.float32)),
        as_matrix(compared.rows),
        *(compared.levels == level for level in (MISSING, CONTRAST, EQUAL)),
        *(compared.fields[name] for name in _FIELD_FEATURES),
        as_matrix(compared.fields)[:, 0],
        held,
    ]
    return np.hstack(columns, dtype=np.float32)


def _log_odds(learners: list[Plain], x: Floats) -> Floats:
    """Columns: as they were, as the regression corrects them, and by the trees."""
    own = ODDS_UNIT * x[:, 0]
    found = [classifiers.log_odds(learner, x) for learner in learners]
    return np.column_stack([own, own + found[0], *found[1:]])


def _blended(odds: Floats, blend: Floats | list[float]) -> Floats:
    return (odds[:, 0] + (odds[:, 1:] - odds[:, :1]) @ np.asarray(blend)).astype(np.float32)


def _fit_pairs(scoring: Scoring, labels: Labels, correction: Correction) -> None:
    """Fit the correction and apply it. A pair with a labelled end gets it from learners that never saw that entity."""
    left, right, context = scoring.graph.left, scoring.graph.right, scoring.context()
    origins = compared_apart(labels, scoring.table.sources)
    examples = labelled_pairs(labels, left, right, context.probability, None, 1.0 * (origins[left] != origins[right]))
    if not len(examples):
        return
    units = label_units(labels)
    unit, fold = (of_pairs(values, left, right) for values in (units, deal(units, FOLDS)))
    crowd = np.bincount(unit[examples.at])[unit[examples.at]]
    weight = examples.weight / np.sqrt(np.maximum(crowd / CROWD, 1))
    # Surprising pairs are kept before those that the networks already have right.
    surprise = np.abs(examples.same - context.probability[examples.at]) + 0.05
    share = (
        np.minimum(surprise * MOST_EXAMPLES / surprise.sum(), 1) if len(examples) > MOST_EXAMPLES else 1 + 0 * surprise
    )
    taken = np.random.default_rng(0).random(len(examples)) < share
    at, same, weight = examples.at[taken], examples.same[taken], (weight / share)[taken]
    weight *= min(1.0, 1 / np.median(weight))
    words = _common_words(_compared(scoring, at).name_words, unit[at])
    features = partial(_features, scoring, context, words)
    x = features(at)
    with_trees = min(same.sum(), (~same).sum()) >= ENOUGH_FOR_TREES

    def fit(rows: Bools) -> list[Plain]:
        ridge = classifiers.fit_correction(x[rows], same[rows], weight[rows], ODDS_UNIT * x[rows, 0], RIDGE)
        return [ridge, classifiers.fit_trees(x[rows], same[rows], weight[rows], **TREES)] if with_trees else [ridge]

    # The last is fitted on every fold, and serves the pairs whose fold is -1.
    learners = list(threaded(fit, [fold[at] != held for held in range(FOLDS + 1)]))

    def held_out(features: Floats, folds: Ints) -> Floats:
        odds = np.empty((len(features), 2 + with_trees))
        for held in np.unique(folds):
            odds[folds == held] = _log_odds(learners[held], features[folds == held])
        return odds

    odds = held_out(x, fold[at])
    moves, start = odds[:, 1:] - odds[:, :1], np.full(1 + with_trees, FIRST_SHARE)
    blend = (
        start + classifiers.fit_correction(moves, same, weight, _blended(odds, start), BLEND_RIDGE)["weights"]
    ).clip(0, 1.2)
    gains = (same - sigmoid(odds[:, 0])) ** 2 - (same - sigmoid(_blended(odds, blend))) ** 2
    blend *= _trust(np.bincount(unit[at], gains * weight), len(np.unique(unit[at])))
    if blend.any():
        correction.learners, correction.blend, correction.words = learners[-1], blend.tolist(), words
        scoring.rescore(lambda pairs: _blended(held_out(features(pairs), fold[pairs]), blend))


def _trust(gains: Floats, entities: int) -> float:
    return sureness(2 * (standard_errors(gains) - DOUBT - FEW / entities))


class _Merges:
    """The log odds of each round of merges. With labels, the examples of all rounds so far correct them."""

    def __init__(self, networks: Networks, labels: Labels, correction: Correction) -> None:
        self.networks, self.labels, self.correction, self.round = networks, labels, correction, 0
        self.examples: list[tuple[Floats, Bools, Floats, Floats]] = []

    def __call__(self, pairs: ClusterPairs, clusters: Ints) -> Floats:
        odds = np.minimum(mean_log_odds(self.networks.merge, pairs.inputs), pairs.ceiling)
        x = np.column_stack([np.ones(len(odds)), odds.clip(-FAR, FAR) / ODDS_UNIT, pairs.inputs[:, :COMPARING] - 0.5])
        # What labels show of stray rows does not hold for two whole clusters, so each has its own coefficients.
        x = np.hstack([x * pairs.stray[:, None], x * ~pairs.stray[:, None]])
        if self.labels:
            self._learn(pairs, clusters, x, odds)
        merges, self.round = self.correction.merges, self.round + 1
        return (odds + classifiers.log_odds(merges[min(self.round, len(merges)) - 1], x) if merges else odds).astype(
            np.float32
        )

    def _learn(self, pairs: ClusterPairs, clusters: Ints, x: Floats, odds: Floats) -> None:
        examples = labelled_pairs(self.labels, pairs.left, pairs.right, sigmoid(odds), clusters)
        labelled = np.bincount(clusters, self.labels.entities >= 0, len(clusters)) > 0
        half = labelled[pairs.left] != labelled[pairs.right]
        examples = examples.where(~half[examples.at])
        # Two clusters are one observation, however many pairs of labelled rows they have.
        total = np.bincount(examples.at, examples.weight, len(odds))[examples.at]
        weight = examples.weight / total * np.minimum(total, 8) ** 0.3
        self.examples.append((x[examples.at], examples.same, weight, odds[examples.at]))
        # Where entities are labelled whole, two labelled clusters are mostly one entity. The others are unlabelled.
        if coverage(clusters, self.labels.entities) > 0.5:
            self.examples.append((x[half], np.zeros(half.sum(), bool), np.full(half.sum(), 0.5), odds[half]))
        inputs, same, weight, offset = map(np.concatenate, zip(*self.examples, strict=True))
        self.correction.merges.append(classifiers.fit_correction(inputs, same, weight, offset, MERGE_RIDGE))
