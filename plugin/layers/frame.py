"""Between a layer's CRS and the engine's coordinates.

A CRS on a globe becomes longitude and latitude on its own ellipsoid, so that lengths are those
on the ground. Any other is a plane, and stays as it is.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice
from math import isfinite
from struct import Struct

import numpy as np
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsCsException,
    QgsEllipsoidUtils,
    QgsGeometry,
    QgsLineString,
    QgsProcessingException,
    QgsRectangle,
    QgsUnitTypes,
)
from shapely.geometry.base import BaseGeometry

from ...algorithms import Globe
from ...algorithms.arrays import Floats, runs
from ...algorithms.space.ground import Ground, choose_ground
from ...algorithms.space.lines import drawn_lines
from ...algorithms.space.seams import wrapped
from ...algorithms.space.sites import has_location

# Degrees kept clear of a projection's seam and poles, where a vertex could land on either side.
MARGIN = 1e-7
# Well-known binary: byte order, type and count; and the numbers that make up a type.
WKB = Struct("<BII")
WKB_LINE, WKB_MULTI, WKB_Z = 2, 3, 1000


class Frame:
    """The ground under a layer whose x values run up to `greatest_x`."""

    def __init__(self, crs: QgsCoordinateReferenceSystem, greatest_x: float = 0) -> None:
        self.crs = self.degrees = crs  # the second is the CRS of the engine's coordinates
        self.geographic: Globe | bool = False
        self.west = -180.0
        self._to_degrees: QgsCoordinateTransform | None = None
        ellipsoid = QgsEllipsoidUtils.ellipsoidParameters(crs.ellipsoidAcronym())
        if not (crs.isValid() and crs.ellipsoidAcronym() and ellipsoid.valid):
            return
        if "+proj=geocent" in crs.toProj():
            raise QgsProcessingException(f"The CRS {self.name} is geocentric. Reproject the layer.")
        self.geographic = Globe(ellipsoid.semiMajor, ellipsoid.semiMinor)
        if _is_in_degrees(crs):
            self.west = 0.0 if greatest_x > 180 else -180.0
            return
        self.degrees = QgsCoordinateReferenceSystem(crs.geographicCrsAuthId())
        if not _is_in_degrees(self.degrees) or "+pm=" in crs.toProj():
            axes = f"+a={ellipsoid.semiMajor!r} +b={ellipsoid.semiMinor!r}"
            self.degrees = QgsCoordinateReferenceSystem.fromProj(f"+proj=longlat {axes} +no_defs")
        self._to_degrees = QgsCoordinateTransform(
            crs, self.degrees, QgsCoordinateTransformContext()
        )
        if centre := re.search(r"\+lon_0=(\S+)", crs.toProj()):
            self.west += float(centre[1])

    @property
    def name(self) -> str:
        return self.crs.authid() or self.crs.description()

    @property
    def is_projected(self) -> bool:
        return self._to_degrees is not None

    @property
    def ground(self) -> Ground:
        return choose_ground(self.geographic)

    def to_engine(self, places: Floats) -> Floats:
        """The engine's coordinates for x, y and maybe height in the layer's CRS."""
        moved = transformed(places, self._to_degrees, one_by_one=False)
        if (has_location(places) & ~has_location(moved)).any():
            raise QgsProcessingException(
                f"Some coordinates are no place on the ground in the CRS {self.name}. The CRS is "
                "the likely cause: check that it is the one that the coordinates are in."
            )
        return moved

    def unproject(self, places: Floats) -> Floats:
        """As `to_engine`, but with NaN for what is off the globe."""
        return transformed(places, self._to_degrees)

    def project(self, coordinates: Floats) -> Floats:
        """The inverse of `to_engine`, with NaN for what the CRS can't show."""
        if self._to_degrees is None:
            return coordinates
        inside = coordinates.copy()
        low, high = (self.west + MARGIN, MARGIN - 90), (self.west + 360 - MARGIN, 90 - MARGIN)
        is_off = np.abs(inside[:, 0] - (self.west + 180)) > 180
        inside[is_off, 0] = wrapped(inside[is_off, 0], self.west)
        inside[:, :2] = inside[:, :2].clip(low, high)
        return transformed(inside, self._to_degrees, reverse=True)

    def adopt(
        self, coordinates: Floats, other: Frame, context: QgsCoordinateTransformContext
    ) -> Floats:
        """The engine's coordinates here for those of another frame. No CRS means the same one."""
        if not other.geographic:
            return self.to_engine(coordinates)
        if not self.geographic:
            return other.project(coordinates)
        if self.degrees == other.degrees:
            return coordinates
        other.ground.tidy(coordinates[has_location(coordinates)])
        return transformed(
            coordinates, QgsCoordinateTransform(other.degrees, self.degrees, context)
        )

    def to_layer(self, shape: BaseGeometry) -> QgsGeometry:
        """The geometry in the layer's CRS of a point or an area from the engine."""
        geometry = _from_wkb(shape.wkb)
        if self._to_degrees is None or geometry.isEmpty():
            return geometry
        world = QgsRectangle(self.west, -90, self.west + 360, 90).buffered(-MARGIN)
        # A coast can reach past what the projection can show; its stated bounds always work.
        for bounds in (world, self.crs.bounds()):
            projected = QgsGeometry(geometry)
            if not bounds.contains(geometry.boundingBox()) and shape.area:
                projected = geometry.intersection(QgsGeometry.fromRect(bounds))
            try:
                projected.transform(self._to_degrees, QgsCoordinateTransform.ReverseTransform)
            except QgsCsException:
                continue
            if isfinite(projected.boundingBox().area()):
                return _mended(projected) if shape.area else projected
        raise QgsProcessingException(f"A result lies outside what the CRS {self.name} can show.")

    def lines_to_layer(self, lines: Iterable[Floats]) -> list[QgsGeometry]:
        """A multi-line in the layer's CRS for each array of vertices; an empty one is NULL."""
        drawn = drawn_lines(self.ground, lines, self.west)
        parts = [part for line in drawn for part in line]
        if not parts:
            return [QgsGeometry() for _ in drawn]
        vertices = self.project(np.concatenate(parts)).astype("<f8")
        projected = iter(runs(vertices, np.cumsum([len(part) for part in parts])))
        if not has_location(vertices).all():
            projected = (part[has_location(part)] for part in projected)
        kind = WKB_LINE + (WKB_Z if vertices.shape[1] == 3 else 0)
        geometries = []
        for line in drawn:
            body = [
                WKB.pack(1, kind, len(p)) + p.tobytes()
                for p in islice(projected, len(line))
                if len(p) > 1
            ]
            head = WKB.pack(1, kind + WKB_MULTI, len(body))
            geometries.append(_from_wkb(head + b"".join(body)) if body else QgsGeometry())
        return geometries


def transformed(
    places: Floats,
    transform: QgsCoordinateTransform | None,
    reverse: bool = False,
    one_by_one: bool = True,
) -> Floats:
    """Places in another CRS; NaN for those that fail, or without `one_by_one` maybe for all.

    They go through QGIS as one line, which is far faster than as points.
    """
    if transform is None:
        return places
    located, moved = has_location(places[:, :2]), places.copy()
    line = QgsLineString(*places[located, :2].T.tolist())
    try:
        line.transform(
            transform, transform.ReverseTransform if reverse else transform.ForwardTransform
        )
        moved[located, :2] = np.frombuffer(bytes(line.asWkb())[WKB.size :]).reshape(-1, 2)
    except QgsCsException:
        if one_by_one and len(places) > 1:
            return np.vstack(
                [transformed(half, transform, reverse) for half in np.array_split(places, 2)]
            )
        moved[:] = np.nan
    return np.where(np.isinf(moved), np.nan, moved)


def _from_wkb(wkb: bytes) -> QgsGeometry:
    geometry = QgsGeometry()
    geometry.fromWkb(wkb)
    return geometry


def _is_in_degrees(crs: QgsCoordinateReferenceSystem) -> bool:
    has_degrees = crs.mapUnits() == QgsUnitTypes.DistanceUnit.DistanceDegrees
    return crs.isGeographic() and has_degrees and '"grad"' not in crs.toWkt()


def _mended(area: QgsGeometry) -> QgsGeometry:
    """Projecting bends straight edges a little, and folds a polar cap onto itself."""
    if not area.isGeosValid():
        area = area.makeValid().buffer(0, 1)
    area.convertToMultiType()
    return area
