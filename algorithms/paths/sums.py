"""Ways through a network, for the costs that are summed along a path."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers, norms
from ..distances.router import Routes, build_router
from ..progress import Progress
from .network import Ends, Network


@dataclass(frozen=True)
class Ways:
    """For each pair or target, the best way by at least one site. The direct leg may beat it."""

    source: Integers
    distance: Floats
    sites: list[Integers]  # empty unless asked for


class SummedWays:
    """Sources only lead out and targets only lead in, so neither is a stepping stone."""

    def __init__(self, network: Network, sources: Ends, targets: Ends, progress: Progress) -> None:
        self.cost, self.count = network.cost, len(network.sites)
        self.sources, self.targets = sources.places.positions, targets.places.positions
        start, end = network.search.between_sites(progress.part(0, 0.95))
        length = network.lengths(start, end)
        self.source_node, out = _nodes(sources, self.count)
        self.target_node, back = _nodes(targets, self.count + len(sources.places))
        progress.check()
        self.router = build_router(
            self.count + len(sources.places) + len(targets.places),
            np.concatenate([start, end, self.source_node[sources.owner[out]], targets.site[back]]),
            np.concatenate([end, start, sources.site[out], self.target_node[targets.owner[back]]]),
            self.cost.log_cost(
                np.concatenate([length, length, sources.length[out], targets.length[back]])
            ),
        )

    def between(
        self, source: Integers, target: Integers, with_sites: bool, progress: Progress
    ) -> Ways:
        nodes = self.source_node[source], self.target_node[target]
        return self._ways(source, self.router.between(*nodes, with_sites, progress))

    def from_nearest(self, with_sites: bool, progress: Progress) -> Ways:
        """Of the sources that tie, the nearest in a straight line."""
        routes = self.router.from_nearest(self.source_node, self.target_node, with_sites, progress)
        source_at, target_at = np.full((2, len(self.router.first)), -1)
        source_at[self.source_node] = np.arange(len(self.source_node))
        target_at[self.target_node] = np.arange(len(self.target_node))
        ways = self._ways(source_at[routes.origin], routes)
        for node, reached in self.router.ties(self.source_node, progress):
            own = target_at[reached][target_at[reached] >= 0]
            gaps = [
                norms(self.targets[own] - self.sources[s])
                for s in (source_at[node], ways.source[own])
            ]
            ways.source[own[gaps[0] < gaps[1]]] = source_at[node]
        if with_sites:
            moved = np.flatnonzero(ways.source != source_at[routes.origin])
            for target, sites in zip(
                moved, self.between(ways.source[moved], moved, True, progress).sites
            ):
                ways.sites[target] = sites
        return ways

    def _ways(self, source: Integers, routes: Routes) -> Ways:
        sites = [nodes[nodes < self.count] for nodes in routes.nodes]
        return Ways(source, self.cost.length(routes.log_cost), sites)


def _nodes(ends: Ends, first_node: int) -> tuple[Integers, Integers]:
    """Each end's node, which is its site if it stands on one, and the legs that are then needed."""
    node = first_node + np.arange(len(ends.places))
    node[ends.owner[ends.length == 0]] = ends.site[ends.length == 0]
    return node, np.flatnonzero(ends.length)
