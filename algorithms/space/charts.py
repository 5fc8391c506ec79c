"""Flat, angle-true charts of the ground, where plane geometry can be done."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Union

import numpy as np

from ..arrays import Floats, evenly_chosen, unit_vectors
from .ground import Globe, Ground
from .neighbours import search_tree

# Places tried as the one that a chart of the globe leaves out, and points that they must avoid.
BLIND_SPOTS = 400
AVOIDED_POINTS = 20_000


@dataclass(frozen=True)
class PlaneChart:
    """The plane seen from above, centred and scaled so that triangulation keeps its digits."""

    centre: Floats
    unit: float

    def flatten(self, coordinates: Floats) -> tuple[Floats, Floats]:
        """Places on the chart, and the chart's length for a unit of ground at each."""
        return (coordinates[:, :2] - self.centre) / self.unit, np.full(
            len(coordinates), 1 / self.unit
        )

    def coordinates(self, places: Floats) -> Floats:
        return places * self.unit + self.centre


@dataclass(frozen=True)
class GlobeChart:
    """A stereographic projection. It keeps circles, and has no seam at 180° or the poles."""

    globe: Globe
    axes: Floats  # rows: the chart's x, its y, and the direction of its centre

    @property
    def blind_spot(self) -> Floats:
        """Longitude and latitude of the one place that is not on the chart."""
        return self.globe.coordinates(-self.axes[2:])[0]

    def flatten(self, coordinates: Floats) -> tuple[Floats, Floats]:
        """Places on the chart, and the chart's length for a metre of ground at each."""
        turned = _directions(self.globe, coordinates) @ self.axes.T
        stretch = 1 / (1 + turned[:, 2])
        return turned[:, :2] * stretch[:, None], stretch / self.globe.semi_major

    def coordinates(self, places: Floats) -> Floats:
        rise = 1 - np.einsum("ij,ij->i", places, places)
        return self.globe.coordinates(np.column_stack([2 * places, rise]) @ self.axes)


Chart = Union[PlaneChart, GlobeChart]


def chart_for(ground: Ground, coordinates: Floats) -> Chart:
    """A chart that shows one or more points well."""
    if not isinstance(ground, Globe):
        centre = np.median(coordinates[:, :2], axis=0)
        return PlaneChart(centre, float(np.abs(coordinates[:, :2] - centre).max()) or 1.0)
    seen = _directions(ground, coordinates[evenly_chosen(len(coordinates), AVOIDED_POINTS)])
    # A Fibonacci spiral covers the globe evenly; the antipode of the points suits a small site.
    step = np.arange(BLIND_SPOTS) + 0.5
    spiral = np.column_stack(
        [step * 137.508 % 360, np.degrees(np.arcsin(2 * step / BLIND_SPOTS - 1))]
    )
    spots = np.vstack([-seen[len(seen) // 2], _directions(ground, spiral)])
    clearance = search_tree(seen).query(spots, eps=0.05)[0]
    centre = -spots[0 if clearance[0] > 1 else clearance.argmax()]
    x = unit_vectors(np.cross(np.eye(3)[np.abs(centre).argmin()], centre))
    return GlobeChart(ground, np.array([x, np.cross(centre, x), centre]))


def _directions(globe: Globe, coordinates: Floats) -> Floats:
    return unit_vectors(globe.positions(coordinates[:, :2]))
