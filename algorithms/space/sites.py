"""From the caller's rows to sites: distinct locations, in an order of their own."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import cKDTree

from ..arrays import Floats, Integers, Mask, least_of_each
from ..errors import InputError
from .ground import Ground


@dataclass(frozen=True)
class Sites:
    """Locations that count. Their order depends on where they are, never on the rows' order.

    It is the order of a balanced KD-tree: halving a run of sites halves a box of space.
    """

    coordinates: Floats  # (sites, dimension)
    positions: Floats
    count: Integers  # rows that stand there
    weight: Floats  # their total weight
    of_row: Integers  # -1 for a row with no location or no weight

    def __len__(self) -> int:
        return len(self.count)

    @property
    def first_row(self) -> Integers:
        """The first of the caller's rows at each site."""
        rows = np.flatnonzero(self.of_row >= 0)
        return rows[least_of_each(np.zeros(len(rows)), self.of_row[rows], len(self))]


def as_points(points: ArrayLike) -> Floats:
    """The caller's points as an (n, d) array."""
    array = _as_numbers(points, "points")
    if array.shape == (0,):
        return array.reshape(0, 2)
    if array.ndim != 2 or array.shape[1] == 0:
        raise InputError(f"The points must be an (n, d) array, not one of shape {array.shape}.")
    return array


def as_weights(weights: ArrayLike | None, count: int) -> Floats:
    """The caller's weights, one for each of `count` rows. A missing one counts for nothing."""
    if weights is None:
        return np.ones(count)
    array = _as_numbers(weights, "weights")
    if array.shape != (count,):
        raise InputError(f"There are {count} points, but the weights have shape {array.shape}.")
    bad = np.flatnonzero((array < 0) | np.isinf(array))
    if len(bad):
        raise InputError(
            f"A weight can't be negative or infinite, but row {bad[0]} has {array[bad[0]]:g}."
        )
    return np.nan_to_num(array)


def has_location(points: Floats) -> Mask:
    return np.isfinite(points).all(axis=1)


def gather_sites(points: Floats, weights: Floats, ground: Ground, count_once: bool) -> Sites:
    """Merge rows that share a location. With `count_once` they stand for one average row."""
    rows = np.flatnonzero(has_location(points) & (weights > 0))
    coordinates = ground.tidy(points.take(rows, axis=0))
    order = _sorted_order(coordinates, weights[rows])
    rows, coordinates = rows[order], coordinates.take(order, axis=0)
    is_new = np.ones(len(rows), bool)
    is_new[1:] = np.any([column[1:] != column[:-1] for column in coordinates.T], axis=0)
    place = np.cumsum(is_new) - 1
    count, weight = np.bincount(place), np.bincount(place, weights[rows]).astype(float)
    if count_once:
        count, weight = np.ones_like(count), weight / count

    coordinates = coordinates.compress(is_new, axis=0)
    positions = ground.positions(coordinates)
    order = cKDTree(positions, compact_nodes=False).indices if len(rows) else rows
    site = np.empty_like(order)
    site[order] = np.arange(len(order))
    of_row = np.full(len(points), -1)
    of_row[rows] = site[place]
    return Sites(
        coordinates.take(order, axis=0),
        positions.take(order, axis=0),
        count[order],
        weight[order],
        of_row,
    )


def _as_numbers(values: ArrayLike, name: str) -> Floats:
    try:
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {name} must be an array of numbers: {error}") from error


def _sorted_order(coordinates: Floats, weights: Floats) -> Integers:
    """Rows by coordinates, then weight. Only rows that tie on x pay for the slow full sort."""
    order = np.argsort(coordinates[:, 0])
    same = np.diff(coordinates[order, 0]) == 0
    tied = np.flatnonzero(np.append(same, False) | np.append(False, same))
    rows = order[tied]
    order[tied] = rows[np.lexsort((weights[rows], *coordinates[rows].T[::-1]))]
    return order
