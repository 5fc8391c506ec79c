"""From points to a surface, by a Gaussian kernel."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d

from ..arrays import Floats, norms, weighted_quantiles
from ..errors import InputError, check_number
from ..progress import SILENT, Progress
from ..space.ground import Globe, Ground, choose_ground
from ..space.sites import Sites, as_points, as_weights, gather_sites, has_location
from .surface import Surface, check_cell_count

CELLS_PER_BANDWIDTH = 4
# In bandwidths: the ground kept round the points, and the kernel's reach.
MARGIN, REACH = 3, 6
# Empty ground has this share of the peak density, so that it is dear but can be crossed.
FLOOR = 1e-6
# A bandwidth that is chosen is widened until the grid has no more cells than this on a side.
USUAL_SIDE = 1500
# A point this many times as far out as nine in ten is a stray, and doesn't stretch the grid.
STRAY = 20


def smooth_points(
    points: ArrayLike,
    *,
    covering: ArrayLike = (),
    weights: ArrayLike | None = None,
    bandwidth: float | None = None,
    geographic: bool | Globe = False,
    progress: Progress = SILENT,
) -> Surface:
    """The density of 2-D points, on a grid that also covers some other places.

    The bandwidth is the kernel's standard deviation, by default that of the points × n^(−1/6).
    """
    check_number("The bandwidth", bandwidth, np.finfo(float).tiny)
    rows, others, ground = as_points(points), as_points(covering), choose_ground(geographic)
    if {rows.shape[1], others.shape[1]} != {2}:
        raise InputError("A surface needs points with two coordinates.")
    sites = gather_sites(rows, as_weights(weights, len(rows)), ground, count_once=False)
    if not len(sites):
        raise InputError("No point has both a location and a weight, so there is no density.")
    offset = norms(sites.positions - np.median(sites.positions, axis=0))
    is_near = offset <= (STRAY * weighted_quantiles(offset, sites.count, [0.9])[0] or np.inf)
    covered = np.vstack([sites.coordinates[is_near], ground.tidy(others[has_location(others)])])
    if bandwidth is None:
        span = float(np.ptp(ground.positions(covered), axis=0).max()) * (np.pi if geographic else 1)
        least = CELLS_PER_BANDWIDTH * span / USUAL_SIDE
        bandwidth = max(_rule_of_thumb(sites, is_near), least) or 1.0

    blank = _blank_surface(ground, covered, bandwidth)
    progress.reach(0.3)
    density = _spread(blank, _bin(blank, sites), bandwidth, progress.part(0.4, 1))
    density *= ground.density_unit**2
    return Surface(density + FLOOR * density.max(), blank.bounds, blank.geographic)


def _rule_of_thumb(sites: Sites, is_near: np.ndarray) -> float:
    positions, weight = sites.positions[is_near], sites.weight[is_near]
    share = weight / weight.sum()
    variance = share @ norms(positions - share @ positions) ** 2 / 2
    return float(np.sqrt(variance) * (share**2 / sites.count[is_near]).sum() ** (1 / 6))


def _blank_surface(ground: Ground, covered: Floats, bandwidth: float) -> Surface:
    low, high, unit = covered.min(axis=0), covered.max(axis=0), np.full(2, bandwidth)
    if isinstance(ground, Globe):
        # The grid leaves out the widest stretch of longitude that holds nothing.
        longitude = np.sort(covered[:, 0])
        widest = np.diff(longitude, prepend=longitude[-1] - 360).argmax()
        low[0], high[0] = longitude[widest], longitude[widest - 1] + (360 if widest else 0)
        unit = np.degrees(unit / ground.semi_major)
        # Cheap ways bow towards the pole, as great circles do.
        bow = np.cos(np.radians(min(high[0] - low[0], 180) / 2))
        vertex = np.degrees(np.arctan(np.tan(np.radians([low[1], high[1]])) / bow))
        low[1] = max(-90, min(low[1], vertex[0]) - MARGIN * unit[1])
        high[1] = min(90, max(high[1], vertex[1]) + MARGIN * unit[1])
        margin = MARGIN * unit[0] / np.cos(np.radians(max(-low[1], high[1])))
        low[0], high[0] = low[0] - margin, high[0] + margin
        if high[0] - low[0] > 180:
            low[0], high[0] = -180, 180
        unit[0] /= np.cos(np.radians(np.clip(0, low[1], high[1])))
    else:
        low, high = low - MARGIN * unit, high + MARGIN * unit
    columns, rows = np.maximum(np.ceil((high - low) / unit * CELLS_PER_BANDWIDTH), 8)
    check_cell_count(rows * columns)
    geographic = ground if isinstance(ground, Globe) else False
    return Surface(
        np.zeros((int(rows), int(columns))), (low[0], low[1], high[0], high[1]), geographic
    )


def _bin(surface: Surface, sites: Sites) -> Floats:
    """The weight in each cell, each site's being shared among the four centres round it."""
    spots, (rows, columns) = surface.spots(sites.coordinates), surface.shape
    weight, spots = sites.weight[has_location(spots)], spots[has_location(spots)]
    corner, total = np.floor(spots).astype(int), np.zeros(rows * columns)
    for step in np.ndindex(2, 2):
        row, column = (corner + step).T
        column = column % columns if surface.wraps else column.clip(0, columns - 1)
        share = (1 - np.abs(spots - corner - step)).prod(axis=1)
        total += np.bincount(row.clip(0, rows - 1) * columns + column, weight * share, len(total))
    return total.reshape(rows, columns)


def _spread(surface: Surface, weight: Floats, bandwidth: float, progress: Progress) -> Floats:
    """Weight per square unit of ground. On the globe each row has cells of its own width."""
    rows, columns = surface.shape
    metric = surface.metric(np.column_stack([np.arange(rows), np.zeros(rows)]))
    tall, wide = np.sqrt(metric[0]), np.sqrt(metric[2])
    mode = "wrap" if surface.wraps else "constant"
    for row in np.flatnonzero(weight.any(axis=1)):
        progress.reach(row / rows)
        cells = min(bandwidth / wide[row], columns)
        weight[row] = gaussian_filter1d(weight[row], cells, mode=mode, truncate=REACH)
    # Dividing by the smoothed area keeps an even spread even, up to the poles.
    edge = "reflect" if 90 in np.abs(surface.bounds[1::2]) and surface.geographic else "constant"
    cells = bandwidth / tall.mean()
    area = gaussian_filter1d(tall * wide, cells, mode="reflect", truncate=REACH)
    return gaussian_filter1d(weight, cells, axis=0, mode=edge, truncate=REACH) / area[:, None]
