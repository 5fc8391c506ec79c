"""Starts, ends and hubs: reading them, and pairing them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from qgis.core import QgsCoordinateReferenceSystem, QgsReferencedPointXY

from ...algorithms import Progress
from ...algorithms.arrays import Floats, Integers
from ...algorithms.paths.heights import with_heights
from ...algorithms.paths.pairing import check_pair_count
from ..job import Job
from .columns import Column, as_numbers, feature_ids, key_spelling, rows_by_key
from .frame import Frame
from .reader import Points, frame_of, read_rows


@dataclass(frozen=True)
class Ends:
    frame: Frame
    coordinates: Floats  # the engine's in their own frame, with a height that may be NaN
    ids: Column

    def among(self, job: Job, points: Points) -> Floats:
        """The coordinates in the points' frame, with heights if they have them."""
        return _among(job, points, self.coordinates, self.frame)


def read_ends(job: Job, name: str, id_name: str, progress: Progress) -> Ends:
    """A layer of ends. Heights come from a field named as the points' is, or else the geometry."""
    rows = read_rows(job, name, progress)
    places, has_field = rows.places, rows.source.fields().lookupField(job.text("Z_FIELD")) >= 0
    if has_field and (heights := rows.column(job, "Z_FIELD")):
        places = np.column_stack([places[:, :2], as_numbers(heights)])
    if missing := int((~np.isfinite(places[:, :2]).all(axis=1)).sum()):
        job.feedback.pushWarning(f"Features of {name} with no location: {missing:,}.")
    ids, frame = rows.column(job, id_name) or feature_ids(id_name, rows.ids), frame_of(rows)
    return Ends(frame, frame.to_engine(places), ids.named(id_name))


def read_end_point(job: Job, name: str, points: Points) -> Floats:
    """A point parameter as one row of coordinates. With no CRS of its own it is in the points'."""
    place = job.tool.parameterAsPoint(job.parameters, name, job.context)
    crs = QgsCoordinateReferenceSystem()
    if isinstance(job.parameters[name], QgsReferencedPointXY) or "[" in job.text(name):
        crs = job.tool.parameterAsPointCrs(job.parameters, name, job.context)
    frame = Frame(crs)
    return _among(job, points, frame.to_engine(np.array([[place.x(), place.y(), np.nan]])), frame)


def chosen_pairs(job: Job, starts: Ends, ends: Ends, limit: int) -> str | Integers:
    """The engine's `pairs` for PAIRING. Too many are refused before any work is done."""
    pairing, count = job.choice("PAIRING", ("all", "nearest", "equal")), len(starts.coordinates)
    if pairing != "equal":
        check_pair_count(count * len(ends.coordinates) if pairing == "all" else count, limit)
        return pairing
    rows = rows_by_key(ends.ids.values)
    partners = [rows.get(key_spelling(value), []) for value in starts.ids.values]
    check_pair_count(sum(map(len, partners)), limit)
    if alone := partners.count([]):
        job.feedback.pushWarning(f"Starts whose id no end has, which get no row: {alone:,}.")
    return np.array([(start, end) for start, own in enumerate(partners) for end in own], int)


def _among(job: Job, points: Points, coordinates: Floats, frame: Frame) -> Floats:
    has_heights = points.coordinates.shape[1] == 3
    own = coordinates if has_heights else coordinates[:, :2]
    own = points.frame.adopt(own, frame, job.context.transformContext())
    return with_heights(points.frame.ground, own, points.coordinates) if has_heights else own
