"""What a structure says of the sites around it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Union

import numpy as np

from ..arrays import Floats, Integers, Mask, norms
from .courses import NODES_PER_REACH, Course

# A structure spans at least this many widths, and gains this log likelihood.
LEAST_ASPECT = 12
LEAST_EVIDENCE = 25


@dataclass(frozen=True)
class Claim:
    """Densities are sites per unit of the cloud's area or volume."""

    sites: Integers  # those near enough to matter
    density: Floats  # of the structure, at each
    background: Floats

    @property
    def is_member(self) -> Mask:
        return self.density > self.background

    @property
    def members(self) -> Integers:
        return self.sites[self.is_member]


@dataclass(frozen=True)
class Sheet(Claim):
    feet: Floats  # the place on it beside each site
    width: float
    span: float  # the narrower way across it
    dimension = 2

    def parts(self, merit: Floats, cut: float) -> list[Sheet]:
        """A sheet stands or falls whole."""
        return [self] if merit.sum() > 0 and self.span > LEAST_ASPECT * self.width else []


@dataclass(frozen=True)
class Line(Claim):
    course: Course
    station: Floats  # beside each site
    evidence: Floats  # at each node
    dimension = 1

    @cached_property
    def width(self) -> float:
        return float(np.median(self.course.width))

    @property
    def feet(self) -> Floats:
        course = self.course
        inside = self.station if course.is_ring else self.station.clip(0, len(course) - 1)
        beyond = (self.station - inside)[:, None] * course.velocity[course.node_at(inside)]
        return course.at(course.nodes, inside) + beyond

    @property
    def is_sound(self) -> bool:
        is_long = norms(np.ptp(self.course.nodes, axis=0)) > LEAST_ASPECT * self.width
        return bool(is_long and self.evidence.sum() > LEAST_EVIDENCE and self.is_member.any())

    @property
    def is_more_than_clumps(self) -> bool:
        """A few blobs in a row are no more proof of a line than a few sites are."""
        members = self.course.totals(self.station, self.is_member)
        excess = members - self.course.running_mean(members, NODES_PER_REACH)
        sites_in_clump = excess @ (excess + 2 * np.roll(excess, 1)) / members.sum()
        return bool(self.evidence.sum() > LEAST_EVIDENCE * sites_in_clump)

    def parts(self, merit: Floats, cut: float) -> list[Line]:
        """The sound stretches where the sites' merit is over 0. A member's merit of -1 over
        `cut` reaches cuts the line."""
        course = self.course
        members = course.running_mean(course.totals(self.station, self.is_member), 4)
        worth = course.totals(self.station, merit) / np.maximum(members, 0.5)
        return [part for part in self.stretches(worth, cut * NODES_PER_REACH) if part.is_sound]

    def stretches(self, worth: Floats, cut_cost: float) -> list[Line]:
        """The runs of nodes that are worth most in all, if each cut has a cost."""
        runs = self.course.best_runs(worth, cut_cost)
        return [self] if runs is None else [self._between(*run) for run in runs]

    def _between(self, first: int, last: int) -> Line:
        station, nodes = self.station - first, np.arange(first, last + 1)
        if self.course.is_ring:
            station = (station + 0.5) % len(self.course) - 0.5
        kept = (station >= -0.5) & (station <= last - first + 0.5)
        claimed = self.sites[kept], self.density[kept], self.background[kept]
        evidence = self.evidence.take(nodes, mode="wrap")
        return Line(*claimed, self.course.between(first, last), station[kept], evidence)


Structure = Union[Line, Sheet]


def total_density(claims: Sequence[Claim], sites: int) -> Floats:
    total = np.zeros(sites)
    for claim in claims:
        total[claim.sites] += claim.density
    return total


def settle_claims(claims: Sequence[Claim], sites: int) -> Integers:
    """For each site the claim that is densest there, or -1 if the background is denser than all."""
    total, best, winner = total_density(claims, sites), np.zeros(sites), np.full(sites, -1)
    for number, claim in enumerate(claims):
        wins = (claim.density > best[claim.sites]) & (total[claim.sites] > claim.background)
        best[claim.sites[wins]], winner[claim.sites[wins]] = claim.density[wins], number
    return winner
