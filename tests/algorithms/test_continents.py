import doctest

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from archipelago.algorithms import (
    Cancelled,
    Cost,
    InputError,
    Progress,
    build_terrain,
    find_continents,
)
from archipelago.algorithms.clusters import continents
from archipelago.benchmarks.scenes import mixed_clusters, one_landmass
from archipelago.tests.cases import awkward_points, blobs

SETTINGS = st.sampled_from(
    [
        {},
        {"count": 3},
        {"min_size": 4},
        {"land_share": 0.7},
        {"sea_level": 0, "count": 2},
        {"stacks": "once", "assign_sea": True},
        {"cost": Cost("power", 3), "count": 2},
        {"cost": Cost("exponential")},
        {"laplacian": "unnormalised", "count": 2, "neighbours": 3},
    ]
)


def test_example_in_the_docstring():
    assert doctest.testmod(continents) == (0, 3)


@given(awkward_points(), SETTINGS)
def test_labels_are_well_formed_and_ignore_row_order(points, settings):
    result = find_continents(points, **settings)
    assert np.isfinite(result.density).all()
    assert ((result.island < 0) == (result.continent < 0)).all()
    for label, count in (
        (result.island, result.island_count),
        (result.continent, result.continent_count),
    ):
        sizes = np.bincount(label[label >= 0])
        assert len(sizes) == count
        assert (sizes > 0).all()
        assert (np.diff(sizes) <= 0).all()
    assert len(set(zip(result.island, result.continent))) == len(set(result.island))
    assert np.bincount(result.island + 1)[1:].min(initial=99) >= settings.get("min_size", 1)

    order = np.random.default_rng(0).permutation(len(points))
    shuffled = find_continents(points[order], **settings)
    for name in ("island", "continent", "density"):
        np.testing.assert_array_equal(getattr(shuffled, name), getattr(result, name)[order])


@pytest.mark.parametrize("seed", range(6))
def test_mixed_shapes_are_found(seed):
    points, truth = mixed_clusters(seed)
    assert adjusted_rand_score(truth, find_continents(points, assign_sea=True).continent) > 0.98


@pytest.mark.parametrize("dimension", [1, 3, 10, 400])
def test_any_dimension(dimension):
    points, truth = blobs(np.outer([0, 25, 50], np.ones(dimension)), [200, 150, 100])
    np.testing.assert_array_equal(find_continents(points, assign_sea=True).continent, truth)


@pytest.mark.parametrize(
    ("shape", "width"), [("square", 0), ("blob", 0), ("road", 0), ("road", 0.003), ("bend", 0.01)]
)
def test_one_landmass_stays_one(shape, width):
    runs = [find_continents(one_landmass(shape, 1500, seed, width)) for seed in range(100, 120)]
    assert sum(run.continent_count == 1 for run in runs) >= 18


def test_chance_splits_no_blob_into_islands():
    runs = [find_continents(blobs([(0, 0), (20, 0)], 300, seed=seed)[0]) for seed in range(20)]
    assert sum(run.island_count == 2 for run in runs) >= 18


def test_two_roads_are_two_continents():
    roads = [one_landmass("road", 800, seed, 0.002) + np.array([0, 0.1 * seed]) for seed in (0, 1)]
    result = find_continents(np.vstack(roads), assign_sea=True)
    assert adjusted_rand_score(np.repeat([0, 1], 800), result.continent) == 1


def test_there_is_no_cap_on_islands():
    points, truth = blobs(20 * np.array(list(np.ndindex(25, 24))), 40)
    result = find_continents(points, min_size=10, assign_sea=True)
    assert adjusted_rand_score(truth, result.continent) == 1


def test_the_runner_up_is_the_other_scale():
    points, _ = blobs([(0, 0), (9, 0), (200, 0), (209, 0)], 300)
    result = find_continents(points)
    assert (result.continent_count, result.runner_up) == (4, 2)


@pytest.mark.parametrize("count", [1, 2, 3, 7])
def test_count_is_met(count):
    points, _ = blobs([(0, 0), (10, 0), (40, 0)], 300)
    assert find_continents(points, count=count).continent_count == count


def test_count_finds_a_small_far_cluster_before_it_splits_a_large_one():
    points, truth = blobs([(0, 0), (30, 0)], [2000, 30])
    result = find_continents(points, count=2, assign_sea=True)
    np.testing.assert_array_equal(result.continent, truth)


def test_min_size_is_never_lowered():
    points, _ = blobs([(0, 0), (10, 0), (20, 0)], [300, 300, 40])
    assert find_continents(points, count=3, min_size=200).continent_count == 2
    assert find_continents(points, min_size=641).is_sea.all()


@pytest.mark.parametrize("count", [0, 1, 2, 3])
def test_a_handful_of_points_is_one_island(count):
    result = find_continents(np.arange(2 * count).reshape(count, 2))
    assert result.island.tolist() == [0] * count


def test_a_perfect_grid_is_one_island():
    assert (find_continents(list(np.ndindex(30, 30))).island == 0).all()


def test_a_stray_point_is_sea_and_the_clusters_stand():
    points, truth = blobs([(5e5, 4e6), (5e5 + 15, 4e6)], [300, 200])
    result = find_continents(np.vstack([points, [0, 0]]))
    assert result.is_sea[-1]
    assert (result.continent[:-1] == truth).mean() > 0.93


def test_a_thick_background_is_sea():
    points, _ = blobs([(20, 20), (70, 60)], 500)
    noise = np.random.default_rng(1).uniform(0, 100, (2000, 2))
    result = find_continents(np.vstack([points, noise]))
    assert result.is_sea[:1000].mean() < 0.05
    assert result.is_sea[1000:].mean() > 0.9


@pytest.mark.parametrize("as_weight", [False, True])
def test_a_lone_stack_or_heavy_point_is_an_island(as_weight):
    points, _ = blobs([(0, 0), (12, 0)], 500)
    copies = 1 if as_weight else 500
    points = np.vstack([points, np.tile([60, 60], (copies, 1))])
    result = find_continents(points, weights=np.r_[np.ones(1000), np.full(copies, 500 / copies)])
    assert result.island[-1] >= 0
    assert (result.island == result.island[-1]).sum() == copies
    assert result.density[-1] > np.median(result.density[:1000])


def test_points_snapped_to_a_grid_keep_their_clusters():
    points, truth = blobs([(0, 0), (7, 0), (0, 7)], 2000)
    result = find_continents(np.round(points * 2) / 2, assign_sea=True)
    assert adjusted_rand_score(truth, result.continent) > 0.97


def test_weights_alone_can_raise_islands():
    points = np.random.default_rng(0).uniform(0, 20, (5000, 2))
    distance = np.linalg.norm(points[:, None] - [(5, 10), (15, 10)], axis=2)
    result = find_continents(points, weights=1 + 50 * np.exp(-(distance**2) / 4).sum(axis=1))
    core = distance.min(axis=1) < 2
    assert adjusted_rand_score(distance.argmin(axis=1)[core], result.continent[core]) == 1


def test_rows_with_no_location_or_weight_change_nothing():
    points, _ = blobs([(0, 0), (12, 0)], [300, 200])
    more = np.vstack([points, [np.nan, 0], [np.inf, 1], [0, 0], [12, 0], [90, 90]])
    result = find_continents(more, weights=np.r_[np.ones(502), 0, np.nan, 0])
    plain = find_continents(points)
    np.testing.assert_array_equal(result.density[:500], plain.density)
    assert result.continent.tolist() == [*plain.continent, -1, -1, 0, 1, -1]
    assert result.is_sea[500:].tolist() == [False, False, False, False, True]
    assert np.isnan(result.density[500:502]).all()


@pytest.mark.parametrize("centre", [(1, 0, 0), (-1, 0, 0), (0, 0, 1)])
def test_a_cluster_across_a_seam_or_pole_is_one(centre):
    (x, y, z), _ = (part.T for part in blobs([centre], [800], 0.05))
    places = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]).T
    result = find_continents(places, geographic=True)
    places[:, 0] %= 360
    assert result.island_count == 1
    np.testing.assert_array_equal(find_continents(places, geographic=True).island, result.island)


def test_groups_are_clustered_apart():
    points, _ = blobs([(0, 0), (12, 0), (0, 0), (0, 12)], [400, 300, 200, 100])
    result = find_continents(points, groups=["a"] * 700 + [None] * 300, assign_sea=True)
    np.testing.assert_array_equal(result.continent, np.repeat(range(4), [400, 300, 200, 100]))
    np.testing.assert_array_equal(result.density[700:], find_continents(points[700:]).density)
    assert result.eigengap is None


def test_progress_only_rises_and_can_be_cancelled():
    points, heard = blobs([(0, 0), (12, 0)], 300)[0], []
    find_continents(points, progress=Progress(heard.append))
    assert heard == sorted(heard)
    assert 0.8 < heard[-1] <= 1
    with pytest.raises(Cancelled):
        find_continents(points, progress=Progress(is_cancelled=lambda: True))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sea_level": 1, "land_share": 0.5}, "not both"),
        ({"sea_level": np.nan}, "finite number"),
        ({"land_share": 80}, "from 0 to 1"),
        ({"count": 2.5}, "whole number"),
        ({"cost": "power"}, "must be a Cost"),
        ({"groups": [1]}, "groups have shape"),
    ],
)
def test_bad_settings_name_their_cause(settings, message):
    with pytest.raises(InputError, match=message):
        find_continents([(0, 0), (1, 1)], **settings)


def test_a_built_terrain_refuses_settings_that_it_would_ignore():
    with pytest.raises(InputError, match="`weights` to build_terrain"):
        find_continents(build_terrain([(0, 0), (1, 1)]), weights=[1, 2])
