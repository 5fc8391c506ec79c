from .clusters.continents import Archipelago, find_continents
from .clusters.terrain import Terrain, build_terrain
from .distances.costs import Cost
