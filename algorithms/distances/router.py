"""Cheapest routes in a directed graph whose legs' costs are given as logs.

In floating point a large cost swallows small ones, and the route among the small legs is then
arbitrary. Where that happens, the search is done again in whole numbers of any size. That is slow
on a large graph, so for a few routes there the swallowed stretches are searched again instead.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from heapq import heappop, heappush

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import breadth_first_order, dijkstra

from ..arrays import Floats, Integers, Mask, follow
from ..progress import Progress

# The dearest leg costs e to this, and none less than e to its negative.
LOG_RANGE = 680
GREATEST = float(np.finfo(float).max)
# A leg under this share of its route's cost is as good as swallowed.
SWALLOWED = 1e-12
LEGS_PER_MENDED_ROUTE = 500_000
# Whole-number costs: a wider gap between two, in bits, is closed up; and all fit in this memory.
WIDEST_GAP = 128
MOST_BITS = 8e9


@dataclass(frozen=True)
class Routes:
    """For each target: its route's origin (-1 if it has none), log cost and nodes."""

    origin: Integers
    log_cost: Floats
    nodes: list[Integers]  # empty unless asked for


@dataclass(frozen=True)
class Router:
    """A graph in compressed rows: node i's legs are `first[i]` to `first[i + 1]`."""

    first: Integers
    end: Integers
    log_cost: Floats  # inf for a leg that is barred

    def between(
        self, start: Integers, end: Integers, with_nodes: bool, progress: Progress
    ) -> Routes:
        """Routes for pairs of nodes, with one search for each distinct start."""
        origin, log_cost = np.empty(len(start), int), np.empty(len(start))
        nodes = [start[:0]] * (len(start) if with_nodes else 0)
        order = np.argsort(start, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(start[order], prepend=-1)))[1:]
        for pairs, step in zip(groups, progress.shares([1] * len(groups))):
            found = self.from_nearest(start[pairs[:1]], end[pairs], with_nodes, step)
            origin[pairs], log_cost[pairs] = found.origin, found.log_cost
            for route, pair in zip(found.nodes, pairs):
                nodes[pair] = route
        return Routes(origin, log_cost, nodes)

    def from_nearest(
        self, sources: Integers, targets: Integers, with_nodes: bool, progress: Progress
    ) -> Routes:
        """Each target's route from whichever source is cheapest."""
        progress.reach(0)
        graph, unit = self._rounded
        total, before, origin = self._search(sources)
        origin, reached = np.maximum(origin[targets], -1), total[targets]
        nodes = _trace_back(before, targets, origin >= 0) if with_nodes else []
        is_sound = not ((reached > 0) & (reached < np.exp(-LOG_RANGE) / SWALLOWED)).any()
        if any(_swallowed(total[route]).any() for route in nodes):
            is_few = graph.nnz > LEGS_PER_MENDED_ROUTE * len(nodes)
            if is_sound := is_few and not self._is_clipped:
                nodes = [self._mended(route, total[route], progress) for route in nodes]
        if is_sound:
            with np.errstate(divide="ignore"):
                return Routes(origin, np.log(reached) + unit, nodes)

        before, log_total = self._search_exactly(sources, targets[origin >= 0], progress)
        root = follow(np.where(before < 0, np.arange(len(before)), before))
        nodes = _trace_back(before, targets, origin >= 0) if with_nodes else []
        return Routes(np.where(origin >= 0, root[targets], -1), log_total[targets], nodes)

    def ties(self, sources: Integers, progress: Progress) -> Iterator[tuple[int, Integers]]:
        """Each source that ties with another somewhere, and all nodes to which none is cheaper."""
        graph, _ = self._rounded
        if len(sources) < 2 or self._is_clipped:
            return
        total, _, origin = self._search(sources)
        start = np.repeat(np.arange(len(total)), np.diff(self.first))
        is_tight = total[start] + graph.data <= total[self.end] * (1 + SWALLOWED)
        start, end = start[is_tight], self.end[is_tight]
        meets = origin[start] != origin[end]
        tight = csr_matrix((np.ones(len(start)), (start, end)), graph.shape)
        for source in np.union1d(origin[start[meets]], origin[end[meets]]).tolist():
            progress.check()
            yield source, breadth_first_order(tight, source, return_predecessors=False)

    def _search(
        self, sources: Integers, limit: float = GREATEST
    ) -> tuple[Floats, Integers, Integers]:
        """Each node's rounded cost, the node before it, and its source.

        The limit must be finite, or SciPy 1.10 steps along barred legs.
        """
        return dijkstra(self._rounded[0], True, sources, True, limit=limit, min_only=True)

    def _mended(self, route: Integers, totals: Floats, progress: Progress) -> Integers:
        """The route with each run of swallowed legs searched again on its own."""
        edges = np.flatnonzero(np.diff(_swallowed(totals), prepend=False, append=False))
        parts, done = [], 0
        for low, high in edges.reshape(-1, 2):
            progress.check()
            limit = 2 * (high - low) * SWALLOWED * totals[-1]
            ends = route[[low, high]]
            total, before, _ = self._search(ends[:1], limit)
            (run,) = _trace_back(before, ends[1:], np.ones(1, bool))
            parts += [route[done:low], self._mended(run, total[run], progress)]
            done = high + 1
        return np.concatenate([*parts, route[done:]])

    @cached_property
    def _rounded(self) -> tuple[csr_matrix, float]:
        """The graph with plain costs, and the log of their unit."""
        top = float(self.log_cost.max(initial=-np.inf, where=self.log_cost < np.inf))
        top = top if np.isfinite(top) else 0.0
        cost = np.subtract(self.log_cost, top, dtype=float)
        cost += LOG_RANGE
        np.exp(np.maximum(cost, -LOG_RANGE, out=cost), out=cost)
        return csr_matrix((cost, self.end, self.first), (len(self.first) - 1,) * 2), top - LOG_RANGE

    @cached_property
    def _is_clipped(self) -> bool:
        """Whether some leg is too cheap to have a rounded cost of its own."""
        return bool(self._rounded[0].data.min(initial=np.inf) < np.exp(1 - LOG_RANGE))

    @cached_property
    def _whole(self) -> tuple[Integers, Integers]:
        """Each leg's cost as digits shifted left. A barred leg has no digits."""
        is_open = self.log_cost < np.inf
        bits = np.maximum(self.log_cost[is_open].astype(float), -GREATEST / 2) / np.log(2)
        powers, power = np.unique(np.floor(bits), return_inverse=True)
        closed_up = np.cumsum(np.minimum(np.diff(powers, prepend=powers[0]), WIDEST_GAP))
        # On a huge graph the range is squeezed too, as a smaller exponent would.
        squeeze = min(1.0, MOST_BITS / len(self.first) / max(1, closed_up[-1]))
        fraction, shift = bits - powers[power], closed_up[power] * squeeze
        carry, fraction = np.divmod(fraction * squeeze + shift % 1, 1)
        digits, shifts = np.zeros((2, len(is_open)), np.int64)
        digits[is_open], shifts[is_open] = np.exp2(fraction + 52), np.floor(shift) + carry
        return digits, shifts

    def _search_exactly(
        self, sources: Integers, targets: Integers, progress: Progress
    ) -> tuple[Integers, Floats]:
        """Dijkstra's search until the targets are reached: each node's last, and its log cost."""
        (digits, shifts), count = self._whole, len(self.first) - 1
        before, log_total = np.full(count, -1), np.full(count, np.inf)
        best, wanted = dict.fromkeys(sources.tolist(), 0), set(targets.tolist())
        queue = [(0, source, -1, -1) for source in sorted(best)]
        while wanted:
            total, node, last, leg = heappop(queue)
            if total != best[node]:
                continue
            progress.check()
            best[node], before[node] = -1, last
            log_total[node] = (
                -np.inf if last < 0 else np.logaddexp(log_total[last], self.log_cost[leg])
            )
            wanted.discard(node)
            low, high = self.first[node : node + 2].tolist()
            legs = (column[low:high].tolist() for column in (self.end, digits, shifts))
            for leg, (onward, value, shift) in enumerate(zip(*legs), low):
                known = best.get(onward)
                if value and known != -1:
                    offer = total + (value << shift)
                    if known is None or offer < known:
                        best[onward] = offer
                        heappush(queue, (offer, onward, node, leg))
        return before, log_total


def build_router(count: int, start: Integers, end: Integers, log_cost: Floats) -> Router:
    """A router over `count` nodes and legs that run one way."""
    order = csr_matrix((np.arange(len(start)), (start, end)), (count, count))
    return Router(order.indptr, order.indices, log_cost[order.data])


def _swallowed(totals: Floats) -> Mask:
    """For each leg of a route, given the running totals of its cost."""
    return np.diff(totals) < SWALLOWED * totals[-1:]


def _trace_back(before: Integers, targets: Integers, is_reached: Mask) -> list[Integers]:
    """The nodes from the origin to each target; none for one that was not reached."""
    routes, last = [], before.item
    for node in np.where(is_reached, targets, -1).tolist():
        route = []
        while node >= 0:
            route.append(node)
            node = last(node)
        routes.append(np.array(route[::-1], int))
    return routes
