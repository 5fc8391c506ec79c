"""From arrays to layers."""

from __future__ import annotations

from collections.abc import Sequence
from math import isfinite

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFeatureSink,
    QgsField,
    QgsFields,
    QgsGeometry,
    QgsProcessingException,
    QgsProcessingUtils,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QMetaType, QVariant

from ...algorithms import Progress
from ...algorithms.arrays import Floats, Integers
from ..job import Job
from ..presentation.styles import Style, style_on_load
from .formats import layer_options, refuse_loss
from .overwriting import destination
from .reader import BATCH, Column, Rows

# QgsField takes QMetaType from QGIS 3.38, and deprecates QVariant there.
FieldType = QMetaType.Type if Qgis.QGIS_VERSION_INT >= 33800 else QVariant
Shape = QgsWkbTypes.Type


def whole_numbers(name: str, values: Integers) -> Column:
    return Column(QgsField(name, FieldType.Int), values.tolist())


def feature_ids(name: str, features: Sequence[QgsFeature]) -> Column:
    return Column(QgsField(name, FieldType.LongLong), [feature.id() for feature in features])


def labels(name: str, values: Integers) -> Column:
    """The engine's labels as users see them: from 1, and NULL for none."""
    numbers = [label + 1 if label >= 0 else None for label in values.tolist()]
    return Column(QgsField(name, FieldType.Int), numbers)


def numbers(name: str, values: Floats) -> Column:
    finite = [value if isfinite(value) else None for value in values.astype(float).tolist()]
    return Column(QgsField(name, FieldType.Double), finite)


def line_shape(dimension: int) -> QgsWkbTypes.Type:
    return Shape.MultiLineStringZ if dimension == 3 else Shape.MultiLineString


def write_input_with(
    job: Job, layer: Rows, columns: Sequence[Column], style: Style | None, progress: Progress
) -> None:
    """OUTPUT: the input's features with more fields. The features are changed in place."""
    source, kept = layer.source, len(layer.source.fields())
    fields = QgsProcessingUtils.combineFields(source.fields(), _fields(columns))
    for rows in progress.part(0, 0.4).chunks(len(layer.features), BATCH):
        features = layer.features[rows]
        for feature in features:
            feature.resizeAttributes(len(fields))
        for index, column in enumerate(columns, kept):
            for feature, value in zip(features, column.values[rows]):
                feature.setAttribute(index, value)
    shape = fields, source.wkbType(), source.sourceCrs()
    _write(job, "OUTPUT", *shape, layer.features, progress.part(0.4, 1))
    if style:
        style_on_load(job, "OUTPUT", style, [column.field.name() for column in columns])


def write_rows(job: Job, name: str, layer: Rows, rows: Integers, progress: Progress) -> None:
    """An output of some of a layer's features, as they are."""
    source, features = layer.source, [layer.features[row] for row in rows.tolist()]
    _write(job, name, source.fields(), source.wkbType(), source.sourceCrs(), features, progress)


def write_new(
    job: Job,
    name: str,
    columns: Sequence[Column],
    progress: Progress,
    shape: QgsWkbTypes.Type = Shape.NoGeometry,
    geometries: Sequence[QgsGeometry] = (),
    crs: QgsCoordinateReferenceSystem | None = None,
    style: Style | None = None,
) -> None:
    """An output made of new features; with no shape, a table."""
    fields, features = _fields(columns), []
    for rows in progress.part(0, 0.4).chunks(len(columns[0].values), BATCH):
        for values in zip(*(column.values[rows] for column in columns)):
            features.append(feature := QgsFeature(fields))
            feature.setAttributes(list(values))
    for feature, geometry in zip(features, geometries):
        feature.setGeometry(geometry)
    crs = crs or QgsCoordinateReferenceSystem()
    _write(job, name, fields, shape, crs, features, progress.part(0.4, 1))
    if style:
        style_on_load(job, name, style, [column.field.name() for column in columns])


def _fields(columns: Sequence[Column]) -> QgsFields:
    """The columns' fields. A name that is taken gets a number."""
    fields = QgsFields()
    for column in columns:
        one = QgsFields()
        one.append(column.field)
        fields = QgsProcessingUtils.combineFields(fields, one)
    return fields


def _write(
    job: Job,
    name: str,
    fields: QgsFields,
    shape: QgsWkbTypes.Type,
    crs: QgsCoordinateReferenceSystem,
    features: list[QgsFeature],
    progress: Progress,
) -> None:
    suffix = destination(job, name)[0].suffix.lower()
    refuse_loss(name, suffix, fields, shape, features)
    options = layer_options(suffix, fields, features)
    sink, where = job.tool.parameterAsSink(
        job.parameters, name, job.context, fields, shape, crs, layerOptions=options
    )
    if sink is None:
        raise QgsProcessingException(job.tool.invalidSinkError(job.parameters, name))
    for rows in progress.chunks(len(features), BATCH):
        if not sink.addFeatures(features[rows], QgsFeatureSink.Flag.FastInsert):
            raise QgsProcessingException(f"{name} could not be written: {sink.lastError()}")
    if not sink.flushBuffer():
        raise QgsProcessingException(f"{name} could not be written: {sink.lastError()}")
    job.results[name] = where
