"""Leading lines straight over each other. At a slanted crossing, a walk may have changed lines."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Integers, norms, unit_vectors
from ..space.neighbours import search_tree
from .courses import NODES_PER_REACH, Course, joined

# Lines touch within so many widths. An arm's heading is taken over so many nodes beyond that.
TOUCH, ARM = 5.0, 3 * NODES_PER_REACH // 2
# Radians of turning that a swap must save.
SAVING = 0.15


def straightened(courses: Sequence[Course]) -> list[Course]:
    """Wherever two lines touch and part again, they swap arms if that is straighter."""
    lines = [course for course in courses if not course.is_ring]
    for _ in range(len(lines)):
        if not _swap_some(lines):
            break
    return lines + [course for course in courses if course.is_ring]


def _swap_some(lines: list[Course]) -> bool:
    """In place, and at most once for each line."""
    nodes = np.concatenate([line.nodes for line in lines])
    owner, tree = np.repeat(np.arange(len(lines)), list(map(len, lines))), search_tree(nodes)
    swapped: set[int] = set()
    for one, line in enumerate(list(lines)):
        distance, near = tree.query(line.nodes, min(len(nodes), 12))
        touches = distance < np.hypot(TOUCH * line.width, line.spacing / 2)[:, None]
        for other in set(owner[near[touches]].tolist()) - {one}:
            touching = np.flatnonzero((touches & (owner[near] == other)).any(axis=1))
            for run in np.split(touching, np.flatnonzero(np.diff(touching) > ARM) + 1):
                if not swapped & {one, other} and (pair := _swapped(line, lines[other], run)):
                    lines[one], lines[other] = pair
                    swapped |= {one, other}
    return bool(swapped)


def _swapped(line: Course, other: Course, touching: Integers) -> tuple[Course, Course] | None:
    own = touching[[0, -1]]
    across = norms(other.nodes - line.nodes[own, None]).argmin(axis=1)
    if across[0] > across[1]:
        other, across = other.reversed(), len(other) - 1 - across
    if min(own[0], across[0], len(line) - 1 - own[1], len(other) - 1 - across[1]) < ARM:
        return None
    ours, theirs = _headings(line, own), _headings(other, across)
    as_they_are = norms(ours[0] - ours[1]) + norms(theirs[0] - theirs[1])
    if norms(ours - theirs[::-1]).sum() > as_they_are - SAVING:
        return None
    heads, tails = zip(*(_arms(*both) for both in ((line, own), (other, across))))
    return joined([heads[0], tails[1]], False), joined([heads[1], tails[0]], False)


def _headings(line: Course, ends: Integers) -> Floats:
    """Into the stretch between two nodes, and out of it."""
    return unit_vectors(
        line.nodes[ends + np.array([0, ARM])] - line.nodes[ends - np.array([ARM, 0])]
    )


def _arms(line: Course, ends: Integers) -> tuple[Course, Course]:
    return line.between(0, ends[0]), line.between(ends[1], len(line) - 1)
