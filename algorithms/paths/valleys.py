"""A surface as a graph of cells, whose cheapest routes find the valley that a geodesic takes."""

from __future__ import annotations

import numpy as np

from ..arrays import Floats, Integers
from ..distances.router import Router
from ..progress import Progress
from .surface import PAD, Surface, step_length

# The moves of a king and a knight. With all sixteen, no direction is more than 3% too long.
MOVES = [(d, a) for d in range(-2, 3) for a in range(-2, 3) if np.gcd(d, a) == 1]
BATCH_CELLS = 60_000


def grid_router(surface: Surface, beta: float, progress: Progress) -> Router:
    """A move is barred unless every cell of its bounding box is open, so no corner is cut."""
    rows, columns = surface.shape
    steepness = (beta * (surface.height.mean() - surface.height)).astype(np.float32)
    node = surface.padded(np.arange(rows * columns, dtype=np.int32).reshape(rows, columns))
    end = np.empty((rows, columns, len(MOVES)), np.int32)
    log_cost = np.empty(end.shape, np.float32)
    for band in progress.chunks(rows, 1 + BATCH_CELLS // columns):

        def shifted(grid: np.ndarray, down: int, across: int, band: slice = band) -> np.ndarray:
            return grid[band.start + PAD + down : band.stop + PAD + down, PAD + across :][
                :, :columns
            ]

        # On a plane one cell's scale is every cell's.
        spots = np.mgrid[band, :columns] if surface.geographic else np.zeros((2, 1, 1))
        metric = [m.reshape(spots.shape[1:]) for m in surface.metric(spots.reshape(2, -1).T)]
        costs = []
        for down, across in MOVES:
            crossed = {(0, 0), (down, across)}
            if 2 in (abs(down), abs(across)):
                crossed |= {(down // 2, across // 2), (down - down // 2, across - across // 2)}
            cells = [shifted(steepness, *cell) for cell in sorted(crossed)]
            top = np.maximum.reduce(cells)
            cost = top + np.log(sum(np.exp(cell - top) for cell in cells))
            cost += np.log(step_length(metric, down, across) / len(cells)).astype(np.float32)
            box = [
                (d, a)
                for d in range(min(0, down), max(0, down) + 1)
                for a in range(min(0, across), max(0, across) + 1)
            ]
            cost[~np.logical_and.reduce([shifted(surface.is_open, *cell) for cell in box])] = np.inf
            costs.append(cost)
        log_cost[band] = np.moveaxis(np.array(costs), 0, 2)
        end[band] = np.moveaxis(np.array([shifted(node, *move) for move in MOVES]), 0, 2)
    first = np.arange(0, end.size + 1, len(MOVES), dtype=np.int32)
    return Router(first, end.ravel(), log_cost.ravel())


def nodes_at(surface: Surface, spots: Floats) -> Integers:
    """The node of each spot's cell; -1 if it is barred or off the grid."""
    row, column = surface.cells(np.nan_to_num(spots))
    is_open = surface.is_open[row, column] & ~np.isnan(spots[:, 0])
    return np.where(is_open, (row - PAD) * surface.shape[1] + column - PAD, -1)


def route_spots(surface: Surface, start: Floats, nodes: Integers, end: Floats) -> Floats:
    """The line from a start through cells to an end, with no jump where the grid wraps."""
    cells = np.column_stack(np.divmod(nodes, surface.shape[1]))
    spots = np.vstack([start, cells if len(cells) > 1 else cells[:0], end])
    if surface.wraps:
        spots[:, 1] = np.unwrap(spots[:, 1], period=surface.shape[1])
    return spots
