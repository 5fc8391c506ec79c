"""Patches: places where a line or a sheet shows, seen through neighbourhoods of every size."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields

import numpy as np

from ..arrays import Floats, Integers, Mask, least_of_each
from ..progress import Progress
from .cloud import BALL, Cloud
from .fitting import NARROWEST, WIDEST, fit_neighbourhoods

# Neighbourhoods double from the first count. Past the last, the sites are thinned instead.
FIRST_COUNT, LAST_COUNT = 32, 256
# Each neighbourhood has this many seeds in it, each the most crowded of its run of sites.
SEEDS_IN_VIEW = 8
CROWD = 6
CHUNK_ENTRIES = 60_000


@dataclass(frozen=True)
class Patches:
    """A table with a row for each patch."""

    dimension: Integers
    foot: Floats  # its middle
    axis: Floats  # a line's tangent or a sheet's normal
    reach: Floats  # the radius of its neighbourhood
    width: Floats
    intensity: Floats  # its sites per unit of length or area
    background: Floats  # other sites per unit of area or volume
    evidence: Floats
    level: Integers  # how many times the neighbourhood had doubled

    def __len__(self) -> int:
        return len(self.reach)

    def __getitem__(self, rows: Integers | Mask) -> Patches:
        return Patches(*(getattr(self, column.name)[rows] for column in fields(self)))


def find_patches(cloud: Cloud, progress: Progress) -> Patches | None:
    """None if there are too few sites to tell."""
    levels = list(_levels(len(cloud)))
    steps = progress.shares([len(cloud) // stride for stride, _ in levels])
    found: list[Patches] = []
    view = None
    for level, ((stride, count), step) in enumerate(zip(levels, steps)):
        if view is None or view.stride != stride:
            view = _View(cloud, stride, step)
        found += view.patches(level, count, step)
    columns = ([getattr(part, column.name) for part in found] for column in fields(Patches))
    return Patches(*map(np.concatenate, columns)) if found else None


def _levels(sites: int) -> Iterator[tuple[int, int]]:
    """For each size of neighbourhood: the stride that thins the sites, and the count."""
    size = FIRST_COUNT
    while size <= sites:
        yield max(1, size // LAST_COUNT), min(size, LAST_COUNT)
        size *= 2


class _View:
    """Every so many sites, and how crowded each is."""

    def __init__(self, cloud: Cloud, stride: int, progress: Progress) -> None:
        self.cloud, self.stride = cloud, stride
        self.positions = cloud.positions[::stride]
        self.tree = cloud.tree(stride)
        gaps = progress.part(0, 0).map_chunks(
            lambda rows: self.tree.query(self.positions[rows], [CROWD])[0][:, 0],
            len(self.positions),
            CHUNK_ENTRIES,
        )
        self.gap = np.concatenate(gaps)

    def patches(self, level: int, count: int, progress: Progress) -> list[Patches]:
        run = np.arange(len(self.gap)) // (count // SEEDS_IN_VIEW)
        seeds = self.positions[least_of_each(self.gap, run, run[-1] + 1)]
        chunks = progress.map_chunks(
            lambda rows: list(self._fit(seeds[rows], level, count)),
            len(seeds),
            CHUNK_ENTRIES // count,
        )
        return [patches for chunk in chunks for patches in chunk]

    def _fit(self, seeds: Floats, level: int, count: int) -> Iterator[Patches]:
        distance, index = self.tree.query(seeds, count)
        reach, width = distance[:, -1], self.cloud.width
        suits = (
            reach > 0 if width is None else (width < WIDEST * reach) & (width > NARROWEST * reach)
        )
        seeds, index, reach = seeds[suits], index[suits], reach[suits]
        axes, room = self.cloud.axes(seeds), self.cloud.dimension
        near = self.positions.take(index, axis=0) - seeds[:, None]
        near = (near @ (axes / reach[:, None, None]).transpose(0, 2, 1)).astype(np.float32)
        widths = None if width is None else (width / reach).astype(np.float32)
        for dimension in range(1, room):
            fits = fit_neighbourhoods(near, dimension, widths)
            radius, turn, sites = reach[fits.seed], axes[fits.seed], count * self.stride
            foot = seeds[fits.seed] + np.einsum("md,mdx->mx", fits.foot * radius[:, None], turn)
            yield Patches(
                np.full(len(radius), dimension),
                self.cloud.settled(foot),
                np.einsum("md,mdx->mx", fits.axis, turn),
                radius,
                fits.width * radius,
                sites * fits.share / (BALL[dimension] * radius**dimension),
                sites * (1 - fits.share) / (BALL[room] * radius**room),
                fits.evidence,
                np.full(len(radius), level),
            )
