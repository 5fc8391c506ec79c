"""Longitudes on a map of the globe, which spans the 360° that start at its `west` edge."""

from __future__ import annotations

import numpy as np

from ..arrays import Floats, Integers, Mask

# No segment spans more degrees than this, so it looks the same in any projection.
LONGEST_STEP = 1.0
# Halvings of a long segment. One that passes close by a pole, where longitude runs fast, takes all.
MOST_HALVINGS = 14


def wrapped(longitude: Floats, west: float) -> Floats:
    """Longitudes moved by whole turns onto the map."""
    return longitude - 360 * np.floor((longitude - west) / 360)


def unwrapped(line: Floats, west: float) -> Floats:
    """The line with no jumps in longitude, starting on the map."""
    line = line.copy()
    jumps = np.diff(line[:, 0], prepend=wrapped(line[0, 0], west))
    line[:, 0] -= 360 * np.cumsum(np.round(jumps / 360))
    return line


def long_steps(line: Floats) -> Integers:
    step = np.diff(line, axis=0)
    return np.flatnonzero(np.abs(wrapped(step[:, 0], -180)) + np.abs(step[:, 1]) > LONGEST_STEP)


def put_on_map(vertices: Floats, stops: Integers, west: float) -> Mask:
    """Wrap the vertices of many lines in place. Only lines with a long step, or one over the seam,
    need more care, and those are marked."""
    vertices[:, 0] = wrapped(vertices[:, 0], west)
    is_long = np.append(np.abs(np.diff(vertices[:, :2], axis=0)).sum(axis=1) > LONGEST_STEP, False)
    is_long[stops - 1] = False
    return np.logical_or.reduceat(is_long, np.append(0, stops[:-1]))
