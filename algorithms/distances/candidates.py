"""Every leg that could lie on a cheapest path, and few others, without looking at all pairs.

A leg with a detour through a third site is never needed. On a surface most places are *hemmed
in*: in every direction a near neighbour gives a detour to all ground beyond their list of
neighbours. Legs between the others are found by ruling out whole pairs of boxes.

All of this uses chords. A detour by chords is also one on the globe, where long legs gain most.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import Floats, Integers, Mask, norms, unit_vectors
from ..errors import InputError
from ..progress import Progress
from ..space.ground import Globe, Ground
from ..space.neighbours import search_tree
from .boxes import box_sites
from .costs import Cost

# Neighbours listed for a place, and how many of the nearest are tried as detours.
LISTED = 28
HEMMING = 18
DETOURS = 7
SECTORS = 64
# On the globe, directions are trusted only within this share of the radius.
FLAT_REACH = 0.1
# Taken off each fan's cosine, so that rounding and the globe's curve hide nothing wrongly.
FAN_MARGIN = 0.01
BATCH_PLACES = 6000
BATCH_PAIRS = 30_000
MOST_LEGS = 30_000_000


@dataclass(frozen=True)
class LegSearch:
    """A search among some sites, given in KD-tree order."""

    sites: Floats
    tree: cKDTree
    ground: Ground
    is_surface: bool  # the sites have two coordinates
    cost: Cost
    most_legs: int = MOST_LEGS

    def between_sites(self, progress: Progress) -> tuple[Integers, Integers]:
        """Each leg once."""
        start, end, is_hemmed = self._listed(self.sites, True, progress.part(0, 0.7))
        once = (start < end) | ~is_hemmed[end]
        rest = np.flatnonzero(~is_hemmed)
        more = self._boxed(self.sites[rest], None, progress.part(0.7, 1))
        return np.append(start[once], rest[more[0]]), np.append(end[once], rest[more[1]])

    def from_places(self, places: Floats, progress: Progress) -> tuple[Integers, Integers]:
        """Legs from other places to the sites: each one's place and site."""
        start, end, is_hemmed = self._listed(places, False, progress.part(0, 0.5))
        rest = np.flatnonzero(~is_hemmed)
        more = self._boxed(places[rest], self.sites, progress.part(0.5, 1))
        return np.append(start, rest[more[0]]), np.append(end, more[1])

    def _listed(
        self, places: Floats, are_sites: bool, progress: Progress
    ) -> tuple[Integers, Integers, Mask]:
        """The legs of the places that are hemmed in, and which those are."""
        is_hemmed = np.zeros(len(places), bool)

        def legs_of(rows: slice) -> Integers:
            found = self.tree.query(places[rows], LISTED + are_sites)
            length, near = (table[:, int(are_sites) :] for table in found)
            step = self.sites.take(near, axis=0) - places[rows, None]
            is_hemmed[rows] = self._are_hemmed(places[rows], step, length)
            entry = np.flatnonzero(np.repeat(is_hemmed[rows], LISTED))
            axes, length = np.ascontiguousarray(step.reshape(near.size, -1).T), length.ravel()
            for column in range(DETOURS):
                via = entry // LISTED * LISTED + column
                onward = np.sqrt(sum((axis.take(entry) - axis.take(via)) ** 2 for axis in axes))
                entry = entry[~self.cost.is_detour(length.take(via), onward, length.take(entry))]
            return np.stack([rows.start + entry // LISTED, near.take(entry)])

        can_hem = self.is_surface and self.cost.is_convex and len(self.sites) > LISTED
        legs = progress.map_chunks(legs_of, len(places) if can_hem else 0, BATCH_PLACES)
        start, end = np.hstack([np.empty((2, 0), int), *legs])
        return start, end, is_hemmed

    def _are_hemmed(self, places: Floats, step: Floats, length: Floats) -> Mask:
        """Each near neighbour hides a fan of directions, which for a convex g only widens."""
        step, first, reach = step[:, :HEMMING], length[:, :HEMMING], length[:, -1:]
        is_flat = np.ones(len(places), bool)
        if isinstance(self.ground, Globe):
            is_flat = reach[:, 0] < FLAT_REACH * self.ground.semi_major
            up = unit_vectors(places)
            across = np.cross(np.eye(3)[np.abs(up).argmin(axis=1)], up)
            step = step @ np.stack([across, np.cross(up, across)], axis=2)
        second = self.cost.longest_second_leg(first, reach)
        with np.errstate(divide="ignore", invalid="ignore"):
            cosine = np.nan_to_num((reach**2 + first**2 - second**2) / (2 * reach * first), nan=1)
        spread = np.arccos(np.clip(cosine + FAN_MARGIN, -1, 1)) * (SECTORS / 2 / np.pi)
        bearing = np.arctan2(step[..., 1], step[..., 0]) * (SECTORS / 2 / np.pi) + SECTORS
        low = np.ceil(bearing - spread).astype(int)
        count = np.maximum((bearing + spread).astype(int) - low, 0)
        hidden = np.bitwise_or.reduce(_fans().take(low % SECTORS * SECTORS + count), axis=1)
        return is_flat & (~hidden == 0)

    def _boxed(self, starts: Floats, ends: Floats | None, progress: Progress) -> Integers:
        """Legs from starts to ends, or among the starts, in two rows."""
        if not len(starts) or not len(self.sites):
            return np.empty((2, 0), int)
        if ends is None and len(starts) ** 2 / 2 > self.most_legs:
            self._check_count(self._forecast(starts))
        here = _Places(starts)
        there = here if ends is None else _Places(ends, is_sorted=True)
        legs, count, done = [np.empty((2, 0), int)], 0, 0.0
        pending = [np.ones((2, 1), int)]
        while pending:
            progress.reach(done / here.sites[1] / there.sites[1])
            one, other = pending.pop()
            pairs = here.sites[one] * there.sites[other]
            if ends is None:
                pairs = np.where(one == other, pairs, 2 * pairs)
            is_open = (pairs > 0) & ~self._have_detour(here.corners(one), there.corners(other))
            is_leg = is_open & (here.sites[one] == 1) & (there.sites[other] == 1)
            done += pairs[is_leg | ~is_open].sum()
            is_real = is_leg & ((one != other) | (ends is not None))
            legs.append(np.stack([here.any_site[one[is_real]], there.any_site[other[is_real]]]))
            self._check_count(count := count + is_real.sum())
            halves = _halve(here, there, one[is_open & ~is_leg], other[is_open & ~is_leg])
            pending += [
                halves[:, i : i + BATCH_PAIRS] for i in range(0, halves.shape[1], BATCH_PAIRS)
            ]
        return np.hstack(legs)

    def _forecast(self, places: Floats) -> float:
        """A low estimate of the legs among some places, so that too many are refused at once."""
        first, step = np.random.default_rng(0).integers(len(places) - 1, size=(2, BATCH_PAIRS))
        one, other = places[first], places[(first + step + 1) % len(places)]
        kept = (~self._have_detour((one, one), (other, other))).sum()
        return max(0, kept - 3 * np.sqrt(kept) - 3) / BATCH_PAIRS * len(places) ** 2 / 2

    def _check_count(self, legs: float) -> None:
        if legs > self.most_legs:
            raise InputError(
                f"This cost is so near to plain length that it keeps over {self.most_legs:,} "
                "legs, which is the limit. Raise the exponent, or lower the scale."
            )

    def _have_detour(self, one: tuple[Floats, Floats], other: tuple[Floats, Floats]) -> Mask:
        """Whether the site nearest the middle is a detour between any two places in two boxes."""
        middle = (one[0] + one[1] + other[0] + other[1]) / 4
        workers = -1 if len(middle) > 2000 else 1
        via = self.sites.take(self.tree.query(middle, eps=1, workers=workers)[1], axis=0)
        back, ahead = [via - corner for corner in one], [corner - via for corner in other]
        first, second = (norms(np.maximum(np.abs(a), np.abs(b))) for a, b in (back, ahead))
        gentler = self.cost.gentler
        if gentler is None:
            gap = np.maximum(np.maximum(one[0] - other[1], other[0] - one[1]), 0)
            return self.cost.is_detour(first, second, norms(gap))
        # The law of cosines, with the least dot product of the two legs, found axis by axis.
        turn = np.minimum.reduce([a * b for a in back for b in ahead]).sum(axis=1)
        direct = np.sqrt(first**2 + second**2 + 2 * np.maximum(turn, 0))
        return (turn > 0) & gentler.is_detour(first, second, direct)


def search_legs(sites: Floats, ground: Ground, dimension: int, cost: Cost) -> LegSearch:
    return LegSearch(sites, search_tree(sites), ground, dimension == 2, cost)


class _Places:
    """Nested boxes down to single places."""

    def __init__(self, places: Floats, is_sorted: bool = False) -> None:
        order = np.arange(len(places)) if is_sorted else cKDTree(places, 1).indices
        self.boxes = box_sites(places[order], leaf_sites=1)
        last = self.boxes.summarise(np.maximum, np.arange(len(places)))
        self.any_site = order[last]
        self.sites = self.boxes.count_sites(len(places)).astype(float)
        self.width = np.where(self.sites > 1, norms(self.boxes.high - self.boxes.low), -1)

    def corners(self, box: Integers) -> tuple[Floats, Floats]:
        return self.boxes.low.take(box, axis=0), self.boxes.high.take(box, axis=0)


def _halve(here: _Places, there: _Places, one: Integers, other: Integers) -> Integers:
    """Split the wider box of each pair. A box paired with itself gives three pairs."""
    is_self = (one == other) & (here is there)
    own, one, other = 2 * one[is_self], one[~is_self], other[~is_self]
    first = (here.width[one] >= there.width[other]).astype(int)
    halves = [
        [(one << first) + half * first, (other << 1 - first) + half * (1 - first)]
        for half in (0, 1)
    ]
    return np.hstack([*halves, [own, own], [own, own + 1], [own + 1, own + 1]])


@cache
def _fans() -> np.ndarray:
    """A bit for each sector in a fan, by its first sector and its number of sectors."""
    fans = [((1 << count) - 1) << low for low in range(SECTORS) for count in range(SECTORS)]
    return np.array([(fan | fan >> SECTORS) % (1 << SECTORS) for fan in fans], np.uint64)
