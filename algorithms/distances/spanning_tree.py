"""The exact minimum spanning tree over all pairs of sites, without looking at all pairs.

Borůvka's rounds: each piece takes its cheapest way out. The table of neighbours usually
shows that way, and proves it: a leg that is not in a site's row is longer than the row's last.
Where it proves nothing, a search over pairs of boxes settles the matter.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from ..arrays import Floats, Integers, Mask, follow, label_count, least_of_each, norms
from ..progress import Progress
from ..space.neighbours import Neighbours, find_neighbours
from .boxes import Boxes, box_sites

# Legs that count the same are ordered by length, through a term too small to reorder others.
TIE_BREAK = 1e-10
# Pairs of boxes handled at a time; bounds the search's memory.
BATCH_PAIRS = 8192
# Any number gives the same tree; this one gives it soonest.
TREE_NEIGHBOURS = 10


@dataclass(frozen=True)
class Legs:
    """How long the leg between two sites counts as: max(length × stretch, both cores)."""

    positions: Floats
    core: Floats
    stretch: Floats | None = None  # for each site; a leg takes the larger of its two

    def stretched(self, start: Integers, end: Integers, length: Floats | None = None) -> Floats:
        if length is None:
            length = norms(self.positions.take(start, axis=0) - self.positions.take(end, axis=0))
        if self.stretch is None:
            return length
        return length * np.maximum(self.stretch.take(start), self.stretch.take(end))

    def cost(self, start: Integers, end: Integers, length: Floats | None = None) -> Floats:
        """What the legs count as, plus the tie-break. The arguments broadcast."""
        length = self.stretched(start, end, length)
        cost = np.maximum(length, self.core.take(end))
        np.maximum(cost, self.core.take(start), out=cost)
        cost += TIE_BREAK * length
        return cost


def spanning_tree(
    legs: Legs, neighbours: Neighbours, progress: Progress
) -> tuple[Integers, Integers]:
    """The two ends of each leg of the tree, in no particular order."""
    forest = _Forest(legs, neighbours, progress)
    sites = forest.count
    starts, ends = [np.empty(0, int)], [np.empty(0, int)]
    while forest.count > 1:
        progress.reach(1 - np.log(forest.count) / np.log(sites))
        start, end = forest.merge_round()
        starts.append(start)
        ends.append(end)
    return np.concatenate(starts), np.concatenate(ends)


def shortest_tree(positions: Floats, progress: Progress) -> tuple[Integers, Integers]:
    """The spanning tree of plain lengths."""
    count = min(TREE_NEIGHBOURS, max(0, len(positions) - 1))
    neighbours = find_neighbours(positions, count, progress.part(0, 0.5))
    legs = Legs(positions, np.zeros(len(positions)))
    return spanning_tree(legs, neighbours, progress.part(0.5, 1))


def nearest_other_piece(
    positions: Floats, piece: Integers, progress: Progress
) -> tuple[Integers, Integers]:
    """The two ends of the shortest leg out of each of two or more pieces, numbered from 0."""
    order = cKDTree(positions, compact_nodes=False).indices
    no_neighbours = Neighbours(np.empty((len(order), 0), int), np.empty((len(order), 0)))
    forest = _Forest(Legs(positions[order], np.zeros(len(order))), no_neighbours, progress)
    forest.piece = piece[order]
    exits = _Exits(forest.piece, label_count(piece))
    forest.search(exits, np.ones(len(order), bool))
    return order[exits.start], order[exits.end]


class _Exits:
    """The cheapest known way out of each piece."""

    def __init__(self, piece: Integers, count: int) -> None:
        self.piece = piece
        self.cost = np.full(count, np.inf)
        self.start = np.zeros(count, int)
        self.end = np.zeros(count, int)

    def offer(self, start: Integers, end: Integers, cost: Floats) -> None:
        """Take those of some legs between pieces that are the cheapest yet."""
        piece = self.piece.take(start)
        np.minimum.at(self.cost, piece, cost)
        best = np.flatnonzero((cost == self.cost.take(piece)) & (cost < np.inf))
        self.start[piece[best]], self.end[piece[best]] = start[best], end[best]


class _Forest:
    """The pieces so far, and what is known of each site's cheapest leg to another piece."""

    def __init__(self, legs: Legs, neighbours: Neighbours, progress: Progress) -> None:
        self.legs, self.neighbours, self.progress = legs, neighbours, progress
        self.count = len(legs.core)
        self.piece: Integers = np.arange(self.count, dtype=np.int32)
        # Each site's cheapest listed leg out, when its row was last read.
        self.listed_end = self.piece.copy()
        self.listed_cost = np.zeros(self.count)
        self.on_border: Integers = np.arange(self.count)
        # No unlisted leg from a site to another piece costs less than this.
        last = neighbours.distance[:, -1:].max(axis=1, initial=0)
        last = legs.stretched(self.piece, self.piece, last)
        self.unlisted_cost = np.maximum(last, legs.core)

    @cached_property
    def boxes(self) -> Boxes:
        return box_sites(self.legs.positions)

    def merge_round(self) -> tuple[Integers, Integers]:
        """Join pieces by their cheapest exits, and return the legs used."""
        exits = self._listed_exits()
        in_doubt = self.unlisted_cost < exits.cost.take(self.piece)
        waits = np.zeros(self.count, bool)
        waits[self.piece[in_doubt]] = True
        # A search costs much the same for few pieces as for many, so let doubts gather.
        if waits.mean() > 0.7:
            self.search(exits, in_doubt)
            np.maximum(self.unlisted_cost, exits.cost.take(self.piece), out=self.unlisted_cost)
            waits[:] = False
        return self._join(exits, waits)

    def _listed_exits(self) -> _Exits:
        exits = _Exits(self.piece, self.count)
        sites = self.on_border
        piece, end = self.piece.take(sites), self.listed_end.take(sites)
        cost = self.listed_cost.take(sites)
        leaves = self.piece.take(end) != piece
        exits.offer(sites[leaves], end[leaves], cost[leaves])
        # A row's next leg costs no less than its last, so most rows needn't be read again.
        stale = sites[~leaves & (cost < exits.cost.take(piece))]
        for first in range(0, len(stale), self.neighbours.chunk_rows):
            self.progress.check()
            self._read_rows(stale[first : first + self.neighbours.chunk_rows])
        exits.offer(stale, self.listed_end.take(stale), self.listed_cost.take(stale))
        self.on_border = sites[self.listed_cost.take(sites) < np.inf]
        return exits

    def _read_rows(self, sites: Integers) -> None:
        end = self.neighbours.index.take(sites, axis=0).astype(np.intp)
        cost = self.legs.cost(sites[:, None], end, self.neighbours.distance.take(sites, axis=0))
        np.putmask(cost, self.piece.take(end) == self.piece.take(sites)[:, None], np.inf)
        best = cost.argmin(axis=1) + np.arange(len(sites)) * cost.shape[1]
        self.listed_end[sites], self.listed_cost[sites] = end.take(best), cost.take(best)

    def search(self, exits: _Exits, in_doubt: Mask) -> None:
        """Offer every leg from a site in doubt that could beat its piece's exit."""
        boxes, piece = self.boxes, self.piece
        # Sites next in order are near each other, which gives every piece an exit to beat.
        before = np.flatnonzero(np.diff(piece))
        self._offer(exits, np.append(before, before + 1), np.append(before + 1, before))
        lowest, highest = (boxes.summarise(end, piece) for end in (np.minimum, np.maximum))
        sole_piece = np.where(lowest == highest, lowest, -1)
        floor = boxes.summarise(np.minimum, np.minimum(self.listed_cost, self.unlisted_cost))
        ceiling = boxes.summarise(np.maximum, np.where(in_doubt, exits.cost.take(piece), 0))
        stretch = self.legs.stretch
        stretch = np.ones(len(floor)) if stretch is None else boxes.summarise(np.minimum, stretch)
        any_site = boxes.summarise(np.minimum, np.arange(len(piece)))

        pending = [(np.array([1]), np.array([1]))]
        while pending:
            self.progress.check()
            here, there = pending.pop()
            own = sole_piece[here]
            to_beat = np.minimum(ceiling[here], np.where(own < 0, np.inf, exits.cost[own]))
            least = boxes.gaps(here, there) * np.maximum(stretch[here], stretch[there])
            keep = np.maximum(least, np.maximum(floor[here], floor[there])) < to_beat
            keep &= (own < 0) | (own != sole_piece[there])
            kept = np.flatnonzero(keep)
            if not len(kept):
                continue
            # Near pairs first: the exits that they find rule out the far ones.
            kept = kept[np.argsort(least[kept], kind="stable")]
            here, there = here[kept], there[kept]
            if here[0] >= boxes.first_leaf:
                # Most sites of a leaf can't beat their piece's exit, as it is by now.
                start = boxes.leaf_sites[here - boxes.first_leaf]
                own = piece.take(start)
                is_open = in_doubt.take(start) & (own != sole_piece[there, None])
                start, there, own = start[is_open], there[is_open.nonzero()[0]], own[is_open]
                least = boxes.gaps_from(self.legs.positions.take(start, axis=0), there)
                is_open = np.maximum(least * stretch[there], floor[there]) < exits.cost.take(own)
                ends = boxes.leaf_sites[there[is_open] - boxes.first_leaf]
                self._offer(exits, start[is_open, None], ends)
                continue
            self._offer(exits, any_site[here], any_site[there])
            here = (2 * here[:, None] + [0, 0, 1, 1]).ravel()
            there = (2 * there[:, None] + [0, 1, 0, 1]).ravel()
            for first in reversed(range(0, len(here), BATCH_PAIRS)):
                batch = slice(first, first + BATCH_PAIRS)
                pending.append((here[batch], there[batch]))

    def _offer(self, exits: _Exits, start: Integers, end: Integers) -> None:
        cost, piece = self.legs.cost(start, end), self.piece.take(start)
        better = (piece != self.piece.take(end)) & (cost < exits.cost.take(piece))
        start, end = np.broadcast_arrays(start, end)
        exits.offer(start[better], end[better], cost[better])

    def _join(self, exits: _Exits, waits: Mask) -> tuple[Integers, Integers]:
        pieces = np.arange(self.count)
        target = np.where(waits, pieces, self.piece.take(exits.end))
        # Exits can run in a circle only if all cost the same, so any one of them may go.
        arrows = csr_matrix((np.ones(self.count), target, np.arange(self.count + 1)))
        arrows.resize(self.count, self.count)
        count, circle = connected_components(arrows, connection="strong")
        on_circle = np.flatnonzero(circle[target] == circle)
        roots = least_of_each(on_circle.astype(float), circle[on_circle], count)
        roots = on_circle[roots[roots >= 0]]
        target[roots] = roots
        is_root = target == pieces
        self.piece = (np.cumsum(is_root, dtype=np.int32) - 1)[follow(target)].take(self.piece)
        self.count = len(roots)
        return exits.start[~is_root], exits.end[~is_root]
