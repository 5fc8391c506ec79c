"""The spectral step on a matrix of distances: affinities, Laplacians, embedding and labels."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh, qr

from ..arrays import Floats, Integers
from ..errors import InputError, check_choice, check_number, check_whole_number

LAPLACIANS = ("symmetric", "random walk", "unnormalised")
# The affinity is (1 + (distance / scale)² / TAIL)^-TAIL: a Gaussian whose tail never reaches 0.
TAIL = 16


def log_affinity(log_ratio: Floats) -> Floats:
    """The log affinity at the log of distance ÷ scale."""
    return -TAIL * np.logaddexp(0, 2 * log_ratio - np.log(TAIL))


def laplacian_matrix(affinity: Floats, mass: Floats, normalised: bool) -> Floats:
    """The symmetric form of the Laplacian of cells, each standing for `mass` equal points."""
    degree = affinity @ mass
    root = np.sqrt(mass / degree if normalised else mass)
    return np.diag(np.ones(len(mass)) if normalised else degree) - root[:, None] * affinity * root


def embed(affinity: Floats, mass: Floats, count: int, laplacian: str) -> Floats:
    """For each cell, its points' entries in the Laplacian's first `count` eigenvectors."""
    matrix = laplacian_matrix(affinity, mass, laplacian != "unnormalised")
    # The whole spectrum, since solvers for a part of it stumble on repeated eigenvalues.
    vectors = eigh(matrix, driver="evd")[1][:, :count] / np.sqrt(mass)[:, None]
    if laplacian == "random walk":
        return vectors / np.sqrt(affinity @ mass)[:, None]
    return vectors


def label_rows(embedding: Floats) -> Integers:
    """A cluster for each column, by pivoted QR (Damle, Minden and Ying): no random start."""
    count = min(embedding.shape)
    pivots = qr(embedding.T, mode="r", pivoting=True)[1][:count]
    left, _, right = np.linalg.svd(embedding[pivots].T, full_matrices=False)
    label = np.abs(embedding @ left @ right).argmax(axis=1)
    label[pivots] = np.arange(count)
    return label


def spectral_embedding(
    distances: ArrayLike, count: int, scale: float, laplacian: str = "symmetric"
) -> Floats:
    """The (n, count) embedding of n points, from their (n, n) distances.

    Points much nearer than `scale` have affinity 1. The columns are the Laplacian's eigenvectors,
    least eigenvalue first.
    """
    matrix = np.asarray(distances, float)
    check_choice("laplacian", laplacian, LAPLACIANS)
    check_whole_number("The count", count)
    check_number("The scale", scale, np.finfo(float).tiny)
    is_square = matrix.ndim == 2 and matrix.shape[0] == matrix.shape[1]
    if not (is_square and (matrix >= 0).all() and np.allclose(matrix, matrix.T)):
        raise InputError("The distances must be a symmetric matrix with no NaN or negative entry.")
    if count > len(matrix):
        raise InputError(f"The count, {count}, is more than the {len(matrix)} points.")
    with np.errstate(divide="ignore"):
        affinity = np.exp(log_affinity(np.log(matrix / scale)))
    return embed(affinity, np.ones(len(matrix)), count, laplacian)
