"""The course of a line: a row of nodes, and where points stand beside it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from scipy.ndimage import correlate1d

from ..arrays import Floats, Integers, Mask, norms, unit_vectors
from ..space.neighbours import search_tree

NODES_PER_REACH = 8


@dataclass(frozen=True, eq=False)
class Course:
    """A *station* is a place along it, counted in nodes. A ring's last node joins its first."""

    nodes: Floats
    reach: Floats  # at each node: how far the line can be taken for a plain curve
    width: Floats
    is_ring: bool

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def velocity(self) -> Floats:
        """The step from node to node."""
        path = self._padded(1)
        return (path[2:] - path[:-2]) / 2

    @cached_property
    def spacing(self) -> Floats:
        return np.maximum(norms(self.velocity), 1e-6 * self.reach)

    @cached_property
    def tangents(self) -> Floats:
        return unit_vectors(self.velocity)

    def at(self, values: Floats, stations: Floats) -> Floats:
        """Values at the nodes, interpolated."""
        if values.ndim == 2:
            return np.column_stack([self.at(column, stations) for column in values.T])
        if self.is_ring:
            values, stations = np.append(values, values[0]), stations % len(self)
        return np.interp(stations, np.arange(len(values)), values)

    def between(self, first: int, last: int) -> Course:
        """A stretch. On a ring it may run on past the last node."""
        nodes = np.arange(first, last + 1) % len(self)
        return Course(self.nodes[nodes], self.reach[nodes], self.width[nodes], False)

    def reversed(self) -> Course:
        return Course(self.nodes[::-1], self.reach[::-1], self.width[::-1], self.is_ring)

    def evened(self) -> Course:
        """With the same number of nodes in every reach."""
        path = np.vstack([self.nodes, self.nodes[: self.is_ring]])
        reach = self.at(self.reach, np.arange(len(path) - 1) + 0.5)
        reaches = np.append(0, np.cumsum(norms(np.diff(path, axis=0)) / reach))
        count = max(4, round(reaches[-1] * NODES_PER_REACH))
        wanted = np.linspace(0, reaches[-1], count, endpoint=not self.is_ring)
        stations = np.interp(wanted, reaches, np.arange(len(path)))
        nodes, reach, width = (
            self.at(own, stations) for own in (self.nodes, self.reach, self.width)
        )
        return Course(nodes, reach, width, self.is_ring)

    def extended(self, reaches: float) -> Course:
        """Run on straight at both ends."""
        if self.is_ring:
            return self
        beyond = reaches * self.reach[[0, -1], None] * self.tangents[[0, -1]]
        nodes = np.vstack([self.nodes[0] - beyond[0], self.nodes, self.nodes[-1] + beyond[1]])
        return Course(nodes, np.pad(self.reach, 1, "edge"), np.pad(self.width, 1, "edge"), False)

    def node_at(self, stations: Floats) -> Integers:
        node = np.round(stations).astype(int)
        return node % len(self) if self.is_ring else node.clip(0, len(self) - 1)

    def totals(self, stations: Floats, values: Floats | Mask) -> Floats:
        """At each node, the sum of the values that stand by it."""
        return 1.0 * np.bincount(self.node_at(stations), values, len(self))

    def best_runs(self, worth: Floats, cut_cost: float) -> list[tuple[int, int]] | None:
        """The first and last nodes of the runs that are worth most; None for a whole ring.

        A run goes on until it has lost the cost of a cut since its best node.
        """
        # A ring is gone round twice to find its worst stretch, and opened there.
        start = 0
        if self.is_ring:
            laps = np.cumsum(np.tile(worth, 2))
            loss = np.maximum.accumulate(laps) - laps
            if loss.max() < cut_cost and laps[-1] > 0:
                return None
            start = int(loss.argmax() + 1) % len(self)
        runs, first, last, total, best = [], start, start, 0.0, 0.0
        for node, value in enumerate([*np.roll(worth, -start).tolist(), -np.inf], start):
            total += value
            if total > best:
                best, last = total, node
            elif total <= max(0, best - cut_cost):
                if last - first >= NODES_PER_REACH / 2:
                    runs.append((first, last))
                first, last, total, best = node + 1, node + 1, 0.0, 0.0
        return runs

    def blur(self, values: Floats, nodes: float) -> Floats:
        """Values at the nodes, spread over so many nodes."""
        mode = "wrap" if self.is_ring else "constant"
        return correlate1d(values, _bell(nodes), 0, np.empty(values.shape), mode)

    def running_mean(self, values: Floats, nodes: float) -> Floats:
        return self.blur(values, nodes) / self.blur(np.ones(len(self)), nodes)

    def smoothed(self, nodes: float) -> Course:
        """What a blur takes off a bend is blurred and put back, so that the bend stays."""
        margin = 0 if self.is_ring else int(8 * nodes) + 1
        padded = self._padded(margin)
        once = self.blur(padded, nodes)
        twice = once + self.blur(padded - once, nodes)
        return replace(self, nodes=twice[margin : margin + len(self)])

    def _padded(self, margin: int) -> Floats:
        """The nodes and more. Mirrored through its ends, an open course runs straight there."""
        if self.is_ring:
            return self.nodes.take(np.arange(-margin, len(self) + margin), axis=0, mode="wrap")
        path = self.nodes
        while (more := min(margin, len(path) - 1)) > 0:
            before, after = 2 * path[0] - path[more:0:-1], 2 * path[-1] - path[-2 : -more - 2 : -1]
            path, margin = np.concatenate([before, path, after]), margin - more
        return path

    def vertices(self) -> Floats:
        """A line to draw, with its corners cut once. A ring is closed."""
        stations = np.arange(0.25, len(self) - 1 + self.is_ring, 0.5)
        inner = self.at(self.nodes, stations)
        ends = (inner[:0], inner[:1]) if self.is_ring else (self.nodes[:1], self.nodes[-1:])
        return np.vstack([ends[0], inner, ends[1]])

    def nearest_nodes(self, positions: Floats) -> Integers:
        return search_tree(self.nodes).query(positions)[1]

    def locate(self, positions: Floats, node: Integers) -> tuple[Floats, Floats]:
        """The station beside each position, given its nearest node, and the offset from there."""
        offset, tangent = (
            positions - self.nodes.take(node, axis=0),
            self.tangents.take(node, axis=0),
        )
        along = np.einsum("ij,ij->i", offset, tangent)
        return node + along / self.spacing[node], offset - along[:, None] * tangent


@cache
def _bell(nodes: float) -> Floats:
    weights = np.exp(-((np.arange(-round(4 * nodes), round(4 * nodes) + 1) / nodes) ** 2) / 2)
    return weights / weights.sum()


def joined(parts: list[Course], is_ring: bool) -> Course:
    columns = zip(*((part.nodes, part.reach, part.width) for part in parts))
    nodes, reach, width = map(np.concatenate, columns)
    return Course(nodes, reach, width, is_ring)
