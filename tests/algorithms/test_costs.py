from math import gamma

import numpy as np
import pytest
from hypothesis import given
from scipy.spatial.distance import cdist

from archipelago.algorithms import Cost, InputError, g_distances
from archipelago.algorithms.distances.matrix import path_distances
from archipelago.algorithms.progress import SILENT
from archipelago.tests.cases import awkward_points, brute_distances, costs

FAMILIES = {
    "power": lambda t: t**3,
    "exponential": lambda t: np.expm1(t / 2),
    "quadratic": lambda t: t / 2 + (t / 2) ** 2,
    "cosh": lambda t: 2 * np.sinh(t / 4) ** 2,
    "excess": lambda t: sum((t / 2) ** k / gamma(k + 1) for k in range(2, 40)),
    "saturating": lambda t: sum((-t / 2) ** k / gamma(k + 1) for k in range(2, 40)),
    "entropy": lambda t: sum((-t / 2) ** k / (k * (k - 1)) for k in range(2, 400)),
    "double exponential": lambda t: np.e * np.expm1(np.expm1((t / 2) ** 3)),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_costs_match_their_formulas_and_invert(family):
    cost, length = Cost(family, 3, 2), np.geomspace(1e-8, 1.8, 30)
    np.testing.assert_allclose(np.exp(cost.log_cost(length)), FAMILIES[family](length), rtol=1e-9)
    length = np.geomspace(1e-100, 15 if family == "double exponential" else 1e100, 30)
    np.testing.assert_allclose(cost.length(cost.log_cost(length)), length, rtol=1e-10)


@given(awkward_points(most=40), costs())
def test_a_matrix_of_legs_gives_the_same_as_brute_force(points, cost):
    places = np.unique(np.vstack([points, points[0] + 1]), axis=0)
    straight = cdist(places, places)
    expected = brute_distances(straight, len(places), cost)
    np.testing.assert_allclose(path_distances(straight, cost, SILENT), expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("g", "message"),
    [
        (np.sqrt, "superadditive"),
        (np.exp, "0 at 0"),
        (lambda t: -t, "increasing"),
        (lambda t: np.expm1(1e4 * t), "finite"),
        (lambda t: float(t), "array of lengths"),
    ],
)
def test_an_own_g_is_checked(g, message):
    with pytest.raises(InputError, match=message):
        g_distances([[0], [3], [7]], Cost(g))


def test_three_points_in_a_row_and_one_nowhere():
    distance = g_distances([[0], [3], [7], [np.nan]], Cost("power", 2))
    np.testing.assert_allclose(distance[0], [0, 3, 5, np.nan])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (("cubic",), "one of longest"),
        (("power", 0.5), "from 1 to"),
        (("cosh", 2, 0), "more than 0"),
    ],
)
def test_bad_costs_name_their_cause(settings, message):
    with pytest.raises(InputError, match=message):
        Cost(*settings)
