"""How pieces of land merge as the sea falls.

     4             Leaves are basins: a summit and all that climbs to it.
   /   \\           Every other node is a pass, where two pieces become one.
  3     \\          Children come before parents, and passes run from high to low.
 / \\     \\         A site belongs to the node that stands for its piece of land
0   1     2        at the moment when it surfaces.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Integers, Mask, connected_pieces, follow, label_count, relabel


@dataclass(frozen=True)
class MergeTree:
    """A binary tree over basins. Pass p is node `basins + p`."""

    parent: Integers  # of each node; the root is its own
    children: Integers  # (passes, 2)
    shores: Integers  # (passes, 2): the basin on each side of the pass
    pass_height: Floats
    source: Integers  # each pass's place in the arrays that the tree was built from

    @property
    def basins(self) -> int:
        return len(self.pass_height) + 1

    @property
    def nodes(self) -> int:
        return len(self.parent)

    @property
    def merge_height(self) -> Floats:
        """For each node, the height at which it merges into its parent."""
        return np.append(self.pass_height[self.parent[:-1] - self.basins], -np.inf)

    def node_at(self, basin: Integers, height: Floats) -> Integers:
        """The node that holds each basin when the sea is just above the matching height."""
        top = np.append(np.full(self.basins, np.inf), self.pass_height)
        node = basin.copy()
        climbing = np.flatnonzero(self.merge_height[basin] > height)
        at, target = basin[climbing], height[climbing]
        leaps = [self.parent]
        while not np.array_equal(further := leaps[-1][leaps[-1]], leaps[-1]):
            leaps.append(further)
        for leap in reversed(leaps):
            at = np.where(top[leap].take(at) > target, leap.take(at), at)
        node[climbing] = at
        return node

    def totals(self, node: Integers, amount: Floats | Integers | None = None) -> Floats:
        """For each node, the sum of the amounts that sit at it or under it."""
        total = np.bincount(node, amount, self.nodes).tolist()
        for parent, (left, right) in enumerate(self.children.tolist(), self.basins):
            total[parent] += total[left] + total[right]
        return np.array(total, float)

    def highest(self, value: Floats) -> Floats:
        """For each node, the greatest of the nodes' values at it or under it."""
        best = value.tolist()
        for parent, (left, right) in enumerate(self.children.tolist(), self.basins):
            best[parent] = max(best[parent], best[left], best[right])
        return np.array(best)

    def highest_peak(self, peak: Floats) -> Floats:
        """The same, given values for the basins alone."""
        return self.highest(np.append(peak, np.full(self.basins - 1, -np.inf)))

    def key_pass(self, peak: Floats) -> Floats:
        """For each basin, the height of its highest way to one with a higher peak, or -inf."""
        rank = np.argsort(np.argsort(peak, kind="stable"))
        lower = self.highest_peak(rank.astype(float))[self.children].min(axis=1).astype(int)
        height = np.full(self.basins, -np.inf)
        height[lower] = self.pass_height
        return height[rank]

    def top_of(self, is_top: Mask) -> Integers:
        """For each node, the first marked node on its way up; the root if there is none."""
        return follow(np.where(is_top, np.arange(self.nodes), self.parent))

    def spans(self) -> tuple[Integers, Integers]:
        """Where each node's basins start and stop, in a row that has the larger child first."""
        width = self.totals(np.arange(self.basins)).astype(int).tolist()
        start = [0] * self.nodes
        for parent, pair in reversed(list(enumerate(self.children.tolist(), self.basins))):
            small, large = sorted(pair, key=width.__getitem__)
            start[large], start[small] = start[parent], start[parent] + width[large]
        return np.array(start), np.add(start, width)

    def split(self, is_cut: Mask) -> Integers:
        """A number for each basin, shared by those that no cut pass parts."""
        return connected_pieces(self.basins, *self.shores[~is_cut].T)

    def flood(self, seed: Integers) -> Integers:
        """Spread labels from some basins to the rest (marked -1) over the highest passes."""
        seeded = np.flatnonzero(seed >= 0)
        piece = self.split((self.totals(seeded)[self.children] > 0).all(axis=1))
        label = np.full(label_count(piece), -1)
        label[piece[seeded]] = seed[seeded]
        return relabel(piece, label)


def build_merge_tree(shores: Integers, height: Floats) -> MergeTree:
    """The tree of the passes that join pairs of basins, which must form a spanning tree."""
    order = np.argsort(-height, kind="stable")
    basins = len(height) + 1
    newest = list(range(2 * basins - 1))
    merged = []
    for node, pair in enumerate(shores[order].tolist(), basins):
        for side in pair:
            while newest[side] != side:
                newest[side] = newest[newest[side]]
                side = newest[side]
            newest[side] = node
            merged.append(side)
    children = np.array(merged, int).reshape(-1, 2)
    parent = np.arange(2 * basins - 1)
    parent[children] = np.arange(basins, len(parent))[:, None]
    return MergeTree(parent, children, shores[order], height[order], order)
