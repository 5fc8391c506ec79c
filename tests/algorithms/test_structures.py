"""Lines and sheets, against the scenes that they were drawn from."""

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.spatial import cKDTree
from sklearn.metrics import adjusted_rand_score

from archipelago.algorithms import Globe, InputError, find_structures
from archipelago.benchmarks.structure_scenes import SCENES, make_scene
from archipelago.tests.cases import awkward_points

LEAST_SCORES = {
    "Crossing at 90°": 0.91,
    "Crossing at 30°": 0.90,
    "Ring and line": 0.88,
    "Waves, 50% noise": 0.85,
    "Waves, 75% noise": 0.80,
    "Waves, 90% noise": 0.69,
    "Two sheets and a line": 0.91,
    "Roof and wire": 0.93,
    "Widths of 2, 4 and 10": 0.85,
    "Right-angled bends": 0.92,
    "Side by side, 10 widths apart": 0.91,
}


@pytest.mark.parametrize("name", LEAST_SCORES)
def test_each_structure_is_found_with_its_dimension_width_and_course(name):
    parts, scores, counts = SCENES[name][1], [], []
    for seed in range(100, 105):
        points, truth = make_scene(name, seed)
        found = find_structures(points)
        scores.append(adjusted_rand_score(truth, found.structure))
        counts.append(len(found.dimensions))
        for number, line in enumerate(found.lines):
            part = parts[np.bincount(truth[found.structure == number] + 1).argmax() - 1]
            assert found.dimensions[number] == part.dimension
            assert found.width[number] == pytest.approx(part.width, rel=0.25)
            if part.dimension == 1:
                true_line = cKDTree(part.draw(np.random.default_rng(0), 20_000))
                assert true_line.query(line)[0].mean() < part.width
    assert counts.count(len(parts)) >= (4 if "90% noise" in name else 5)
    assert np.mean(scores) >= LEAST_SCORES[name]


@pytest.mark.parametrize("dimension", [2, 3])
def test_noise_blobs_and_grids_hold_no_structure(dimension):
    rng = np.random.default_rng(0)
    grid = np.indices([round(4000 ** (1 / dimension))] * dimension).reshape(dimension, -1).T
    layers = [grid, rng.normal(size=(4000, dimension)), *rng.random((20, 3000, dimension))]
    assert [len(find_structures(points).dimensions) for points in layers] == [0] * 22


@pytest.mark.parametrize("seed", range(10))
def test_a_ring_is_closed(seed):
    found = find_structures(make_scene("Ring and line", seed)[0])
    ring, line = found.lines
    assert (ring[0] == ring[-1]).all()
    assert (line[0] != line[-1]).any()
    assert found.length == pytest.approx([2 * np.pi * 280, np.hypot(900, 300)], rel=0.03)


@pytest.mark.parametrize("length", [70, 100, 150])
def test_a_short_line_is_no_ring(length):
    rng = np.random.default_rng(0)
    line = rng.normal(np.outer(rng.random(80), [length, 0]) + 200, 3)
    found = find_structures(np.vstack([line, 500 * rng.random((200, 2))]))
    assert found.length == pytest.approx([length], rel=0.15)


@pytest.mark.parametrize("seed", range(4))
def test_a_thin_stretch_parts_continents_but_not_the_line(seed):
    rng = np.random.default_rng(seed)
    x = 50 + 300 * (np.repeat([0, 1, 2], [500, 80, 500]) + rng.random(1080))
    line = rng.normal(np.column_stack([x, np.full_like(x, 500)]), 3)
    found = find_structures(np.vstack([line, 1000 * rng.random((1000, 2))]))
    assert found.dimensions.tolist() == [1]
    west, east = (np.median(found.continent[rows]) for rows in (slice(500), slice(580, 1080)))
    assert {west, east} == {0, 1} == set(found.continent) - {-1}
    assert (found.continent[found.structure < 0] == -1).all()


def test_even_lines_that_cross_are_a_continent_each():
    found = find_structures(make_scene("Street grid", 0, times=3)[0])
    assert len(found.dimensions) == found.continent.max() + 1 == 10


def test_a_curved_sheet_is_one():
    rng = np.random.default_rng(0)
    turn = np.exp(2j * np.pi * rng.random(4000))
    pipe = np.column_stack([200 * turn.real, 200 * turn.imag, 600 * rng.random(4000)])
    found = find_structures(rng.normal(pipe, 3))
    assert found.dimensions.tolist() == [2]
    assert (found.dimension == 2).mean() > 0.97


@pytest.mark.parametrize("name", ["Ring and line", "Roof and wire"])
@pytest.mark.parametrize("place", [(180, -40), (20, 90)])
def test_the_globe_gives_what_the_plane_does(name, place):
    points, globe = make_scene(name, 0)[0], Globe()
    east, north = (points[:, :2] - 500).T
    bearing, start = np.degrees(np.arctan2(east, north)), np.tile(place, (len(points), 1)).T
    lon_lat = globe.geod.fwd(*start, bearing, np.hypot(east, north))[:2]
    flat = find_structures(points)
    found = find_structures(np.column_stack([*lon_lat, points[:, 2:]]), geographic=True)
    assert adjusted_rand_score(flat.structure, found.structure) > 0.95
    assert np.nansum(found.length) == pytest.approx(np.nansum(flat.length), rel=0.04)
    line = found.lines[-1]
    members = np.column_stack([*lon_lat, points[:, 2:]])[found.structure == len(found.lines) - 1]
    assert np.median(cKDTree(globe.positions(line)).query(globe.positions(members))[0]) < 8


def test_order_missing_places_and_repeats_change_nothing():
    points = make_scene("Crossing at 30°", 0)[0]
    order = np.random.default_rng(0).permutation(len(points))
    found, shuffled = find_structures(points), find_structures([*points[order], (np.nan, 1)])
    assert shuffled.structure.tolist() == [*found.structure[order], -1]
    assert shuffled.continent.tolist() == [*found.continent[order], -1]
    assert (find_structures(np.vstack([points, points])).points == 2 * found.points).all()


def test_the_settings_are_obeyed():
    points = make_scene("Ring and line", 0)[0]
    assert find_structures(points, width=3.5).width == pytest.approx([3.5, 3.5])
    assert find_structures(points, min_size=700).length == pytest.approx([1759], rel=0.02)
    half = find_structures(points, land_share=0.5)
    assert (half.continent >= 0).sum() == pytest.approx(half.points.sum() / 2, rel=0.1)


@pytest.mark.parametrize(
    ("points", "arguments", "message"),
    [([[0] * 4], {}, "2 or 3 dimensions"), ([[0, 0]], {"width": 0}, "width must be over 0")],
)
def test_bad_input_is_named(points, arguments, message):
    with pytest.raises(InputError, match=message):
        find_structures(points, **arguments)


@settings(max_examples=60)
@given(awkward_points(most=400, dimensions=(2, 3)))
def test_awkward_points_give_a_consistent_result(points):
    found = find_structures(points)
    assert np.bincount(found.structure + 1)[1:].tolist() == sorted(found.points, reverse=True)
    assert np.isfinite(found.width).all()
    assert all(np.isfinite(line).all() for line in found.lines)
