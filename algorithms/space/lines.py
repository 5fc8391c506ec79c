"""Lines as a map can draw them: on the globe, curved and split at the map's seam."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ..arrays import Floats, runs
from .ground import Globe, Ground
from .seams import MOST_HALVINGS, long_steps, put_on_map, unwrapped


def drawn_lines(
    ground: Ground, lines: Iterable[Floats], west: float = -180.0
) -> list[list[Floats]]:
    """The parts of each line. One of a single vertex has length 0, and an empty one no parts."""
    drawn = [[line if len(line) > 1 else line[[0, 0]]] if len(line) else [] for line in lines]
    present = [parts for parts in drawn if parts]
    if isinstance(ground, Globe) and present:
        vertices = np.concatenate([line for (line,) in present])
        stops = np.cumsum([len(line) for (line,) in present])
        needs_care = put_on_map(vertices, stops, west)
        for parts, line, careful in zip(present, runs(vertices, stops), needs_care):
            parts[:] = _split(_curved(ground, line), west) if careful else [line]
    return drawn


def _curved(globe: Globe, line: Floats) -> Floats:
    for _ in range(MOST_HALVINGS):
        if not len(long := long_steps(line)):
            break
        start, end = line[long, :2].T.tolist(), line[long + 1, :2].T.tolist()
        bearing, _, length = globe.geod.inv(start[0], start[1], end[0], end[1])
        middle = (line[long] + line[long + 1]) / 2
        halfway = [metres / 2 for metres in length]
        middle[:, 0], middle[:, 1], _ = globe.geod.fwd(start[0], start[1], bearing, halfway)
        line = np.insert(line, long + 1, middle, axis=0)
    return line


def _split(line: Floats, west: float) -> list[Floats]:
    line = unwrapped(line, west)
    lap = np.floor((line[:, 0] - west) / 360)
    seams = np.flatnonzero(np.diff(lap))
    before, step = line[seams], line[seams + 1] - line[seams]
    edge = west + 360 * np.maximum(lap[seams], lap[seams + 1])
    crossing = before + step * ((edge - before[:, 0]) / step[:, 0])[:, None]
    crossing[:, 0] = edge
    parts = []
    for at, (run, first) in enumerate(zip(np.split(line, seams + 1), [0, *(seams + 1)])):
        parts.append(np.vstack([crossing[max(at - 1, 0) : at], run, crossing[at : at + 1]]))
        parts[-1][:, 0] -= 360 * lap[first]
    return [part for part in parts if np.ptp(part, axis=0).any()] or parts[:1]
