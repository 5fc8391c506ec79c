"""The arithmetic behind pictures of a result: shades on a map, and a diagram of the tree."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np

from ..arrays import Floats, Integers
from .continents import Archipelago
from .islands import Islands
from .measures import regions_with_land
from .terrain import as_density


def island_shades(result: Archipelago) -> list[int]:
    """A small number for each island that none of its neighbours in the continent has."""
    beside: dict[int, set[int]] = defaultdict(set)
    for region, islands in regions_with_land(result):
        farthest = islands.land.neighbours.index[:, -1:]
        site, column = np.nonzero(islands.of_site[farthest] != islands.of_site[:, None])
        legs = np.vstack([np.column_stack([site, farthest[site, column]]), islands.pass_legs])
        pairs = np.unique(islands.of_site[legs], axis=0)
        pairs = pairs[np.equal(*region.survey.continent[pairs].T)]
        for one, other in region.island_number[pairs].tolist():
            beside[one].add(other)
            beside[other].add(one)
    shades = [-1] * result.island_count
    for island in range(result.island_count):
        taken = {shades[other] for other in beside[island]}
        shades[island] = next(shade for shade in count() if shade not in taken)
    return shades


@dataclass(frozen=True)
class TreeDiagram:
    """A dendrogram: a stem for each island and pass, hanging from density `top` to `bottom`."""

    place: Floats  # along the row of islands; islands come first, then passes
    top: Floats
    bottom: Floats
    children: Integers  # (passes, 2): the stems that each pass joins


def tree_diagram(islands: Islands) -> TreeDiagram:
    tree = islands.tree
    place = tree.spans()[0][: tree.basins].tolist()
    for left, right in tree.children.tolist():
        place.append((place[left] + place[right]) / 2)
    top = np.append(islands.land.height[islands.summit], tree.pass_height)
    bottom = np.append(tree.merge_height[:-1], top[-1] - 1)
    return TreeDiagram(np.array(place), as_density(top), as_density(bottom), tree.children)
