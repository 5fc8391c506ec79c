"""From a route over cells to a smooth curve of least cost, by Newton steps along its normals."""

from __future__ import annotations

import numpy as np
from scipy.linalg import solve_banded
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit, logsumexp

from ..arrays import Floats, Mask, norms, unit_vectors
from ..progress import Progress
from .surface import Surface

# In cells: the spacing of vertices, the longest move of one, and the move that counts as none.
SPACING, LONGEST_MOVE, AT_REST = 0.5, 1.5, 2e-3
FEWEST_VERTICES = 40
MOST_ROUNDS = 120


def relax(surface: Surface, route: Floats, beta: float, progress: Progress) -> Floats:
    """The curve, as spots. It never touches a barred cell, and is no dearer than the route."""
    curve = route = _subdivided(route)
    if not np.ptp(route, axis=0).any():
        return route[[0, -1]]
    count = max(FEWEST_VERTICES, int(norms(np.diff(route, axis=0)).sum() / SPACING))
    pace = 1.0
    last: Floats = np.zeros(0)
    for _ in range(MOST_ROUNDS):
        progress.check()
        even = _resampled(curve, count)
        curve = curve if _is_barred(surface, even).any() else even
        move, normal = _newton_move(surface, curve, beta)
        turned_back = len(last) == len(move) and move @ last < 0
        pace, last = (pace / 2 if turned_back else min(1, 1.3 * pace)), move
        curve = _moved(surface, curve, pace * move[:, None] * normal)
        if pace * np.abs(move).max() < AT_REST:
            break
    # The spline blurs sharp edges, so on a rough raster the route itself can be the better.
    return min(curve, route, key=lambda line: log_cost(surface, line, beta))


def log_cost(surface: Surface, curve: Floats, beta: float) -> float:
    """ln ∫ density^−β ds."""
    return float(logsumexp(_segment_costs(surface, curve[:-1], curve[1:], beta, order=1)))


def _segment_costs(surface: Surface, tail: Floats, head: Floats, beta: float, order: int) -> Floats:
    middle = (tail + head) / 2
    return np.log(surface.step_lengths(middle, head - tail)) - beta * surface.height_at(
        middle, order
    )


def _newton_move(surface: Surface, curve: Floats, beta: float) -> tuple[Floats, Floats]:
    """How far each vertex should go along its normal, and the normals.

    A vertex's equation is divided by the cost of its two segments, so β can be large.
    """
    step = np.diff(curve, axis=0)
    tangent = gaussian_filter1d(np.gradient(curve, axis=0), 2, axis=0, mode="nearest")
    normal = unit_vectors(tangent)[:, ::-1] * [1, -1]
    nudge = 0.02 * np.maximum(norms(step), 1e-6)[:, None]

    def cost(tail: int, head: int) -> Floats:
        ends = curve[:-1] + tail * nudge * normal[:-1], curve[1:] + head * nudge * normal[1:]
        return _segment_costs(surface, *ends, beta, order=3)

    here, left, right, twisted = cost(0, 0), cost(1, 1), cost(-1, -1), cost(-1, 1) - cost(1, -1)
    slope, twist = (left - right) / (2 * nudge[:, 0]), twisted / (2 * nudge[:, 0])
    bend = (left + right - 2 * here) / nudge[:, 0] ** 2
    middle = (curve[:-1] + curve[1:]) / 2
    tension = (surface.step_lengths(middle, normal[1:]) / surface.step_lengths(middle, step)) ** 2
    stiffness = tension + (np.maximum(bend, 0) + slope**2) / 2

    after = expit(np.diff(here))
    before = 1 - after
    force = -(before * (slope + twist)[:-1] + after * (slope - twist)[1:]) / 2
    bands = np.zeros((3, len(curve)))
    bands[1] = np.concatenate([[1], before * stiffness[:-1] + after * stiffness[1:], [1]])
    bands[0, 2:], bands[2, :-2] = -after * tension[1:], -before * tension[:-1]
    force = np.pad(force, 1)

    # Vertices that would run aground are held, and the rest are solved for again.
    is_held = np.zeros(len(curve), bool)
    for _ in range(4):
        bands[0, 1:][is_held[:-1]] = bands[2, :-1][is_held[1:]] = force[is_held] = 0
        move = solve_banded((1, 1), bands, force)
        move *= min(1, LONGEST_MOVE / max(np.abs(move).max(), 1e-12))
        trial = curve + np.clip(move, -0.1, 0.1)[:, None] * normal
        aground = _is_barred(surface, trial) & ~is_held
        if not aground.any():
            break
        is_held |= aground
    return move, normal


def _moved(surface: Surface, curve: Floats, shift: Floats) -> Floats:
    """The curve after a shift, made shorter where it would touch a barred cell."""
    for attempt in range(60):
        aground = _is_barred(surface, curve + shift)
        if not aground.any():
            return curve + shift
        shift[aground] *= 0.5 if attempt < 6 else 0
    return curve


def _is_barred(surface: Surface, curve: Floats) -> Mask:
    """Whether a vertex ends a segment that is too long, or whose box meets a barred cell."""
    row, column = surface.cells(curve)
    is_clear = np.abs(np.diff(curve, axis=0)).max(axis=1) <= 1
    for rows in (row[:-1], row[1:]):
        is_clear &= surface.is_open[rows, column[:-1]] & surface.is_open[rows, column[1:]]
    return ~(np.append(is_clear, True) & np.append(True, is_clear))


def _subdivided(line: Floats) -> Floats:
    """The same line, with no segment longer than the spacing."""
    parts = np.ceil(norms(np.diff(line, axis=0)) / SPACING).astype(int)
    known = np.append(0, np.cumsum(parts))
    return np.column_stack([np.interp(np.arange(known[-1] + 1), known, axis) for axis in line.T])


def _resampled(line: Floats, count: int) -> Floats:
    along = np.append(0, np.cumsum(norms(np.diff(line, axis=0))))
    return np.column_stack(
        [np.interp(np.linspace(0, along[-1], count), along, axis) for axis in line.T]
    )
