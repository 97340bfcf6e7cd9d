import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from graphres.core import plain
from graphres.core.errors import InputError
from graphres.core.references import Labels
from graphres.learning import classifiers, folds


@pytest.fixture
def sample():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(600, 4)).astype(np.float32)
    y = x[:, 0] + x[:, 1] * x[:, 2] > 0
    x[rng.random(x.shape) < 0.1] = np.nan
    return x, y


def test_saved_trees_predict_as_scikit_learn_does(sample):
    x, y = sample
    model = plain.loads(plain.dumps(classifiers.fit_trees(x, y)))
    theirs = HistGradientBoostingClassifier(**classifiers.TREES).fit(x, y).predict_proba(x)[:, 1]
    assert classifiers.probability(model, x) == pytest.approx(theirs)


def test_logistic_regression_finds_the_telling_feature(sample):
    assert classifiers.fit_logistic(*sample)["weights"].argmax() == 0


def test_one_class_gives_a_constant(sample):
    x, _ = sample
    assert classifiers.probability(classifiers.fit_trees(x[:8], np.ones(8)), x) == pytest.approx(0.9)


def test_trees_that_point_outside_themselves_are_refused(sample):
    model = classifiers.fit_trees(*sample)
    model["nodes"][0, 1] = 10**6
    with pytest.raises(InputError):
        classifiers.log_odds(model, sample[0])


def test_a_correction_finds_what_the_offset_lacks():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(5000, 2))
    y = rng.logistic(size=5000) < 2 * x[:, 0] - x[:, 1]
    found = classifiers.fit_correction(x, y, np.ones(5000), 2 * x[:, 0], 1.0)
    assert found["weights"] == pytest.approx([0, -1], abs=0.15)


def test_folds_keep_an_entity_or_a_block_together_and_are_about_equal():
    entities = np.r_[np.repeat(np.arange(30), np.arange(30) % 5 + 1), -1, -1, -1]
    labels = Labels(entities, np.array([90]), np.array([91]), np.array([True]))
    fold = folds.deal(folds.label_units(labels), 3)
    assert len(set(zip(entities[:90], fold[:90], strict=True))) == 30
    assert np.bincount(fold[:90]).tolist() == [30, 30, 30]
    assert fold[90] == fold[91] >= 0 > fold[92]
    blocks = np.arange(93) // 10
    assert (folds.label_units(labels, blocks)[:92] == blocks[:92]).all()
