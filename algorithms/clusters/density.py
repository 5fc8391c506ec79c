"""The density at a place, from its nearest sites.

It is the density of sites times their mean weight. Heights are natural logs of densities.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from ..arrays import Floats
from ..space.neighbours import Neighbours
from ..space.sites import Sites

# Sites closer than this have no square to divide by.
SHORTEST_LENGTH = 1e-150


@dataclass(frozen=True)
class Yardstick:
    """Turns a length into a height: the density of an even spread whose cores are that long."""

    dimension: int
    height_of_unit: float

    def height(self, length: Floats) -> Floats:
        return self.height_of_unit - self.dimension * np.log(np.maximum(length, SHORTEST_LENGTH))

    def length(self, height: Floats) -> Floats:
        return np.exp((self.height_of_unit - height) / self.dimension)


@dataclass(frozen=True)
class Density:
    """The estimate at every site."""

    spacing: Floats  # root mean square distance to the neighbours
    core: Floats  # the spacing that typical weights would need for the same density
    stretch: Floats | None  # what weights multiply lengths by; None where all weigh the same
    yardstick: Yardstick
    noise: float  # standard error of a height


def estimate_density(sites: Sites, neighbours: Neighbours, dimension: int, unit: float) -> Density:
    """Weight per `unit`, squared or cubed. A single site is taken to fill one such cell."""
    count = neighbours.count
    typical_weight = float(np.median(sites.weight))
    per_cell = np.log(typical_weight) + dimension * np.log(unit)
    if not count:
        return Density(np.array([unit]), np.array([unit]), None, Yardstick(dimension, per_cell), 1)

    yardstick = Yardstick(dimension, per_cell + _unit_spacing_height(dimension, count))
    spacing = root_mean_square(neighbours.distance)
    if np.ptp(sites.weight) == 0:
        return Density(spacing, spacing, None, yardstick, count**-0.5)

    shared, own, effective_count = _weigh_neighbourhoods(sites, neighbours)
    # What a heavy site keeps to itself covers its own share of the ground, however lonely it is.
    crowding = np.maximum(dimension * np.log(spacing / np.median(spacing)), 0)
    with np.errstate(divide="ignore"):
        log_weight = np.logaddexp(np.log(shared), np.log(own) + crowding)
    core = spacing * np.exp((np.log(typical_weight) - log_weight) / dimension)
    stretch = (typical_weight / shared) ** (1 / dimension)
    return Density(spacing, core, stretch, yardstick, effective_count**-0.5)


def root_mean_square(distance: Floats) -> Floats:
    mean_square = np.einsum("ij,ij->i", distance, distance) / distance.shape[1]
    return np.maximum(np.sqrt(mean_square), SHORTEST_LENGTH)


def _unit_spacing_height(dimension: int, count: int) -> float:
    """The log density of a Poisson spread whose mean squared distance to neighbours is 1.

    The ball out to the j-th neighbour holds an expected mass that is Gamma(j) distributed.
    """
    rank = np.arange(1, count + 1)
    mean_square = np.exp(gammaln(rank + 2 / dimension) - gammaln(rank)).mean()
    log_ball = dimension / 2 * np.log(np.pi) - gammaln(dimension / 2 + 1)
    return dimension / 2 * np.log(mean_square) - log_ball


def _weigh_neighbourhoods(sites: Sites, neighbours: Neighbours) -> tuple[Floats, Floats, float]:
    """The mean weight round each site, what the site keeps to itself, and the effective count.

    A site shares no more than a usual neighbourhood weighs, so a city doesn't raise its villages.
    The mean stops once it has covered enough features, so counts on a coarse grid stay sharp.
    """
    count, total = neighbours.count, len(sites)
    chunks = [slice(i, i + neighbours.chunk_rows) for i in range(0, total, neighbours.chunk_rows)]
    usual = np.concatenate([np.median(sites.weight[neighbours.index[c]], axis=1) for c in chunks])
    capped = np.minimum(sites.weight, (count + 1) * usual)
    mean, effective = np.empty(total), np.empty(total)
    for rows in chunks:
        near = np.column_stack([np.arange(*rows.indices(total)), neighbours.index[rows]])
        features, weight = sites.count[near], capped[near]
        used = np.clip((count + 1 - (features.cumsum(axis=1) - features)) / features, 0, 1)
        mean[rows] = (used * weight).sum(axis=1) / used.sum(axis=1)
        share = weight / weight.sum(axis=1, keepdims=True)
        effective[rows] = 1 / (share**2).sum(axis=1)
    return mean, sites.weight - capped, float(np.median(effective)) * count / (count + 1)
