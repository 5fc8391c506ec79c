"""Features in batches, and where each stands."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from math import nan
from statistics import fmean

import numpy as np
from qgis.core import QgsCoordinateReferenceSystem, QgsFeature, QgsGeometry, QgsPoint

from ...algorithms import Progress
from ...algorithms.arrays import Floats

Batches = Iterator[list[QgsFeature]]
BATCH = 2000
NOWHERE = (nan, nan, nan)


def batched(features: Iterator[QgsFeature], expected: int, progress: Progress) -> Batches:
    done = 0
    while batch := list(islice(features, BATCH)):
        progress.reach(done / max(expected, done + BATCH))
        done += len(batch)
        yield batch
    progress.reach(1)


def places_of(features: list[QgsFeature], crs: QgsCoordinateReferenceSystem) -> Floats:
    """x, y and z; NaN for what is missing."""
    wraps = crs.isGeographic()
    return np.array([_place(f.geometry(), wraps) if f.hasGeometry() else NOWHERE for f in features])


def _place(geometry: QgsGeometry, wraps: bool) -> tuple[float, float, float]:
    shape = geometry.constGet()
    if isinstance(shape, QgsPoint):
        return shape.x(), shape.y(), shape.z()
    if geometry.isEmpty():
        return NOWHERE
    is_split = wraps and geometry.isMultipart() and geometry.boundingBox().width() > 180
    centre = (_rejoined(geometry) if is_split else geometry).centroid()
    # GEOS has no centroid for a shape that is too broken to build, such as a line of one vertex.
    middle = geometry.boundingBox().center() if centre.isEmpty() else centre.asPoint()
    height = fmean(vertex.z() for vertex in geometry.vertices()) if shape.is3D() else nan
    return middle.x() - (360 if is_split and middle.x() > 180 else 0), middle.y(), height


def _rejoined(geometry: QgsGeometry) -> QgsGeometry:
    """A shape that was split at 180°, in one piece again, if that makes it narrower."""
    parts = geometry.asGeometryCollection()
    for part in parts:
        if part.boundingBox().center().x() < 0:
            part.translate(360, 0)
    whole = QgsGeometry.collectGeometry(parts)
    return whole if whole.boundingBox().width() < geometry.boundingBox().width() else geometry
