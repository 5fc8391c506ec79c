import numpy as np
import pytest
from pyproj import Geod
from scipy.spatial.distance import cdist, directed_hausdorff
from scipy.stats import norm
from shapely.geometry import LineString, box

from archipelago.algorithms import (
    Cost,
    InputError,
    Surface,
    find_geodesics,
    find_paths,
    smooth_points,
)
from archipelago.tests.cases import blobs


def bells(centres, bounds, cell):
    west, south, east, north = bounds
    x, y = np.meshgrid(
        np.arange(west + cell / 2, east, cell), np.arange(north - cell / 2, south, -cell)
    )
    return Surface(sum(norm.pdf(x, a) * norm.pdf(y, b) for a, b in centres), bounds)


@pytest.mark.parametrize(
    ("beta", "lowest"), [(0.1, 0.952689), (0.5, 0.802761), (2, 0.513094), (10, 0.233554)]
)
def test_thesis_example_4_1(beta, lowest):
    found = find_geodesics(bells([(0, 0)], (-3, -3, 3, 3), 0.05), [(-1, 1)], [(1, 1)], beta=beta)
    assert found.lines[0][:, 1].min() == pytest.approx(lowest, abs=0.002)
    assert found.bottleneck[0] == pytest.approx(norm.pdf(1) ** 2, rel=0.06)


@pytest.mark.parametrize(
    ("beta", "switch"), [(2, 2.89), (3, 3.12), (5, 3.27), (10, 3.38), (100, 3.45)]
)
@pytest.mark.parametrize("offset", [-0.05, 0.05])
def test_thesis_example_4_3(beta, switch, offset):
    surface = bells([(0, 0), (4, 0), (2, switch + offset)], (-2, -2, 6, 5), 0.05)
    (line,) = find_geodesics(surface, [(-1, -1)], [(5, -1)], beta=beta).lines
    assert (line[:, 1].max() > 1.5) == (offset < 0)


def test_a_path_through_a_large_sample_nears_the_geodesic():
    ends = [(-1.5, 1)], [(1.5, 1)]
    (curve,) = find_geodesics(bells([(0, 0)], (-3, -3, 3, 3), 0.05), *ends, beta=1).lines
    (path,) = find_paths(blobs([(0, 0)], [60_000])[0], *ends, cost=Cost("power", 3)).lines
    assert directed_hausdorff(path, curve)[0] < 0.2 < 1 - curve[:, 1].min()


def test_even_ground_gives_the_straight_line_and_its_cost():
    found = find_geodesics(
        Surface(np.full((50, 100), 4.0), (0, 0, 10, 20)), [(0.33, 1)], [(9, 14.2)]
    )
    assert found.length[0] == pytest.approx(np.hypot(8.67, 13.2), rel=1e-5)
    assert found.log_cost[0] == pytest.approx(np.log(found.length[0] / 2))


@pytest.mark.parametrize("ends", [((-74, 41), (37, 56)), ((140, 36), (-122, 38))])
def test_an_even_globe_gives_the_great_circle(ends):
    world = Surface(np.ones((180, 360)), (-180, -90, 180, 90), geographic=True)
    found = find_geodesics(world, ends[:1], ends[1:])
    assert found.length[0] == pytest.approx(
        Geod(ellps="WGS84").inv(*ends[0], *ends[1])[2], rel=1e-4
    )


@pytest.mark.parametrize("barred", [np.nan, 0, -1])
def test_barred_cells_are_gone_round(barred):
    density = np.ones((100, 100))
    density[20:, 50] = barred
    density[:6, 5] = density[5, :6] = barred
    ends = [(90, 10), (2, 98), (50.5, 30), (500, 0), (10, 10)]
    found = find_geodesics(Surface(density, (0, 0, 100, 100)), [(10, 10)], ends)
    assert not LineString(found.lines[0]).intersects(box(50, 0, 51, 80).buffer(-1e-9))
    assert found.length[0] == pytest.approx(np.hypot(40, 70) + 1 + np.hypot(39, 70), rel=0.005)
    np.testing.assert_array_equal(found.length[1:], [np.nan, np.nan, np.nan, 0])


def test_the_nearest_end_is_the_cheapest():
    density = np.ones((40, 100))
    density[:, :45] = 1e-4
    found = find_geodesics(
        Surface(density, (0, 0, 100, 40)),
        [(50, 20), (-5, 0)],
        [(35, 20), (95, 20)],
        pairs="nearest",
    )
    assert found.end.tolist() == [1, -1]
    np.testing.assert_allclose(found.lines[0][[0, -1]], [(50, 20), (95, 20)])


def test_smoothing_matches_the_sum_of_kernels():
    points, weights = blobs([(0, 0), (5, 1)], 100)[0], np.arange(200) % 3
    surface = smooth_points(points, weights=weights, bandwidth=0.6)
    places = surface.places(np.indices(surface.shape).reshape(2, -1).T)
    expected = norm.pdf(cdist(places, points), scale=0.6) * norm.pdf(0, scale=0.6) @ weights
    np.testing.assert_allclose(surface.density.ravel(), expected, atol=0.02 * expected.max())


def test_smoothing_on_the_globe_is_per_square_kilometre():
    rng = np.random.default_rng(0)
    places = np.c_[rng.uniform(0, 360, 200_000), np.degrees(np.arcsin(rng.uniform(-1, 1, 200_000)))]
    surface = smooth_points(places, geographic=True)
    np.testing.assert_allclose(surface.density.mean(axis=1), 200_000 / 510.07e6, rtol=0.1)


@pytest.mark.parametrize("centre", [(10, 45), (180, -60)])
def test_a_curve_follows_an_arc_of_points_despite_a_stray(centre):
    angle = np.random.default_rng(0).uniform(0, np.pi, 3000)
    squash = [0.1 / np.cos(np.radians(centre[1])), 0.1]
    places = centre + np.c_[np.cos(angle), np.sin(angle)] * squash
    ends = places[[angle.argmin()]], places[[angle.argmax()]]
    found = find_geodesics(np.vstack([places, (0, 0)]), *ends, beta=2, geographic=True)
    assert found.length[0] == pytest.approx(np.pi * 11_130, rel=0.12)


@pytest.mark.parametrize(
    ("points", "settings", "message"),
    [
        ([(0, 0), (1e6, 1e6)], {"bandwidth": 1}, "limit is 16,000,000"),
        ([], {}, "no density"),
        ([(0, 0)], {"beta": -1}, "from 0 to 1000"),
        (Surface(np.ones((2, 2)), (0, 0, 1, 1)), {"bandwidth": 1}, "used as it is"),
    ],
)
def test_bad_input_names_its_cause(points, settings, message):
    with pytest.raises(InputError, match=message):
        find_geodesics(points, [(0, 0)], [(1, 1)], **settings)
