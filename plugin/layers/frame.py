"""Between a layer's CRS and the engine's coordinates.

A CRS on a globe becomes longitude and latitude on its own ellipsoid, so that lengths are those
on the ground. Any other is a plane, and stays as it is.
"""

from __future__ import annotations

import re
from math import isfinite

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
from ...algorithms.arrays import Floats
from ...algorithms.space.ground import Ground, choose_ground

# Degrees kept clear of a projection's seam and poles, where a vertex could land on either side.
MARGIN = 1e-7
WKB_HEADER = 9


class Frame:
    """The ground under a layer whose x values run up to `greatest_x`."""

    def __init__(self, crs: QgsCoordinateReferenceSystem, greatest_x: float) -> None:
        self.crs = crs
        self.geographic: Globe | bool = False
        self.west = -180.0
        self._to_degrees: QgsCoordinateTransform | None = None
        ellipsoid = QgsEllipsoidUtils.ellipsoidParameters(crs.ellipsoidAcronym())
        if not (crs.isValid() and crs.ellipsoidAcronym() and ellipsoid.valid):
            return
        if "+proj=geocent" in crs.toProj():
            raise QgsProcessingException(f"The CRS {self.name} is geocentric. Reproject the layer.")
        self.geographic = Globe(ellipsoid.semiMajor, ellipsoid.semiMinor)
        is_in_degrees = crs.mapUnits() == QgsUnitTypes.DistanceUnit.DistanceDegrees
        if crs.isGeographic() and is_in_degrees and '"grad"' not in crs.toWkt():
            self.west = 0.0 if greatest_x > 180 else -180.0
            return
        axes = f"+a={ellipsoid.semiMajor!r} +b={ellipsoid.semiMinor!r}"
        degrees = QgsCoordinateReferenceSystem.fromProj(f"+proj=longlat {axes} +no_defs")
        self._to_degrees = QgsCoordinateTransform(crs, degrees, QgsCoordinateTransformContext())
        if centre := re.search(r"\+lon_0=(\S+)", crs.toProj()):
            self.west += float(centre[1])

    @property
    def name(self) -> str:
        return self.crs.authid() or self.crs.description()

    @property
    def ground(self) -> Ground:
        return choose_ground(self.geographic)

    def to_engine(self, places: Floats) -> Floats:
        """The engine's coordinates for x, y and maybe height in the layer's CRS."""
        return places if self._to_degrees is None else transformed(places, self._to_degrees)

    def to_layer(self, shape: BaseGeometry) -> QgsGeometry:
        """The geometry in the layer's CRS of a shapely shape from the engine."""
        geometry = QgsGeometry()
        geometry.fromWkb(shape.wkb)
        if self._to_degrees is None or geometry.isEmpty():
            return geometry
        world = QgsRectangle(self.west, -90, self.west + 360, 90).buffered(-MARGIN)
        # A coast can reach past what the projection can show; its stated bounds always work.
        for bounds in (world, self.crs.bounds()):
            projected = QgsGeometry(geometry)
            if not bounds.contains(geometry.boundingBox()) and shape.length:
                projected = geometry.intersection(QgsGeometry.fromRect(bounds))
            try:
                projected.transform(self._to_degrees, QgsCoordinateTransform.ReverseTransform)
            except QgsCsException:
                continue
            if isfinite(projected.boundingBox().area()):
                return _mended(projected) if shape.area else projected
        raise QgsProcessingException(f"A result lies outside what the CRS {self.name} can show.")


def transformed(places: Floats, transform: QgsCoordinateTransform) -> Floats:
    """Places in another CRS. They go through QGIS as one line, which is far faster."""
    located = np.isfinite(places[:, :2]).all(axis=1)
    line = QgsLineString(*places[located, :2].T.tolist())
    moved = places.copy()
    try:
        line.transform(transform)
        moved[located, :2] = np.frombuffer(bytes(line.asWkb())[WKB_HEADER:]).reshape(-1, 2)
    except QgsCsException:
        moved[located] = np.nan
    if not np.isfinite(moved[located, :2]).all():
        crs = transform.sourceCrs()
        raise QgsProcessingException(
            f"Some coordinates are no place on the ground in the CRS "
            f"{crs.authid() or crs.description()}. The CRS is the likely cause: check that it is "
            "the one that the coordinates are in."
        )
    return moved


def _mended(area: QgsGeometry) -> QgsGeometry:
    """Projecting bends straight edges a little, and folds a polar cap onto itself."""
    if not area.isGeosValid():
        area = area.makeValid().buffer(0, 1)
    area.convertToMultiType()
    return area
