"""From a layer, as the user sees it, to arrays."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from qgis.core import (
    QgsFeature,
    QgsFeatureRequest,
    QgsProcessingException,
    QgsProcessingFeatureSource,
    QgsWkbTypes,
)

from ...algorithms import Progress
from ...algorithms.arrays import Floats, Integers
from ...algorithms.space.sites import has_location
from ..job import Job
from .columns import Column, as_numbers, as_weights, is_null
from .frame import Frame
from .geopackage import Package, read_package
from .places import Batches, batched, places_of


@dataclass(frozen=True)
class Rows:
    """A layer's rows, as they were when it was read, so that rows and results can't slip."""

    source: QgsProcessingFeatureSource
    ids: Integers
    places: Floats  # x, y and z in its own CRS; NaN for what is missing
    package: Package | None  # if the places came by the bulk route
    held: list[QgsFeature]  # by that route, none: they are read when they are needed

    def __len__(self) -> int:
        return len(self.ids)

    def batches(self, progress: Progress, request: QgsFeatureRequest | None = None) -> Batches:
        """The features. Those that are not held have only what the request asks for."""
        if self.package is None:
            yield from batched(iter(self.held), len(self), progress)
            return
        ids: list[int] = []
        for batch in _read(self.source, request or QgsFeatureRequest(), progress):
            ids += map(QgsFeature.id, batch)
            yield batch
        self.package.check_unchanged(ids)

    def column(self, job: Job, parameter: str) -> Column | None:
        """The field that a parameter names, if any."""
        if not (name := job.text(parameter)):
            return None
        index = field_index(self.source, parameter, name)
        request = QgsFeatureRequest().setFlags(QgsFeatureRequest.Flag.NoGeometry)
        request.setSubsetOfAttributes([index])
        batches = self.batches(job.watch, request)
        values = [feature.attribute(index) for batch in batches for feature in batch]
        return Column(self.source.fields()[index], values)


@dataclass(frozen=True)
class Points(Rows):
    frame: Frame
    coordinates: Floats  # the engine's; NaN for a feature with no location
    weights: Floats | None
    group: Column | None

    @property
    def groups(self) -> Integers | None:
        """A number for each feature's group that doesn't depend on the order of the rows."""
        if self.group is None:
            return None
        names = ["" if is_null(value) else repr(value) for value in self.group.values]
        number = {name: rank for rank, name in enumerate(sorted(set(names)))}
        return np.array([number[name] for name in names], int)


def read_points(job: Job, progress: Progress) -> Points:
    """The layer INPUT, with the heights, weights and groups that the tool's parameters name."""
    rows = read_rows(job, "INPUT", progress)
    places = rows.places
    if heights := rows.column(job, "Z_FIELD"):
        places = np.column_stack([places[:, :2], as_numbers(heights)])
    elif not job.flag("USE_Z"):
        places = places[:, :2]
    elif rows and not QgsWkbTypes.hasZ(rows.source.wkbType()) and np.isnan(places[:, 2]).all():
        raise QgsProcessingException(
            "'Use Z values' is set, but the layer has none. Unset it, or choose a height field."
        )
    if missing := int((~has_location(places)).sum()):
        lack = "location or height" if places.shape[1] == 3 else "location"
        job.feedback.pushWarning(f"Features with no {lack}, whose results are NULL: {missing:,}.")

    weight, frame = rows.column(job, "WEIGHT"), frame_of(rows)
    return Points(
        **vars(rows),
        frame=frame,
        coordinates=frame.to_engine(places),
        weights=as_weights(weight, rows.ids) if weight else None,
        group=rows.column(job, "GROUP"),
    )


def frame_of(rows: Rows) -> Frame:
    return Frame(rows.source.sourceCrs(), float(np.nan_to_num(rows.places[:, 0]).max(initial=0)))


def open_source(job: Job, name: str) -> QgsProcessingFeatureSource:
    source = job.tool.parameterAsSource(job.parameters, name, job.context)
    if source is None:
        raise QgsProcessingException(job.tool.invalidSourceError(job.parameters, name))
    return source


def read_rows(job: Job, name: str, progress: Progress) -> Rows:
    """The layer of a parameter, in bulk if that is safe."""
    source = open_source(job, name)
    if source.wkbType() == QgsWkbTypes.Type.NoGeometry:
        raise QgsProcessingException(
            f"The layer {source.sourceName()} is a table with no geometry. Load it with its x and "
            "y fields named, or run 'Create points layer from table' first."
        )
    layer = job.whole_layer(name)
    if layer is not None and (package := read_package(layer, progress.part(0, 0))):
        job.skipped.append((progress.start, progress.end))
        return Rows(source, package.ids, package.places, package, [])
    return read_features(source, progress)


def read_features(source: QgsProcessingFeatureSource, progress: Progress) -> Rows:
    features, places = list[QgsFeature](), list[Floats]([np.empty((0, 3))])
    for batch in _read(source, QgsFeatureRequest(), progress):
        features += batch
        places.append(places_of(batch, source.sourceCrs()))
    ids = np.fromiter(map(QgsFeature.id, features), np.int64)
    return Rows(source, ids, np.vstack(places), None, features)


def _read(
    source: QgsProcessingFeatureSource, request: QgsFeatureRequest, progress: Progress
) -> Batches:
    flag = QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
    return batched(source.getFeatures(request, flag), source.featureCount(), progress)


def field_index(source: QgsProcessingFeatureSource, parameter: str, name: str) -> int:
    index = source.fields().lookupField(name)
    if index < 0:
        raise QgsProcessingException(
            f"{parameter}: {source.sourceName()} has no field '{name}'. "
            f"Its fields are {source.fields().names()}."
        )
    return index
