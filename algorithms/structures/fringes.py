"""The thin, wide scatter that real lines often have beside their core."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from .claims import Line
from .cloud import Cloud
from .lines import REACH_WIDTHS, fit_stretches

# A fringe is first sought at this many times the core's width.
FRINGE_WIDTH = 3.0


def with_fringe(cloud: Cloud, line: Line, total: Floats) -> Line:
    """The line, and any wider one along it that the `total` density of all structures leaves."""
    course, width = line.course, FRINGE_WIDTH * line.course.width
    wide = replace(course, width=width, reach=np.maximum(course.reach, REACH_WIDTHS * width))
    if not fit_stretches(cloud, wide, total, is_rough=True):
        return line
    claims = [line, *fit_stretches(cloud, wide, total, is_rough=False)]
    sites = np.unique(np.concatenate([claim.sites for claim in claims]))
    density, background = np.zeros(len(sites)), np.full(len(sites), np.inf)
    for claim in claims:
        at = np.searchsorted(sites, claim.sites)
        density[at] += claim.density
        background[at] = np.minimum(background[at], claim.background)
    positions = cloud.positions[sites]
    station = course.locate(positions, course.nearest_nodes(positions))[0]
    return replace(line, sites=sites, density=density, background=background, station=station)
