"""Heights for ends that have none."""

from __future__ import annotations

import numpy as np

from ..arrays import Floats
from ..space.ground import Ground
from ..space.neighbours import search_tree
from ..space.sites import has_location


def with_heights(ground: Ground, ends: Floats, points: Floats) -> Floats:
    """The (n, 3) ends, with each missing height taken from the point that is nearest from above."""
    ends, points = ends.copy(), points[has_location(points)]
    lacking = has_location(ends[:, :2]) & ~has_location(ends)
    if not len(points):
        ends[lacking, 2] = 0
    elif lacking.any():
        points = points[np.lexsort(points.T)]
        flat_points, flat_ends = (ground.positions(own[:, :2]) for own in (points, ends[lacking]))
        ends[lacking, 2] = points[search_tree(flat_points).query(flat_ends)[1], 2]
    return ends
