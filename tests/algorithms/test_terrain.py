import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from archipelago.algorithms import InputError, build_terrain
from archipelago.algorithms.clusters.relief import SizeRule, measure_relief
from archipelago.algorithms.distances.spanning_tree import nearest_other_piece
from archipelago.algorithms.progress import SILENT
from archipelago.tests.cases import awkward_points, blobs, over_all_paths


def leg_matrix(land):
    core, stretch = land.density.core, land.density.stretch
    length = cdist(land.sites.positions, land.sites.positions)
    if stretch is not None:
        length *= np.maximum.outer(stretch, stretch)
    return np.maximum(length, np.maximum.outer(core, core))


def assert_tree_is_exact(land):
    legs = leg_matrix(land)
    in_tree = np.where(np.eye(len(legs)), legs, np.inf)
    start, end = land.legs.T
    in_tree[start, end] = in_tree[end, start] = legs[start, end]
    expected = over_all_paths(legs, np.maximum)
    np.testing.assert_allclose(over_all_paths(in_tree, np.maximum), expected, rtol=1e-9)


@given(awkward_points(), st.booleans())
def test_tree_gives_the_longest_leg_distance_of_all_pairs(points, weighted):
    weights = np.random.default_rng(0).lognormal(size=len(points)) if weighted else None
    assert_tree_is_exact(build_terrain(points, weights=weights).landform)


@pytest.mark.parametrize("seed", range(5))
def test_tree_is_exact_where_an_outlier_is_the_only_listed_link(seed):
    points, _ = blobs([(0, 0), (1, 0), (0.5, 30)], [120, 120, 1], 0.05, seed)
    assert_tree_is_exact(build_terrain(points).landform)


@given(awkward_points(), st.integers(1, 12))
def test_level_is_where_a_site_first_joins_a_large_enough_piece(points, least):
    land = build_terrain(points).landform
    relief = measure_relief(land.tree, land.node, land.height, SizeRule(land.sites.count, least))
    joins = land.density.yardstick.height(over_all_paths(leg_matrix(land), np.maximum))
    for row, level in zip(joins, relief.level):
        order = np.argsort(-row)
        enough = row[order][np.cumsum(land.sites.count[order]) >= least]
        assert level == pytest.approx(enough.max(initial=-np.inf), abs=1e-6)


@given(awkward_points(), st.integers(2, 6))
def test_nearest_other_piece_matches_all_pairs(points, pieces):
    points = np.vstack([points, points[:1] + 1])
    piece = np.arange(len(points)) % pieces
    start, end = nearest_other_piece(points, piece, SILENT)
    distance = cdist(points, points)
    expected = [distance[piece == own][:, piece != own].min() for own in np.unique(piece)]
    np.testing.assert_allclose(distance[start, end], expected, rtol=1e-9)


@pytest.mark.parametrize("dimension", [1, 2, 3])
@pytest.mark.parametrize("weighted", [False, True])
def test_density_matches_a_gaussian_mixture(dimension, weighted):
    centres = np.array([np.zeros(dimension), np.full(dimension, 4.0)])
    points, _ = blobs(centres, [4000, 4000])
    weights = np.random.default_rng(1).lognormal(0, 0.7, 8000) if weighted else np.ones(8000)
    bells = np.exp(-cdist(points, centres, "sqeuclidean") / 2) / (2 * np.pi) ** (dimension / 2)
    ratio = build_terrain(points, weights=weights).density / (weights.sum() * bells.mean(axis=1))
    assert 0.9 < np.median(ratio) < 1.1


def test_density_on_the_globe_is_per_square_kilometre():
    rng = np.random.default_rng(0)
    latitude = np.degrees(np.arcsin(rng.uniform(-1, 1, 5000)))
    terrain = build_terrain(np.c_[rng.uniform(0, 360, 5000), latitude], geographic=True)
    for zone in (np.abs(latitude) < 30, np.abs(latitude) > 50):
        assert np.median(terrain.density[zone]) == pytest.approx(5000 / 510.07e6, rel=0.07)


def test_a_degree_east_is_shorter_than_half_a_degree_north_at_70():
    land = build_terrain([(0, 70), (1, 70), (0, 70.5)], geographic=True).landform
    origin = land.sites.of_row[0]
    assert land.neighbours.index[origin, 0] == land.sites.of_row[1]


def test_stacks_count_every_point_or_once():
    points, _ = blobs([(0, 0)], [200])
    single, tripled = build_terrain(points).density, np.tile(points, (3, 1))
    np.testing.assert_allclose(build_terrain(tripled).density[:200], 3 * single)
    np.testing.assert_allclose(build_terrain(tripled, stacks="once").density[:200], single)


@pytest.mark.parametrize(
    ("points", "settings", "message"),
    [
        ([1, 2, 3], {}, r"\(n, d\) array"),
        ([["a", "b"]], {}, "array of numbers"),
        ([(500_000, 4_500_000)], {"geographic": True}, "CRS is the likely cause"),
        ([(0, 0), (1, 1)], {"weights": [1, -2]}, "row 1 has -2"),
        ([(0, 0), (1, 1)], {"weights": [1]}, "weights have shape"),
        ([(0, 0)], {"neighbours": 0}, "at least 1"),
        ([(0, 0)], {"stacks": "twice"}, "one of all, once"),
        (np.arange(60_000).reshape(-1, 2), {"neighbours": 29_000}, "past the limit"),
    ],
)
def test_bad_input_names_its_cause(points, settings, message):
    with pytest.raises(InputError, match=message):
        build_terrain(points, **settings)
