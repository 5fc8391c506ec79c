import numpy as np
import pytest
from hypothesis import given
from scipy.stats import norm
from sklearn.metrics import adjusted_rand_score

from archipelago.algorithms import build_terrain, find_continents, find_sea_levels, islands_at
from archipelago.algorithms.clusters.shorelines import name_shorelines
from archipelago.tests.cases import awkward_points, blobs


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("sea_level", "islands"), [(30, 3), (250, 2), (1500, 0)])
def test_true_islands_of_a_gaussian_mixture(seed, sea_level, islands):
    # The peaks are 637, 637 and 127; the passes are under 5.
    centres, sizes = np.array([(0, 0), (7, 0), (0, 7)]), np.array([4000, 4000, 800])
    points, blob = blobs(centres, sizes, seed=seed)
    true_density = sizes[blob] * norm.pdf(points - centres[blob]).prod(axis=1)
    result = find_continents(points, sea_level=sea_level)
    assert result.island_count == islands
    assert (result.is_sea == (true_density < sea_level)).mean() > 0.9
    assert result.is_sea[result.density < sea_level].all()
    assert adjusted_rand_score(blob[~result.is_sea], result.island[~result.is_sea]) > 0.999


def test_far_pieces_never_share_an_island():
    points, blob = blobs([(0, 0), (30, 0), (40, 0)], [5000, 40, 40], 0.5)
    result = find_continents(points, sea_level=2)
    assert result.island_count == 3
    assert adjusted_rand_score(blob[~result.is_sea], result.island[~result.is_sea]) == 1


def test_count_never_changes_the_islands():
    terrain = build_terrain(blobs([(0, 0), (8, 0), (30, 0)], 500)[0])
    runs = [find_continents(terrain, sea_level=10, count=count) for count in (None, 2, 9)]
    assert [run.continent_count for run in runs[1:]] == [2, 3]
    assert all(np.array_equal(run.island, runs[0].island) for run in runs)


@pytest.mark.parametrize("share", [0, 0.3, 0.8, 1])
def test_land_share_is_the_share_of_weight_left_dry(share):
    points, _ = blobs([(0, 0), (8, 0)], 1000)
    weights = np.random.default_rng(0).uniform(1, 5, 2000)
    result = find_continents(points, land_share=share, weights=weights)
    assert np.average(~result.is_sea, weights=weights) == pytest.approx(share, abs=0.01)


@given(awkward_points())
def test_each_row_keeps_its_promise(points):
    terrain = build_terrain(points)
    table = find_sea_levels(terrain)
    at_once = islands_at(terrain, table.sea_level[:4])
    for row, labels in enumerate(at_once):
        result = find_continents(terrain, sea_level=table.sea_level[row])
        np.testing.assert_array_equal(result.island, labels)
        assert result.island_count == table.islands[row]
        assert result.stable_range == (table.stable_min[row], table.stable_max[row])
        assert (~result.is_sea).mean() == pytest.approx(table.land_share[row])
        ends = np.nextafter(table.stable_min[row], np.inf), table.stable_max[row]
        low, high = islands_at(terrain, ends)
        assert low.max() == high.max() == labels.max()
        assert adjusted_rand_score(low[high >= 0], high[high >= 0]) == 1


def test_the_first_row_has_more_than_one_island_only_if_they_are_real():
    two = np.vstack([blobs([(0, 0), (6, 0)], 2000)[0], [1e4, 1e4]])
    assert find_sea_levels(two).islands[0] == 2
    assert find_sea_levels(np.random.default_rng(0).random((4000, 2))).islands[0] == 1


def mixture(shares, centres, count):
    """A thesis example's quantiles, its density's turning values, and its terrain."""
    x = np.linspace(-6, 13, 200_001)
    density = count * norm.pdf(x[:, None], centres) @ shares
    turns = density[1:-1][np.diff(np.sign(np.diff(density))) != 0]
    points = np.interp((np.arange(count) + 0.5) / count, norm.cdf(x[:, None], centres) @ shares, x)
    return points[:, None], turns


def test_thesis_example_5_1():
    apart, (peak, dip, _) = mixture([0.5, 0.5], [0, 3], 8000)
    result = find_continents(apart, sea_level=0.16 * 8000, neighbours=250)
    assert result.island_count == 2
    assert result.stable_range == pytest.approx((dip, peak), rel=0.02)
    # At a distance of 2.1 the dip is under 1% deep, and no level in it is stable.
    close, (peak, dip, _) = mixture([0.5, 0.5], [0, 2.1], 8000)
    assert find_continents(close, sea_level=(peak + dip) / 2, neighbours=250).island_count == 1


def test_thesis_example_5_2():
    points, (peak, dip, middle, *_) = mixture([0.45, 0.1, 0.45], [0, 3.25, 6.5], 8000)
    assert (dip / 8000, middle / 8000) == pytest.approx((0.0379, 0.0417), abs=1e-4)
    terrain = build_terrain(points, neighbours=100)
    high = find_continents(terrain, sea_level=0.1 * 8000)
    assert high.island_count == 2
    # The middle island is within the noise, so the outer two join once it and its passes are dry.
    assert dip < high.stable_range[0] < 1.4 * dip
    assert high.stable_range[1] == pytest.approx(peak, rel=0.02)
    assert find_continents(terrain, sea_level=0.03 * 8000).island_count == 1


@given(awkward_points(dimensions=(2,)))
def test_named_islands_are_the_islands_and_keep_the_higher_name(points):
    terrain = build_terrain(points)
    tides = find_sea_levels(terrain).tides
    shorelines, before = name_shorelines(tides), np.array([], int)
    for level in tides.changes[::-1]:
        names, (islands,) = shorelines.names_at(level)[terrain.site], islands_at(terrain, [level])
        assert ((names < 0) == (islands < 0)).all()
        assert len(set(zip(names, islands))) == len(set(names)) == len(set(islands))
        # An island that has grown from older ones has the name of one of them.
        for name in set(names[np.flatnonzero(before >= 0)]):
            assert name in before[names == name]
        before = names
