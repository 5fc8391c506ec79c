"""Following lines from patch to patch.

A walk takes the one best step each time, so it goes straight over a crossing and never forks.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Integers, norms
from ..progress import Progress
from ..space.neighbours import search_tree
from .courses import Course
from .patches import Patches

# Steps, in reaches of the patch that they start from: the shortest, the usual and the longest.
SHORT_STEP, STEP, LONG_STEP = 0.25, 0.6, 2.5
# Radians by which two patches may miss a common arc, and by which that arc may turn.
MOST_MISS, MOST_TURN = 0.2, 1.0
# Small patches follow a line best, so evidence counts only up to this.
PLENTY = 30.0
# Patches whose widths differ by more than this factor are not of one line.
WIDTH_FACTOR = 2.2
# A patch is spent if it lies within so many widths of a step, and this near to parallel.
SPENT_WIDTHS, SPENT_COSINE = 2.5, 0.95


def follow_lines(patches: Patches, progress: Progress) -> Iterator[Course]:
    """The rough course of each line, the plainest first. One line may show at several widths."""
    walk = _Walk(patches)
    order = np.argsort(-walk.merit, kind="stable")
    for rows in progress.chunks(len(order), 200):
        for first in order[rows].tolist():
            if not walk.is_spent[first] and len(chain := walk.chain_from(first)) > 1:
                found = patches[np.array(chain)]
                yield Course(found.foot, found.reach, found.width, is_ring=False)


class _Walk:
    def __init__(self, patches: Patches) -> None:
        self.patches, self.tree = patches, search_tree(patches.foot)
        self.log_width = np.log(patches.width)
        self.merit = np.log(np.minimum(patches.evidence, PLENTY)) - 0.5 * np.log(patches.reach)
        self.is_spent = np.zeros(len(patches), bool)

    def chain_from(self, first: int) -> list[int]:
        onward, back = (self._go(first, way * self.patches.axis[first]) for way in (1, -1))
        return [*back[::-1], first, *onward]

    def _go(self, here: int, heading: Floats) -> list[int]:
        """The patches ahead, up to the line's end or a stretch that has been walked."""
        chain, axis = list[int](), self.patches.axis
        while True:
            near = self._alike(here)
            step, cost = self._steps(here, heading, near)
            best = cost.argmin()
            there = int(near[best]) if cost[best] < np.inf else here
            is_over = there == here or self.is_spent[there]
            self._spend(here, there, near)
            if is_over:
                return chain
            heading = axis[there] * np.sign(axis[there] @ step[best])
            chain.append(here := there)

    def _alike(self, here: int) -> Integers:
        radius = LONG_STEP * self.patches.reach[here]
        near = np.array(self.tree.query_ball_point(self.patches.foot[here], radius))
        return near[np.abs(self.log_width[near] - self.log_width[here]) < np.log(WIDTH_FACTOR)]

    def _steps(self, here: int, heading: Floats, near: Integers) -> tuple[Floats, Floats]:
        """The direction to each patch, and how badly it follows on; inf if it can't."""
        patches = self.patches
        step = patches.foot[near] - patches.foot[here]
        length = np.maximum(norms(step), 1e-9 * patches.reach[here])
        step /= length[:, None]
        axis = patches.axis[near]
        axis = axis * np.sign(np.einsum("ij,ij->i", axis, step))[:, None]
        # On an arc, the chord runs midway between the tangents at its ends.
        slack = MOST_MISS / 2 + np.minimum(patches.width[near], patches.width[here]) / length
        miss = norms(heading + axis - 2 * (step @ heading)[:, None] * step) / 2 / slack
        turn = norms(axis - heading) / MOST_TURN
        stride = length / patches.reach[here]
        cost = (
            miss**2
            + 4 * turn**2
            + np.log(np.maximum(stride, SHORT_STEP) / STEP) ** 2
            + (self.log_width[near] - self.log_width[here]) ** 2
            - self.merit[near]
        )
        can = (miss < 1) & (turn < 1) & (stride > SHORT_STEP) & (step @ heading > 0.7)
        return step, np.where(can, cost, np.inf)

    def _spend(self, here: int, there: int, near: Integers) -> None:
        """Mark the patches that show the same stretch as a step, or as a patch at an end."""
        patches = self.patches
        offset = patches.foot[near] - patches.foot[here]
        step = patches.foot[there] - patches.foot[here]
        if here == there:
            step = patches.axis[here] * patches.reach[here] * 2 * SHORT_STEP
            offset += step / 2
        square = step @ step
        share = offset @ step / square
        turn = np.sqrt(max(0, 1 - (patches.axis[here] @ patches.axis[there]) ** 2))
        room = SPENT_WIDTHS * patches.width[here] + np.sqrt(square) * turn / 8
        is_beside = (share >= 0) & (share <= 1) & (norms(offset - share[:, None] * step) < room)
        cosine = np.abs(patches.axis[near] @ step) / np.sqrt(square)
        self.is_spent[near[is_beside & (cosine > SPENT_COSINE - turn**2 / 4)]] = True
        self.is_spent[[here, there]] = True
