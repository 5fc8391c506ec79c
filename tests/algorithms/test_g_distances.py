import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from archipelago.algorithms import Cost, InputError, g_distances
from archipelago.tests.cases import awkward_points, over_all_paths

FAMILIES = {
    "power": lambda t: t**3,
    "exponential": lambda t: np.expm1(t / 2),
    "quadratic": lambda t: t / 2 + (t / 2) ** 2,
    "cosh": lambda t: 2 * np.sinh(t / 4) ** 2,
}
COSTS = st.builds(
    Cost, st.sampled_from(sorted(FAMILIES)), st.floats(1, 200), st.sampled_from([1e-3, 0.3, 50])
)


@pytest.mark.parametrize("family", FAMILIES)
def test_costs_match_their_formulas_and_invert(family):
    cost, length = Cost(family, 3, 2), np.geomspace(1e-8, 100, 30)
    np.testing.assert_allclose(np.exp(cost.log_cost(length)), FAMILIES[family](length), rtol=1e-12)
    length = np.geomspace(1e-100, 1e100, 30)
    np.testing.assert_allclose(cost.length(cost.log_cost(length)), length, rtol=1e-12)


@given(awkward_points(most=50), COSTS)
def test_matrix_matches_brute_force(points, cost):
    straight = cdist(points, points)
    expected = cost.length(over_all_paths(cost.log_cost(straight), np.logaddexp))
    np.testing.assert_allclose(g_distances(points, cost), expected, rtol=1e-9)
    np.testing.assert_allclose(g_distances(points), over_all_paths(straight, np.maximum))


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
