"""The sites that paths may step on, and the ends that are joined to them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Integers, norms
from ..distances.candidates import LegSearch, search_legs
from ..distances.costs import Cost, check_cost
from ..distances.spanning_tree import shortest_tree
from ..errors import InputError
from ..progress import Progress
from ..space.ground import Globe, Ground
from ..space.sites import Sites, as_points, gather_sites


@dataclass(frozen=True)
class Ends:
    """Distinct places where paths start or end, and their useful legs to the network's sites.

    An end that is itself a site has the one leg, of length 0.
    """

    places: Sites
    first: Integers  # end i's legs are first[i] to first[i + 1]
    site: Integers
    length: Floats

    @property
    def owner(self) -> Integers:
        """The end that each leg belongs to."""
        return np.repeat(np.arange(len(self.places)), np.diff(self.first))


@dataclass(frozen=True)
class Network:
    ground: Ground
    sites: Sites
    given_cost: Cost
    longest: float  # no leg between sites or ends is longer
    progress: Progress  # for the spanning tree, which only some costs need

    @cached_property
    def tree(self) -> tuple[Integers, Integers]:
        return shortest_tree(self.sites.positions, self.progress)

    @cached_property
    def cost(self) -> Cost:
        return self.given_cost.fitted(lambda: self.lengths(*self.tree), self.longest)

    @cached_property
    def search(self) -> LegSearch:
        dimension = self.sites.coordinates.shape[1]
        return search_legs(self.sites.positions, self.ground, dimension, self.cost)

    def lengths(self, start: Integers, end: Integers) -> Floats:
        positions = self.sites.positions
        return self.ground.lengths(positions.take(start, axis=0), positions.take(end, axis=0))

    def join(self, places: Sites, progress: Progress) -> Ends:
        if not len(self.sites):
            return Ends(places, np.zeros(len(places) + 1, int), np.empty(0, int), np.empty(0))
        if places is self.sites:
            own = np.arange(len(places) + 1)
            return Ends(places, own, own[:-1], np.zeros(len(places)))
        gap, nearest = self.search.tree.query(places.positions, workers=-1)
        on_site, apart = np.flatnonzero(gap == 0), np.flatnonzero(gap)
        owner, site = self.search.from_places(places.positions[apart], progress)
        owner, site = np.append(on_site, apart[owner]), np.append(nearest[on_site], site)
        length = self.ground.lengths(places.positions[owner], self.sites.positions[site])
        order = np.lexsort((site, length, owner))
        first = np.searchsorted(owner[order], np.arange(len(places) + 1))
        return Ends(places, first, site[order], length[order])


def distinct_places(ground: Ground, *arrays: ArrayLike) -> list[Sites]:
    """The distinct places of each of some arrays of points. One array given twice is read once."""
    points = {id(array): as_points(array) for array in arrays}
    widths = {array.shape[1] for array in points.values() if len(array)} or {2}
    if len(widths) > 1:
        raise InputError(
            f"Points and ends must have equally many coordinates, not {sorted(widths)}."
        )
    places = {
        key: gather_sites(array.reshape(-1, *widths), np.ones(len(array)), ground, count_once=True)
        for key, array in points.items()
    }
    return [places[id(array)] for array in arrays]


def build_network(ground: Ground, places: list[Sites], cost: Cost, progress: Progress) -> Network:
    """The network of the first of some sets of places; the others are ends."""
    check_cost(cost)
    positions = np.vstack([own.positions for own in places])
    longest = float(norms(np.ptp(positions, axis=0))) if len(positions) else 0.0
    if isinstance(ground, Globe):
        longest *= np.pi / 2
    return Network(ground, places[0], cost, longest, progress)
