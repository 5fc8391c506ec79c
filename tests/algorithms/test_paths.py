import doctest
from heapq import heappop, heappush

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyproj import Geod
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from archipelago.algorithms import (
    Cost,
    InputError,
    find_catchments,
    find_graph,
    find_paths,
    g_distances,
)
from archipelago.algorithms.distances import router
from archipelago.algorithms.paths import paths
from archipelago.tests.cases import awkward_points, brute_distances, costs


def ends_near(points, count, seed):
    """Some on points, some among them, and one far off."""
    rng, span = np.random.default_rng(seed), np.ptp(points) + 1
    offset = (
        rng.normal(size=(count, points.shape[1])) * span * rng.choice([0, 0.01, 0.1, 9], (count, 1))
    )
    return points[rng.integers(len(points), size=count)] + offset


def assert_nearest_of_ties(hub, distance, straight):
    ties = distance <= distance.min(axis=1, keepdims=True) * (1 + 1e-12)
    straight = np.where(ties, straight, np.inf)
    np.testing.assert_allclose(straight[np.arange(len(hub)), hub], straight.min(axis=1), rtol=1e-9)


def test_example_in_the_docstring():
    assert doctest.testmod(paths) == (0, 1)


@settings(max_examples=150)
@given(awkward_points(most=150, dimensions=(1, 2, 2, 2, 3, 5)), costs(), st.integers(3, 5))
def test_paths_match_brute_force(points, cost, count):
    starts, ends = ends_near(points, count, 1), ends_near(points, 4, 2)
    places = np.vstack([points, starts, ends])
    everything = brute_distances(cdist(places, places), len(points), cost)
    expected = everything[len(points) : -4, -4:]
    np.testing.assert_allclose(
        g_distances(points, cost), everything[: len(points), : len(points)], rtol=1e-9
    )

    found = find_paths(points, starts, ends, cost=cost)
    nearest = find_paths(points, starts, ends, cost=cost, pairs="nearest")
    np.testing.assert_allclose(found.distance, expected.ravel(), rtol=1e-9)
    np.testing.assert_allclose(nearest.distance, expected.min(axis=1), rtol=1e-9)
    for result in (found, nearest):
        for row, line in enumerate(result.lines):
            np.testing.assert_array_equal(
                line[[0, -1]], [starts[result.start[row]], ends[result.end[row]]]
            )
            assert (cdist(line[1:-1], points) == 0).any(axis=1).all()
            legs = np.linalg.norm(np.diff(line, axis=0), axis=1)
            combine = np.maximum if cost.is_longest else np.logaddexp
            along = cost.length(combine.reduce(cost.log_cost(legs), initial=-np.inf))
            assert along == pytest.approx(result.distance[row], rel=1e-9)
            assert (result.legs[row], result.length[row]) == (len(legs), pytest.approx(legs.sum()))


@given(awkward_points(), costs())
def test_catchments_match_brute_force(points, cost):
    hubs = ends_near(points, 6, 3)
    places = np.vstack([points, hubs])
    expected = brute_distances(cdist(places, places), len(points), cost)[: len(points), -6:]
    found, rows = find_catchments(points, hubs, cost=cost), np.arange(len(points))
    np.testing.assert_allclose(found.distance, expected.min(axis=1), rtol=1e-9)
    np.testing.assert_allclose(expected[rows, found.hub], found.distance, rtol=1e-9)
    if cost.is_longest:
        assert_nearest_of_ties(found.hub, expected, cdist(points, hubs))


@pytest.mark.parametrize("offset", [0, 0.5])
@pytest.mark.parametrize("cost", [Cost("longest"), Cost("power", 2), Cost("power", 6)], ids=repr)
def test_ties_on_a_grid_go_to_the_nearer(cost, offset):
    points = np.array(list(np.ndindex(13, 13)), float)
    hubs = np.array([(2, 2), (8, 4), (3, 11), (11, 11)]) + offset
    places = np.vstack([points, hubs])
    expected = brute_distances(cdist(places, places), len(points), cost)[: len(points), -4:]
    found = find_paths(points, points, hubs, cost=cost, pairs="nearest")
    assert_nearest_of_ties(found.end, expected, cdist(points, hubs))
    assert found.longest.max() <= 1


@given(
    st.integers(0, 999), st.sampled_from([0.01, 1, 20, 180]), st.sampled_from([0, 60, 89]), costs()
)
def test_the_globe_matches_brute_force(seed, span, latitude, cost):
    rng = np.random.default_rng(seed)
    places = rng.uniform(-span, span, (110, 2)) * [1, 0.5] + [180, latitude]
    places[:, 1] = 90 - np.abs(90 - places[:, 1])
    cost = Cost(cost.family, cost.exponent, cost.scale and cost.scale * span * 1e4)
    start, end = np.indices((110, 110)).reshape(2, -1)
    lengths = Geod(ellps="WGS84").inv(*places[start].T, *places[end].T)[2].reshape(110, 110)
    found = find_paths(places[:100], places, places, cost=cost, geographic=True, lines=False)
    np.testing.assert_allclose(
        found.distance, brute_distances(lengths, 100, cost).ravel(), rtol=5e-4
    )


@pytest.mark.parametrize("exponent", [8, 30, 200])
@pytest.mark.parametrize("side", [40, 10_000])
def test_routes_match_whole_number_arithmetic(exponent, side, monkeypatch):
    rng = np.random.default_rng(side)
    points = np.unique(
        rng.integers(side, size=(90, 2)) + 3 * side * rng.integers(2, size=(90, 1)), axis=0
    )

    def leg(one, other):
        return int(((one - other) ** 2).sum()) ** (exponent // 2)

    least, queue = {}, [(0, 0)]
    while queue:
        total, node = heappop(queue)
        if least.setdefault(node, total) == total:
            for other in set(range(len(points))) - set(least):
                heappush(queue, (total + leg(points[node], points[other]), other))
    found = find_paths(points, points[:1], points, cost=Cost("power", exponent))
    totals = [sum(map(leg, line[:-1].astype(int), line[1:].astype(int))) for line in found.lines]
    assert totals == [least[node] for node in range(len(points))]
    if side > 40:
        # A large graph's way of mending routes, which is as exact where no two legs tie.
        monkeypatch.setattr(router, "LEGS_PER_MENDED_ROUTE", 0)
        mended = find_paths(points, points[:1], points, cost=Cost("power", exponent))
        assert all(map(np.array_equal, mended.lines, found.lines))


def test_the_inequalities_and_limits_of_the_thesis():
    points = np.random.default_rng(0).random((80, 2))
    longest, straight = g_distances(points), cdist(points, points)
    by_power = [g_distances(points, Cost("power", p)) for p in (1, 1.5, 2, 10, 1000)]
    np.testing.assert_allclose(by_power[0], straight)
    np.testing.assert_allclose(by_power[-1], longest, rtol=5e-3)
    assert (np.diff(by_power, axis=0) <= 1e-12).all()
    for family in ("power", "exponential", "quadratic", "cosh", "double exponential"):
        distance = g_distances(points, Cost(family))
        assert (longest <= distance + 1e-12).all()
        assert (distance <= straight + 1e-12).all()
        assert (distance[:, None] <= distance[:, :, None] + distance[None] + 1e-12).all()


def test_other_ends_are_no_stepping_stones():
    found = find_paths([], [(0, 0), (5, 0)], [(10, 0), (np.nan, 0)])
    np.testing.assert_array_equal(found.distance, [10, np.nan, 5, np.nan])
    assert [len(line) for line in found.lines] == [2, 0, 2, 0]
    assert find_catchments([(0, 0)], []).hub.tolist() == [-1]


def test_listed_pairs():
    found = find_paths([(1, 0)], [(0, 0), (4, 4)], [(2, 0), (4, 5)], pairs=[(1, 1), (0, 0)])
    np.testing.assert_allclose(found.distance, [1, np.sqrt(2)])


@pytest.mark.parametrize(
    ("ends", "pairs", "message"),
    [
        (np.zeros((2000, 2)), "all", "4,000,000 pairs"),
        ([(0, 0)], [(0, 1)], "row numbers"),
        ([(0, 0, 0)], "all", "equally many coordinates"),
    ],
)
def test_bad_ends_name_their_cause(ends, pairs, message):
    with pytest.raises(InputError, match=message):
        find_paths([(0, 0)], np.zeros((2000, 2)), ends, pairs=pairs)


@pytest.mark.parametrize("dimension", [2, 3])
@pytest.mark.parametrize("on_grid", [False, True])
@pytest.mark.parametrize(
    ("cost", "is_detour"),
    [
        (Cost("power", 2), lambda a, b, c: a + b <= c),
        (Cost("longest"), lambda a, b, c: np.maximum(a, b) < c),
        (Cost("power", 1.2), lambda a, b, c: a**0.6 + b**0.6 <= c**0.6),
        (Cost("power", 6), lambda a, b, c: a**3 + b**3 <= c**3),
    ],
    ids=["Gabriel", "relative neighbourhood", "weak", "strong"],
)
def test_graph_matches_its_definition(cost, is_detour, on_grid, dimension):
    points = np.random.default_rng(0).normal(size=(250, dimension)) * 5
    points = np.unique(np.round(points) if on_grid else points, axis=0)
    square = cdist(points, points, "sqeuclidean")
    apart = np.where(square > 0, square, np.inf)
    is_leg = ~is_detour(apart[:, None], apart[None], square[:, :, None]).any(axis=2)
    graph = find_graph(points, cost=cost)
    np.testing.assert_array_equal([graph.start, graph.end], np.nonzero(np.triu(is_leg, 1)))
    np.testing.assert_allclose(graph.length**2, square[graph.start, graph.end])


@given(awkward_points())
def test_the_tree_spans_every_row_at_least_length(points):
    tree, places = find_graph(points, tree_only=True), np.unique(points, axis=0)
    assert len(tree.length) == len(points) - 1
    assert tree.length.sum() == pytest.approx(
        minimum_spanning_tree(cdist(places, places) * 1e9).sum() / 1e9
    )


def test_a_graph_of_nearly_all_pairs_is_refused():
    with pytest.raises(InputError, match="which is the limit"):
        find_graph(np.random.default_rng(0).random((3000, 2)), cost=Cost("power", 1))
