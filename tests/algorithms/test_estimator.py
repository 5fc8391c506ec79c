import numpy as np
from sklearn.utils.estimator_checks import check_estimator

from archipelago.algorithms import Cost, find_continents
from archipelago.algorithms.estimators import Continents
from archipelago.tests.cases import towns


def test_scikit_learn_accepts_it():
    check_estimator(Continents())


def test_it_gives_the_labels_of_the_function():
    points, weights = towns()[0], np.arange(600) % 3 + 1
    settings = {"geographic": True, "count": 2, "land_share": 0.8}
    fitted = Continents(cost="power", exponent=3, **settings).fit(points, sample_weight=weights)
    expected = find_continents(points, cost=Cost("power", 3), weights=weights, **settings)
    np.testing.assert_array_equal(fitted.labels_, expected.continent)
