"""Joining lines end to end: over gaps and crossings, and round corners."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, norms, unit_vectors
from ..space.neighbours import search_tree
from .courses import NODES_PER_REACH, Course, joined

# Ends that point at each other join over a gap of so many reaches, missing by up to this angle.
LONGEST_GAP, MOST_MISS = 3.0, 0.45
# Ends within so many reaches of each other meet, and join if the corner turns less than this.
CORNER_GAP, SHARPEST_CORNER = 1.3, np.radians(125)
# Ends whose widths differ by more than this factor are not of one line.
WIDTH_FACTOR = 5.0


def splice(courses: Sequence[Course]) -> list[Course]:
    """End 2i is the first node of line i, and end 2i + 1 its last."""
    lines = [course for course in courses if not course.is_ring]
    partner = _partners(lines) if lines else {}
    spliced, waiting = [course for course in courses if course.is_ring], set(range(len(lines)))
    # Free ends first, so that what is left is rings.
    for first in sorted(range(2 * len(lines)), key=partner.__contains__):
        parts, end = [], first
        while end >= 0 and end // 2 in waiting:
            waiting.remove(end // 2)
            parts.append(lines[end // 2].reversed() if end % 2 else lines[end // 2])
            end = partner.get(end ^ 1, -1)
        if parts:
            spliced.append(_joined(parts, is_ring=end == first))
    return spliced


def _partners(lines: Sequence[Course]) -> dict[int, int]:
    """The end that each end joins, the straightest pairs first."""
    place = np.concatenate([line.nodes[[0, -1]] for line in lines])
    heading = unit_vectors(place - np.concatenate([_inside(line) for line in lines]))
    reach = np.concatenate([line.reach[[0, -1]] for line in lines])
    width = np.concatenate([line.width[[0, -1]] for line in lines])
    length = np.repeat([line.spacing.sum() for line in lines], 2)
    near = search_tree(place).query_ball_point(place, LONGEST_GAP * reach)
    one, other = np.repeat(np.arange(len(place)), list(map(len, near))), np.concatenate(near)
    step = place[other] - place[one]
    gap, wide = norms(step), np.maximum(width[one], width[other])
    aside = (norms(step - gap[:, None] * way) for way in (heading[one], -heading[other]))
    miss = np.maximum(*aside) / (gap + 4 * wide)
    chord = unit_vectors(heading[one] - heading[other])
    have_passed = norms(step + gap[:, None] * chord) < 4 * wide + gap / 4
    # The two ends of a ring may have grown past each other.
    miss[have_passed & (one // 2 == other // 2) & (4 * gap < length[one])] = 0
    turn = np.arccos(np.einsum("ij,ij->i", heading[one], -heading[other]).clip(-1, 1))
    shorter = np.minimum(length[one], length[other])
    bridges = (miss < MOST_MISS) & (turn < 2 * MOST_MISS) & (gap < shorter)
    meets = (gap < CORNER_GAP * np.minimum(reach[one], reach[other])) & (turn < SHARPEST_CORNER)
    can = (
        (bridges | meets)
        & (one != other)
        & (wide < WIDTH_FACTOR * np.minimum(width[one], width[other]))
    )
    partner: dict[int, int] = {}
    cost = turn + miss + gap / (LONGEST_GAP * reach[one])
    for pair in np.flatnonzero(can)[np.argsort(cost[can], kind="stable")]:
        a, b = int(one[pair]), int(other[pair])
        if a not in partner and b not in partner:
            partner[a], partner[b] = b, a
    return partner


def _inside(line: Course) -> Floats:
    back = min(NODES_PER_REACH, len(line) - 1)
    return line.nodes[[back, -1 - back]]


def _joined(parts: list[Course], is_ring: bool) -> Course:
    """Ends that overlap are first cut back."""
    for after in range(0 if is_ring else 1, len(parts)):
        for _ in range(4 * NODES_PER_REACH):
            before, then = parts[after - 1].nodes, parts[after].nodes
            gap = then[0] - before[-1]
            is_ahead = gap @ (before[-1] - before[-2]) > 0 and gap @ (then[1] - then[0]) > 0
            if is_ahead or min(len(before), len(then)) <= 4:
                break
            parts[after - 1] = parts[after - 1].between(0, len(before) - 2)
            parts[after] = parts[after].between(1, len(parts[after]) - 1)
    return joined(parts, is_ring) if is_ring or len(parts) > 1 else parts[0]
