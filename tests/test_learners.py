import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from graphres.core import plain
from graphres.core.errors import InputError
from graphres.learning import classifiers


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
