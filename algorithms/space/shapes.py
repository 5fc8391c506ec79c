"""Points and polygons as a map can draw them: on the globe, curved and split at the map's seam."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
from shapely.affinity import translate
from shapely.geometry import MultiPolygon, Point, Polygon, box
from shapely.geometry.base import BaseGeometry
from shapely.ops import unary_union
from shapely.validation import make_valid

from ..arrays import Floats, runs
from .charts import Chart, GlobeChart
from .ground import Globe, Ground
from .seams import MOST_HALVINGS, long_steps, put_on_map, unwrapped, wrapped


def drawn_point(ground: Ground, coordinates: Floats, west: float = -180.0) -> Point:
    x, y = coordinates[:2]
    return Point(wrapped(x, west) if isinstance(ground, Globe) else x, y)


def drawn_area(chart: Chart, polygons: list[list[Floats]], west: float) -> MultiPolygon:
    """The ground under some polygons on a chart, each given as closed rings, its shell first."""
    rings = [ring for polygon in polygons for ring in polygon]
    if not rings:
        return MultiPolygon()
    vertices, stops = chart.coordinates(np.vstack(rings)), np.cumsum([len(ring) for ring in rings])
    is_globe = isinstance(chart, GlobeChart)
    careful = put_on_map(vertices, stops, west) if is_globe else np.zeros(len(rings), bool)
    converted = zip(runs(vertices, stops), careful)
    parts: list[Polygon] = []
    for polygon in polygons:
        (shell, *holes), needs_care = zip(*islice(converted, len(polygon)))
        if isinstance(chart, GlobeChart) and (any(needs_care) or signed_area(shell) < 0):
            parts.extend(_globe_polygons(chart, polygon, [shell, *holes], needs_care, west))
        else:
            parts.append(Polygon(shell, holes))
    area = MultiPolygon(parts)
    # Rounding can make a coast touch itself where points are all but stacked.
    return area if area.is_valid else MultiPolygon(list(_polygons(_merged(parts))))


def ground_area(ground: Ground, area: MultiPolygon) -> float:
    """In km² on the globe, and otherwise in the coordinates' own units."""
    if not isinstance(ground, Globe):
        return float(area.area)
    total = 0.0
    for polygon in area.geoms:
        shell, *holes = (
            abs(signed_area(ground.equal_area(np.asarray(ring.coords))))
            for ring in (polygon.exterior, *polygon.interiors)
        )
        total += shell - sum(holes)
    return total / ground.density_unit**2


def signed_area(ring: Floats) -> float:
    """Positive if the closed ring runs anticlockwise."""
    x, y = (ring - ring[0]).T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def _globe_polygons(
    chart: GlobeChart,
    rings: list[Floats],
    lines: list[Floats],
    needs_care: Sequence[bool],
    west: float,
) -> Iterator[Polygon]:
    """`lines` are the rings on the map. Those that need care are drawn again."""
    fits = True
    for at in np.flatnonzero(needs_care):
        lines[at] = line = unwrapped(_ring_on_globe(chart, rings[at]), west)
        fits &= bool(west <= line[:, 0].min() and line[:, 0].max() < west + 360)
    shell, *holes = lines
    # A shell that has turned clockwise has both poles inside it.
    if fits and signed_area(shell) > 0:
        return iter([Polygon(shell, holes)])
    land, lakes = _inside_ring(chart, shell, west), []
    for hole, care in zip(holes, needs_care[1:]):
        is_plain = not care and signed_area(hole) < 0
        lakes.append(Polygon(hole) if is_plain else _inside_ring(chart, hole, west))
    return _polygons(land.difference(_merged(lakes)) if lakes else land)


def _ring_on_globe(chart: GlobeChart, ring: Floats) -> Floats:
    line = chart.coordinates(ring)
    for _ in range(MOST_HALVINGS):
        if not len(long := long_steps(line)):
            break
        ring = np.insert(ring, long + 1, (ring[long] + ring[long + 1]) / 2, axis=0)
        line = chart.coordinates(ring)
    return line


def _inside_ring(chart: GlobeChart, line: Floats, west: float) -> BaseGeometry:
    """The side of an unwrapped ring that is away from the chart's blind spot, on one map."""
    if abs(line[-1, 0] - line[0, 0]) > 180:
        # It circles a pole. Start at its northmost point, from where the way north is clear.
        top = line[:-1, 1].argmax()
        line = unwrapped(np.vstack([line[top:-1], line[: top + 1]]), west)
        line = np.vstack([line, [line[-1, 0], 90], [line[0, 0], 90]])
    side, world = make_valid(Polygon(line)), box(west, -90, west + 360, 90)
    first, last = np.floor((np.array(side.bounds[::2]) - west) / 360).astype(int)
    side = _merged(
        translate(side, -360 * lap).intersection(world) for lap in range(first, last + 1)
    )
    longitude, latitude = chart.blind_spot
    holds_spot = side.intersects(Point(wrapped(longitude, west), latitude))
    return world.difference(side) if holds_spot else side


def _merged(shapes: Iterable[BaseGeometry]) -> BaseGeometry:
    return unary_union([polygon for shape in shapes for polygon in _polygons(make_valid(shape))])


def _polygons(shape: BaseGeometry) -> Iterator[Polygon]:
    if isinstance(shape, Polygon) and not shape.is_empty:
        yield shape
    for part in getattr(shape, "geoms", ()):
        yield from _polygons(part)
