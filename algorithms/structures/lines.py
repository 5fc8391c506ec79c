"""Fitting a line to the sites along its rough course.

Its centre, its width, its density and the background's all change along it. Each is a running
mean of the sites' shares in the line, which in turn follow from them.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Integers, norms
from .claims import LEAST_EVIDENCE, Line
from .cloud import BALL, Cloud
from .courses import NODES_PER_REACH, Course
from .fitting import NARROWEST

# A fit lays the nodes anew and lets the ends grow by so many reaches; each round moves the nodes.
GROWTH, ROUNDS = 1.0, 3
# A reach spans so many widths, and holds so many of the line's sites. More give a smoother line.
REACH_WIDTHS, REACH_SITES = 10.0, 24.0
# Nodes that the running means span.
COURSE_SPAN, CENTRE_SPAN, DENSITY_SPAN, WIDTH_SPAN = 3.0, 2.0, 5.0, 12.0
# The background is measured in a corridor of so many widths, or reaches if that is wider.
CORRIDOR_WIDTHS, CORRIDOR_REACHES = 8.0, 0.5
# A line ends where its middle is no longer this many times as dense as the background.
FAINTEST = 4.0
# The evidence that each node can gain by bending to chance, and the loss that cuts a line.
CHANCE_GAIN, CUT_COST = 0.8, 14.0
# Sites within a corridor's width that are enough to fit by.
ENOUGH_SITES = 150
# Sites' worth of the last estimate, which holds where there are none.
HABIT = 0.03


def fit_lines(cloud: Cloud, course: Course, others: Floats) -> list[Line]:
    """The lines along a course. `others` is the density of other structures at each site."""
    first = fit_stretches(cloud, course.extended(GROWTH), others, is_rough=True)
    courses = (line.course.extended(GROWTH) for line in first)
    lines = (line for grown in courses for line in fit_stretches(cloud, grown, others, False))
    return [line for line in lines if line.is_sound]


def fit_stretches(cloud: Cloud, course: Course, others: Floats, is_rough: bool) -> list[Line]:
    """The stretches of a course along which a line shows."""
    whole = measure_line(cloud, course, others, ROUNDS, is_rough)
    parts = whole.stretches(whole.evidence, CUT_COST)
    return [line for line in parts if line.evidence.sum() > LEAST_EVIDENCE / 2]


def measure_line(
    cloud: Cloud, course: Course, others: Floats, rounds: int = 1, is_rough: bool = False
) -> Line:
    """One line along the whole of a course. A rough one claims only the sites it was fitted by."""
    course = course.evened()
    corridor = np.maximum(CORRIDOR_WIDTHS * course.width, CORRIDOR_REACHES * course.reach)
    # Balls half a reach apart cover the corridor.
    some = np.append(np.arange(0, len(course), NODES_PER_REACH // 2), -1)
    balls = course.nodes[some], np.hypot(corridor, course.reach / 4)[some]
    stride = cloud.stride_for(*balls, ENOUGH_SITES)
    strip = _Strip(cloud, course, corridor, cloud.near(*balls, stride), stride, others)
    profile = None
    for _ in range(rounds):
        strip.move_to(course.smoothed(COURSE_SPAN))
        course, profile = strip.refit(profile)
    assert profile
    stride = stride if is_rough else 1
    sites = strip.sites if stride == strip.stride else cloud.near(*balls)
    return _Strip(cloud, course, corridor, sites, stride, others).claim(profile)


@dataclass(frozen=True)
class _Profile:
    """At each node."""

    intensity: Floats  # sites per unit of length
    background: Floats


class _Strip:
    """The sites in a course's corridor."""

    def __init__(
        self,
        cloud: Cloud,
        course: Course,
        corridor: Floats,
        sites: Integers,
        stride: int,
        others: Floats,
    ) -> None:
        self.cloud, self.corridor, self.stride = cloud, corridor, stride
        self.sides = cloud.dimension - 1
        positions = cloud.positions.take(sites, axis=0)
        node = course.nearest_nodes(positions)
        station, offset = course.locate(positions, node)
        is_beside = course.is_ring | (np.abs(station - (len(course) - 1) / 2) < len(course) / 2)
        inside = np.flatnonzero(is_beside & (norms(offset) < corridor[node]))
        self.sites, self.node, self.others = sites[inside], node[inside], others[sites[inside]]
        self.positions = positions.take(inside, axis=0)
        self.move_to(course)

    def move_to(self, course: Course) -> None:
        """Nodes move sideways, so each site keeps its own."""
        self.course = replace(course, nodes=self.cloud.settled(course.nodes))
        self.station, self.offset = self.course.locate(self.positions, self.node)

    def refit(self, profile: _Profile | None) -> tuple[Course, _Profile]:
        course, width, distance = self.course, self.course.width, norms(self.offset)
        length = course.blur(course.spacing, DENSITY_SPAN)
        section = BALL[self.sides] * self.corridor**self.sides * (1 - 0.5**self.sides)
        is_outer = distance > self.corridor[self.node] / 2
        room = course.blur(course.spacing * section, WIDTH_SPAN)

        def measure(own: Floats, loose: Floats) -> _Profile:
            return _Profile(
                self.stride * (self._sum(own, DENSITY_SPAN) + HABIT) / length,
                self.stride * (self._sum(loose * is_outer, WIDTH_SPAN) + HABIT) / room,
            )

        is_core = distance < 2 * width[self.node]
        profile = profile or measure(1.0 * is_core, 1.0 - is_core)
        for _ in range(2):
            density = self._bell(distance, width) * profile.intensity[self.node]
            background = profile.background[self.node]
            total = density + background + self.others
            own = density / total
            company = self._sum(own, CENTRE_SPAN) + HABIT
            shift = self._vector_sum(own, CENTRE_SPAN) / company[:, None]
            # Each site has drawn the centre toward itself, which would make the line seem thin.
            sway = np.minimum(own / (company[self.node] * CENTRE_SPAN * np.sqrt(2 * np.pi)), 0.5)
            distance = norms(self.offset - shift.take(self.node, axis=0)) / (1 - sway)
            if self.cloud.width is None:
                square = self._sum(own * distance**2, WIDTH_SPAN) / self.sides + HABIT * width**2
                width = np.sqrt(square / (self._sum(own, WIDTH_SPAN) + HABIT))
                width = np.clip(width, NARROWEST * course.reach, self.corridor / 4)
            profile = measure(own, background / total)
        return replace(course, nodes=course.nodes + shift, width=width), profile

    def claim(self, profile: _Profile) -> Line:
        course, intensity, node = self.course, profile.intensity, self.node
        # The running mean fades toward an end, where the line in fact stops short.
        ends = 0 if course.is_ring else round((GROWTH + 0.5) * NODES_PER_REACH)
        ends = min(ends, (len(course) - 1) // 2)
        inner = slice(ends, len(course) - ends)
        intensity = np.maximum(intensity, np.pad(intensity[inner], ends, "edge"))
        bell, background = self._bell(norms(self.offset), course.width), profile.background
        fuller = background * self._lopsidedness()
        faintest = FAINTEST * background * (np.sqrt(2 * np.pi) * course.width) ** self.sides
        expected = np.maximum(intensity, faintest)
        odds = expected[node] * bell / (fuller[node] + self.others)
        # Real lines are clumpy, so a bare stretch is not charged for the clumps beside it.
        held = course.totals(self.station, odds / (1 + odds))
        length = course.spacing / self.stride
        charge = expected * length
        charge[inner] = np.clip(held, faintest * length, charge)[inner]
        evidence = course.totals(self.station, np.log1p(odds)) - charge - CHANCE_GAIN

        reach = np.maximum(REACH_WIDTHS * course.width, REACH_SITES / intensity)
        reach = course.running_mean(np.minimum(reach, 1.2 * course.reach), DENSITY_SPAN)
        claimed = self.sites, bell * intensity[node], background[node]
        return Line(*claimed, replace(course, reach=reach), self.station, evidence)

    def _lopsidedness(self) -> Floats:
        """The fuller flank over the mean of both. The edge of a layer must not pass for a line."""
        is_flank = norms(self.offset) > self.corridor[self.node] / 2
        lean = self._vector_sum(1.0 * is_flank, WIDTH_SPAN).take(self.node, axis=0)
        is_fuller = is_flank & (np.einsum("ij,ij->i", self.offset, lean) > 0)
        fuller, both = self._sum(1.0 * is_fuller, WIDTH_SPAN), self._sum(1.0 * is_flank, WIDTH_SPAN)
        return np.maximum(1, 2 * fuller / (both + HABIT))

    def _vector_sum(self, weight: Floats, span: float) -> Floats:
        sums = [np.bincount(self.node, weight * axis, len(self.course)) for axis in self.offset.T]
        return self.course.blur(np.transpose(sums), span)

    def _bell(self, distance: Floats, width: Floats) -> Floats:
        width = width[self.node]
        return np.exp(-((distance / width) ** 2) / 2) / (np.sqrt(2 * np.pi) * width) ** self.sides

    def _sum(self, values: Floats, span: float) -> Floats:
        return self.course.blur(np.bincount(self.node, values, len(self.course)), span)
