"""The sites that structures are sought in, and the directions that are open at each place."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import chain

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import Floats, Integers, evenly_chosen, unit_vectors
from ..space.ground import Globe, Ground
from ..space.neighbours import search_tree

# The size of a ball of radius 1 in each dimension.
BALL = (1.0, 2.0, np.pi, 4 / 3 * np.pi)


@dataclass(frozen=True)
class Cloud:
    """Positions always have three columns. In dimension 2 they lie on the plane or the globe."""

    ground: Ground
    dimension: int
    positions: Floats
    width: float | None  # of every structure, if it is known
    _trees: dict[int, cKDTree] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.positions)

    def tree(self, stride: int) -> cKDTree:
        """Of every so many sites. In the sites' order, that thins them evenly."""
        if stride not in self._trees:
            self._trees[stride] = search_tree(self.positions[::stride])
        return self._trees[stride]

    def stride_for(self, places: Floats, radii: Floats, enough: float) -> int:
        """The most thinning, a power of 2, that leaves about enough sites within each radius."""
        some = evenly_chosen(len(places), 8)
        found = self.tree(1).query_ball_point(places[some], radii[some], return_length=True)
        return 2 ** int(np.log2(max(1, np.sort(found)[len(found) // 4] / enough)))

    def near(self, places: Floats, radii: Floats, stride: int = 1) -> Integers:
        """The sites within the radius of any of the places, in order."""
        found = self.tree(stride).query_ball_point(places, radii, return_sorted=False)
        sites = np.sort(np.fromiter(chain.from_iterable(found), int))
        return stride * sites[np.diff(sites, prepend=-1) > 0]

    def axes(self, places: Floats) -> Floats:
        """(places, dimension, 3): unit vectors at right angles, along which a point can move."""
        if self.dimension == 2 and isinstance(self.ground, Globe):
            return axes_from(unit_vectors(places))[:, 1:]
        return np.broadcast_to(np.eye(3)[: self.dimension], (len(places), self.dimension, 3))

    def settled(self, places: Floats) -> Floats:
        """The nearest places where a point could be."""
        if self.dimension == 2 and isinstance(self.ground, Globe):
            return self.ground.positions(self.ground.coordinates(places))
        return places

    def coordinates(self, places: Floats) -> Floats:
        if not isinstance(self.ground, Globe):
            return places[:, : self.dimension]
        return self.ground.coordinates_with_height(places)[:, : self.dimension]


def axes_from(first: Floats) -> Floats:
    """(n, d, d): for each unit vector in 2-D or 3-D, axes that start with it."""
    if first.shape[1] == 2:
        return np.stack([first, first[:, ::-1] * np.array([-1, 1], first.dtype)], axis=1)
    second = unit_vectors(np.cross(first, np.eye(3, dtype=first.dtype)[np.abs(first).argmin(1)]))
    return np.stack([first, second, np.cross(first, second)], axis=1)
