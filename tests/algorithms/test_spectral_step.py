"""The spectral step against a plain one on the full matrix of all points."""

import numpy as np
import pytest
from scipy.linalg import eigh
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from archipelago.algorithms import (
    Cost,
    InputError,
    find_continents,
    g_distances,
    spectral_embedding,
)
from archipelago.algorithms.clusters.spectrum import LAPLACIANS
from archipelago.tests.cases import blobs, over_all_paths


def three_chains(seed, size):
    """Seven islands in three continents."""
    centres = [(0, 0), (5.5, 0), (11, 0), (0, 12), (5.5, 12), (23, 4), (23, 9.5)]
    return blobs(centres, np.random.default_rng(seed).integers(size, 2 * size, 7), seed=seed)[0]


def dense_step(distance, scale, count, laplacian="symmetric"):
    affinity = (1 + (distance / scale) ** 2 / 16) ** -16.0
    degree = np.diag(affinity.sum(axis=1))
    values, vectors = eigh(degree - affinity, None if laplacian == "unnormalised" else degree)
    rows = vectors[:, :count]
    if laplacian == "symmetric":
        rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return values, KMeans(count, n_init=10, random_state=0).fit_predict(rows / np.abs(rows).max())


@pytest.mark.parametrize("laplacian", LAPLACIANS)
@pytest.mark.parametrize("seed", range(4))
def test_longest_leg_agrees_with_the_dense_step(seed, laplacian):
    result = find_continents(three_chains(seed, 55), land_share=0.9, count=3, laplacian=laplacian)
    survey = result.regions[0].survey
    assert result.island_count > 3
    land, dry = survey.islands.land, survey.terrain.site[~result.is_sea]
    core, positions = land.density.core, land.sites.positions
    legs = np.maximum(cdist(positions, positions), np.maximum.outer(core, core))
    distance = over_all_paths(legs, np.maximum)[np.ix_(dry, dry)]
    _, labels = dense_step(distance, survey.spectrum.scale, 3, laplacian)
    assert adjusted_rand_score(labels, result.continent[~result.is_sea]) >= 0.99
    values, _ = dense_step(distance, survey.spectrum.scale, 3)
    np.testing.assert_allclose(survey.spectrum.eigenvalues[:4], values[:4], atol=0.02)


@pytest.mark.parametrize("size", [55, 110], ids=["all landmarks", "some landmarks"])
@pytest.mark.parametrize(
    "cost",
    [
        Cost("power", 2),
        Cost("power", 50),
        *(Cost(g, scale=0.3) for g in ("exponential", "quadratic", "cosh")),
    ],
    ids=repr,
)
def test_other_costs_agree_with_the_dense_step(cost, size):
    points = three_chains(1, size)
    result = find_continents(points, land_share=0.85, count=3, cost=cost)
    assert result.island_count > 3
    dry, scale = ~result.is_sea, result.regions[0].survey.spectrum.scale
    _, labels = dense_step(g_distances(points, cost)[np.ix_(dry, dry)], scale, 3)
    assert adjusted_rand_score(labels, result.continent[dry]) >= 0.99


def test_all_laplacians_take_the_same_count():
    points = three_chains(0, 100)
    counts = [find_continents(points, laplacian=kind).continent_count for kind in LAPLACIANS]
    assert counts == [counts[0]] * 3


@pytest.mark.parametrize("laplacian", LAPLACIANS)
def test_embedding_holds_the_eigenvectors(laplacian):
    points = np.random.default_rng(0).random((30, 2))
    distance = cdist(points, points)
    affinity = (1 + (distance / 0.3) ** 2 / 16) ** -16.0
    degree = affinity.sum(axis=1)
    matrix = (np.diag(degree) - affinity) / {
        "symmetric": np.sqrt(np.outer(degree, degree)),
        "random walk": degree[:, None],
        "unnormalised": 1,
    }[laplacian]
    vectors = spectral_embedding(distance, 3, 0.3, laplacian)
    values = np.sort(np.linalg.eigvals(matrix).real)[:3]
    assert np.linalg.matrix_rank(vectors) == 3
    np.testing.assert_allclose(matrix @ vectors, vectors * values, atol=1e-9)


def test_embedding_refuses_what_is_no_distance_matrix():
    with pytest.raises(InputError, match="symmetric matrix"):
        spectral_embedding([[0, 1], [2, 0]], 1, 1.0)
