"""The engine: arrays in, frozen dataclasses out. It works with or without QGIS.

The density of the points is *terrain*. A *site* is a distinct location, and a *leg* a straight
step between two. Ground under the *sea level* is sea; a connected piece of what stays dry is an
*island*, and its edge is its *shore*, or as a polygon its *coast*. An island's densest point is
its *peak*, the highest way to another island crosses a *pass*, and *prominence* is how far the
pass lies under the peak. Islands that are close by path distance form a *continent*.
A *structure* is a line or a sheet that points scatter about.

Labels run from 0, and -1 is sea. Densities are per km² with `geographic=True`, and otherwise in
the array's own units. Bad input raises `InputError`.
"""

from .clusters.continents import Archipelago, find_continents
from .clusters.measures import find_passes, measure_continents, measure_islands, measure_isolation
from .clusters.sea_levels import SeaLevels, find_sea_levels, islands_at
from .clusters.spectrum import spectral_embedding
from .clusters.terrain import Terrain, build_terrain
from .coasts.cluster_tree import trace_cluster_tree
from .coasts.coasts import trace_coasts
from .distances.costs import Cost
from .errors import InputError
from .linkage.links import Links
from .linkage.records import link_measures, link_records
from .paths.all_pairs import g_distances
from .paths.geodesics import find_geodesics
from .paths.neighbourhood import find_graph
from .paths.paths import find_catchments, find_paths
from .paths.smoothing import smooth_points
from .paths.surface import Surface
from .progress import Cancelled, Progress
from .space.ground import Globe
from .structures.structures import Structures, find_structures

__all__ = [
    "Archipelago",
    "Cancelled",
    "Cost",
    "Globe",
    "InputError",
    "Links",
    "Progress",
    "SeaLevels",
    "Structures",
    "Surface",
    "Terrain",
    "build_terrain",
    "find_catchments",
    "find_continents",
    "find_geodesics",
    "find_graph",
    "find_passes",
    "find_paths",
    "find_sea_levels",
    "find_structures",
    "g_distances",
    "islands_at",
    "link_measures",
    "link_records",
    "measure_continents",
    "measure_islands",
    "measure_isolation",
    "smooth_points",
    "spectral_embedding",
    "trace_cluster_tree",
    "trace_coasts",
]
