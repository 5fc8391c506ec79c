from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod
from scipy.spatial.distance import cdist
from shapely.geometry import LineString, MultiPolygon, Point, box
from shapely.prepared import prep

from archipelago.algorithms import (
    Globe,
    find_continents,
    find_passes,
    find_sea_levels,
    measure_islands,
    measure_isolation,
    trace_cluster_tree,
    trace_coasts,
)
from archipelago.algorithms.clusters.layout import island_shades
from archipelago.algorithms.space.lines import drawn_lines
from archipelago.algorithms.space.shapes import ground_area
from archipelago.benchmarks.scenes import blobs_in_noise, mixed_clusters
from archipelago.tests.cases import awkward_points, blobs


def share_inside(shape, points):
    prepared = prep(shape)
    return np.mean([prepared.intersects(Point(*point[:2])) for point in points])


def assert_good_coasts(shapes, points, label, may_overlap=False):
    for own, shape in enumerate(shapes):
        assert shape.is_valid
        assert share_inside(shape, points[label == own]) >= 0.99
    for one, other in [] if may_overlap else combinations(shapes, 2):
        assert one.intersection(other).area <= 1e-9 * one.area


@given(awkward_points(dimensions=(2, 3)), st.booleans(), st.booleans())
def test_coasts_are_valid_and_hold_their_points(points, of_continents, with_gaps):
    weights = np.arange(len(points)) % 4 < (3 if with_gaps else 4)
    result = find_continents(points, weights=weights)
    shapes = trace_coasts(result, of_continents=of_continents).shapes
    label = result.continent if of_continents else result.island
    assert_good_coasts(shapes, points, label, may_overlap=points.shape[1] == 3)


def test_a_large_layer_keeps_its_points_too():
    points = blobs_in_noise(45_000)
    result = find_continents(points)
    assert_good_coasts(
        trace_coasts(result).shapes[::5],
        points,
        np.where(result.island % 5, -1, result.island // 5),
    )


def test_a_ring_has_a_lake_and_about_its_true_area():
    points = np.random.default_rng(0).uniform(-1, 1, (20_000, 2))
    radius = np.hypot(*points.T)
    coasts = trace_coasts(find_continents(points[(radius > 0.5) & (radius < 1)]))
    (ring,) = coasts.shapes[0].geoms
    assert len(ring.interiors) == 1
    assert coasts.area[0] == pytest.approx(0.75 * np.pi, rel=0.08)


@pytest.mark.parametrize("west", [-180, 0])
@pytest.mark.parametrize("centre", [(1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0.05, -1)])
def test_a_cap_has_the_same_coast_anywhere_on_the_globe(centre, west):
    directions = np.random.default_rng(0).normal(size=(400_000, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    x, y, z = directions[directions @ centre > 0.99 * np.linalg.norm(centre)].T
    places = np.degrees([np.arctan2(y, x), np.arcsin(z)]).T
    places[:, 0] = (places[:, 0] - west) % 360 + west
    result = find_continents(places, geographic=True)
    coasts = trace_coasts(result, west=west)
    assert_good_coasts(coasts.shapes, places, result.island)
    assert box(west, -90, west + 360, 90).covers(coasts.shapes[0])
    assert coasts.area == pytest.approx([0.005 * 510.07e6], rel=0.12)


@pytest.mark.parametrize("height", [0.3, 1], ids=["belt", "whole globe"])
def test_land_that_circles_the_globe(height):
    rng = np.random.default_rng(0)
    places = np.c_[
        rng.uniform(-180, 180, 6000), np.degrees(np.arcsin(rng.uniform(-height, height, 6000)))
    ]
    result = find_continents(places, geographic=True)
    coasts = trace_coasts(result)
    assert_good_coasts(coasts.shapes, places, result.island)
    assert coasts.area == pytest.approx([height * 510.07e6], rel=0.15)


def test_area_is_on_the_ellipsoid():
    cell = box(10, 60, 10.01, 60.01)
    expected = Geod(ellps="WGS84").geometry_area_perimeter(cell)[0] / 1e6
    assert ground_area(Globe(), MultiPolygon([cell])) == pytest.approx(expected, rel=1e-6)


def test_a_long_line_follows_the_globe_and_splits_at_180():
    east, west = map(LineString, drawn_lines(Globe(), [np.array([(140.0, 36), (-122, 38)])])[0])
    assert (east.coords[-1][0], west.coords[0][0]) == (180, -180)
    geod = Geod(ellps="WGS84")
    length = geod.geometry_length(east) + geod.geometry_length(west)
    assert length == pytest.approx(geod.inv(140, 36, -122, 38)[2], rel=1e-6)
    assert max(east.bounds[3], west.bounds[3]) > 48


def test_measures_match_their_definitions():
    points, _ = blobs([(0, 0), (6, 0), (30, 0)], [1500, 900, 300])
    result = find_continents(points, sea_level=20, assign_sea=True)
    table, passes = measure_islands(result), find_passes(result)
    dry = [(result.island == own) & ~result.is_sea for own in range(3)]
    assert table.points.tolist() == [own.sum() for own in dry]
    assert table.share == pytest.approx(table.points / (~result.is_sea).sum())
    assert table.peak.tolist() == [result.density[own].max() for own in dry]
    assert list(zip(passes.island_a, passes.island_b)) == [(0, 1), (1, 2)]
    assert passes.length == pytest.approx(np.linalg.norm(passes.start - passes.end, axis=1))
    assert table.prominence == pytest.approx(table.peak - [0, *passes.density])
    nearest = [cdist(points[own], points[~own & ~result.is_sea]).min() for own in dry]
    assert measure_isolation(result) == pytest.approx(nearest)


def test_islands_that_share_a_pass_and_a_continent_differ_in_shade():
    result = find_continents(mixed_clusters(0)[0], land_share=0.9, count=2)
    shade, passes = np.array(island_shades(result)), find_passes(result)
    continent = measure_islands(result).continent
    inland = continent[passes.island_a] == continent[passes.island_b]
    assert inland.sum() > 3
    assert (shade[passes.island_a] != shade[passes.island_b])[inland].all()


def test_cluster_tree_nests_and_shows_the_islands_of_every_level():
    points = mixed_clusters(3)[0][::2]
    levels = find_sea_levels(points)
    tree = trace_cluster_tree(levels)
    assert (tree.parent[0], tree.points[0]) == (-1, len(points))
    for child, parent in list(enumerate(tree.parent))[1:]:
        assert tree.shapes[child].is_valid
        assert tree.shapes[child].difference(tree.shapes[parent]).area < 1e-9
        assert tree.level_min[child] == tree.level_max[parent]
        assert share_inside(tree.shapes[child], points) == pytest.approx(
            tree.points[child] / len(points), abs=1e-9
        )
    for level, islands in zip(levels.sea_level, levels.islands):
        assert ((tree.level_min < level) & (level <= tree.level_max)).sum() == islands
