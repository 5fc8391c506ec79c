"""The cluster tree as nested polygons: every island that any sea level shows."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from shapely.geometry import MultiPolygon

from ..arrays import Floats, Integers
from ..clusters.branches import find_branches
from ..clusters.sea_levels import SeaLevels
from ..progress import SILENT, Progress
from ..space.shapes import drawn_area
from .mesh import build_mesh
from .tracing import trace


@dataclass(frozen=True)
class ClusterTree:
    """A row for each branch, parents first. It is an island from `level_min` to `level_max`."""

    parent: Integers  # -1 for the root
    level_min: Floats
    level_max: Floats
    points: Integers  # that are dry just over `level_min`
    shapes: list[MultiPolygon]  # round those points


def trace_cluster_tree(
    levels: SeaLevels, *, west: float = -180.0, progress: Progress = SILENT
) -> ClusterTree:
    """The branches' coasts as seen from above; see `trace_coasts`."""
    if levels.tides is None or not len(levels.sea_level):
        return ClusterTree(np.empty(0, int), np.empty(0), np.empty(0), np.empty(0, int), [])
    branches, land = find_branches(levels.tides), levels.tides.land
    sites = np.arange(len(land.sites))
    mesh = build_mesh(land, branches.of_site, sites, land.sites.coordinates, progress.part(0, 0.4))
    corners = [np.ascontiguousarray(corner) for corner in mesh.label[mesh.triangles].T]
    shapes = []
    for first, stop in enumerate(branches.stop.tolist()):
        progress.reach(0.4 + 0.6 * first / len(branches.stop))
        a, b, c = ((first <= corner) & (corner < stop) for corner in corners)
        label = np.where((first <= mesh.label) & (mesh.label < stop), 0, -1)
        on_coast = mesh.triangles.compress((a ^ b) | (a ^ c), axis=0)
        traced = trace(replace(mesh, label=label, triangles=on_coast), smooth=False)
        shapes.append(drawn_area(mesh.chart, traced.get(0, []), west))
    before = np.append(0, np.cumsum(np.bincount(branches.of_site, land.sites.count, len(shapes))))
    points = (before[branches.stop] - before[:-1]).astype(int)
    return ClusterTree(branches.parent, branches.level_min, branches.level_max, points, shapes)
