"""Ways through a network when a path costs its longest leg. They follow the spanning tree."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

from ..arrays import Floats, Integers, least_of_each
from ..distances.costs import ROUNDING
from ..progress import Progress
from ..space.neighbours import search_tree
from .network import Ends, Network
from .sums import Ways

BATCH_PAIRS = 100_000


class RootedTree:
    """A tree hung from node 0, with leaps of 1, 2, 4, … steps up and the longest leg in each."""

    def __init__(self, count: int, start: Integers, end: Integers, length: Floats) -> None:
        links = csr_matrix((np.ones(len(start), bool), (start, end)), (count, count))
        parent = np.maximum(breadth_first_order(links, 0, directed=False)[1], 0)
        longest = np.zeros(count)
        longest[np.where(parent[start] == end, start, end)] = length
        self.leaps, self.depth = [(parent, longest)], np.minimum(np.arange(count), 1)
        while (parent != 0).any():
            self.depth = self.depth + self.depth[parent]
            parent, longest = parent[parent], np.maximum(longest, longest[parent])
            self.leaps.append((parent, longest))

    def longest_between(self, one: Integers, other: Integers) -> Floats:
        climb = self.depth[one] - self.depth[other]
        one, other = np.where(climb < 0, other, one), np.where(climb < 0, one, other)
        most = np.zeros(len(one))
        for bit, (up, longest) in enumerate(self.leaps):
            rows = np.flatnonzero(np.abs(climb) >> bit & 1)
            most[rows], one[rows] = np.maximum(most[rows], longest[one[rows]]), up[one[rows]]
        for up, longest in reversed(self.leaps):
            rows = np.flatnonzero(up[one] != up[other])
            most[rows] = np.maximum(
                most[rows], np.maximum(longest[one[rows]], longest[other[rows]])
            )
            one[rows], other[rows] = up[one[rows]], up[other[rows]]
        last = self.leaps[0][1]
        return np.where(one == other, most, np.maximum(most, np.maximum(last[one], last[other])))

    def path(self, one: int, other: int) -> Integers:
        parent, depth = self.leaps[0][0].item, self.depth.item
        up, down = [one], [other]
        while up[-1] != down[-1]:
            side = up if depth(up[-1]) >= depth(down[-1]) else down
            side.append(parent(side[-1]))
        return np.array(up + down[-2::-1])


class LongestLegWays:
    def __init__(self, network: Network, sources: Ends, targets: Ends, progress: Progress) -> None:
        self.network, self.sources, self.targets = network, sources, targets
        self.length = network.lengths(*network.tree)
        progress.check()
        self.tree = RootedTree(len(network.sites), *network.tree, self.length)

    def between(
        self, source: Integers, target: Integers, with_sites: bool, progress: Progress
    ) -> Ways:
        sources, targets = self.sources, self.targets
        distance = np.empty(len(source))
        sites: list[Integers] = []
        for rows in progress.chunks(len(source), BATCH_PAIRS // (100 if with_sites else 1)):
            # Every leg of the source with every leg of the target, the shortest legs first.
            first_out, first_back = sources.first[source[rows]], targets.first[target[rows]]
            backs = targets.first[target[rows] + 1] - first_back
            tries = (sources.first[source[rows] + 1] - first_out) * backs
            pair = np.repeat(np.arange(len(tries)), tries)
            out, back = np.divmod(
                np.arange(len(pair)) - (np.cumsum(tries) - tries)[pair], backs[pair]
            )
            out, back = out + first_out[pair], back + first_back[pair]
            longest = self.tree.longest_between(sources.site[out], targets.site[back])
            longest = np.maximum(longest, np.maximum(sources.length[out], targets.length[back]))
            best = least_of_each(longest, pair, len(tries))
            distance[rows] = longest[best]
            if with_sites:
                sites += map(self.tree.path, sources.site[out[best]], targets.site[back[best]])
        return Ways(source, distance, sites)

    def from_nearest(self, with_sites: bool, progress: Progress) -> Ways:
        """Of the sources that tie, the nearest in a straight line."""
        least, targets = self._least_from_any(), self.targets.places.positions
        tree = search_tree(self.sources.places.positions)
        source, pending = np.zeros(len(targets), int), np.arange(len(targets))
        tried = 0
        while len(pending) and tried < tree.n:
            # From the first again, since sources that tie may come in another order.
            ranks = np.arange(min(3 * tried + 1, tree.n)) + 1
            is_settled = np.zeros(len(pending), bool)
            for rows in progress.part(0, 0).chunks(len(pending), 1 + BATCH_PAIRS // len(ranks)):
                own = pending[rows]
                near = tree.query(targets[own], ranks.tolist(), workers=-1)[1]
                ways = self.between(
                    near.ravel(), np.repeat(own, len(ranks)), False, progress.part(0, 0)
                )
                ties = ways.distance.reshape(near.shape) <= least[own, None] * (1 + ROUNDING)
                source[own] = near[np.arange(len(own)), ties.argmax(axis=1)]
                is_settled[rows] = ties.any(axis=1)
            pending, tried = pending[~is_settled], int(ranks[-1])
        if with_sites:
            return self.between(source, np.arange(len(targets)), True, progress)
        return Ways(source, least, [])

    def _least_from_any(self) -> Floats:
        """Each target's distance from the sources, taken together as one more node."""
        sources, targets, count = self.sources, self.targets, len(self.network.sites)
        best = least_of_each(sources.length, sources.site, count)
        best = best[best >= 0]
        start = np.append(self.network.tree[0] + 1, np.zeros(len(best), int))
        end = np.append(self.network.tree[1], sources.site[best]) + 1
        length = np.append(self.length, sources.length[best])
        # Ranks stand in for lengths, since SciPy would drop a leg of length 0.
        order = np.argsort(length)
        ranked = csr_matrix(
            (np.arange(len(order)) + 1.0, (start[order], end[order])), (count + 1,) * 2
        )
        kept = order[minimum_spanning_tree(ranked).data.astype(int) - 1]
        from_any = RootedTree(count + 1, start[kept], end[kept], length[kept]).leaps[-1][1][1:]
        return np.minimum.reduceat(
            np.maximum(from_any[targets.site], targets.length), targets.first[:-1]
        )
