"""From arrays to layers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFields,
    QgsGeometry,
    QgsProcessingUtils,
    QgsWkbTypes,
)
from shapely.geometry.base import BaseGeometry

from ...algorithms import Progress
from ...algorithms.arrays import Integers
from ..job import Job
from ..presentation.styles import Style, style_on_load
from .columns import Column
from .frame import Frame
from .places import BATCH, Batches, batched
from .reader import Rows
from .sinks import Schema, copied_in_bulk, write_features

Shape = QgsWkbTypes.Type


class Shapes(NamedTuple):
    """The geometries of a new layer. They are made a batch at a time, as they are written."""

    kind: QgsWkbTypes.Type
    crs: QgsCoordinateReferenceSystem
    make: Callable[[slice], Iterable[QgsGeometry]]


NO_SHAPES = Shapes(Shape.NoGeometry, QgsCoordinateReferenceSystem(), lambda rows: ())


def drawn(kind: QgsWkbTypes.Type, shapes: Sequence[BaseGeometry], frame: Frame) -> Shapes:
    """Points or areas from the engine."""
    return Shapes(kind, frame.crs, lambda rows: map(frame.to_layer, shapes[rows]))


def line_shape(dimension: int) -> QgsWkbTypes.Type:
    return Shape.MultiLineStringZ if dimension == 3 else Shape.MultiLineString


def write_input_with(
    job: Job, layer: Rows, columns: Sequence[Column], style: Style, progress: Progress
) -> None:
    """OUTPUT: the input's features with more fields. The features are changed in place."""
    source = layer.source
    fields = QgsProcessingUtils.combineFields(source.fields(), _fields(columns))
    schema = Schema(fields, source.wkbType(), source.sourceCrs())
    if not copied_in_bulk(job, layer.package, schema, columns, progress):
        write_features(job, "OUTPUT", schema, partial(_widened, layer, columns), progress)
    style_on_load(job, "OUTPUT", style, [column.field.name() for column in columns])


def _widened(layer: Rows, columns: Sequence[Column], progress: Progress) -> Batches:
    kept, done = len(layer.source.fields()), 0
    for features in layer.batches(progress):
        for feature in features:
            feature.resizeAttributes(kept + len(columns))
        for index, column in enumerate(columns, kept):
            for feature, value in zip(features, column.values[done : done + len(features)]):
                feature.setAttribute(index, value)
        done += len(features)
        yield features


def write_rows(job: Job, name: str, layer: Rows, rows: Integers, progress: Progress) -> None:
    """An output of some of a layer's held features, as they are."""
    source, features = layer.source, [layer.held[row] for row in rows.tolist()]
    schema = Schema(source.fields(), source.wkbType(), source.sourceCrs())
    write_features(
        job, name, schema, lambda step: batched(iter(features), len(features), step), progress
    )


def write_new(
    job: Job,
    name: str,
    columns: Sequence[Column],
    progress: Progress,
    shapes: Shapes = NO_SHAPES,
    style: Style | None = None,
) -> None:
    """An output made of new features; with no shapes, a table."""
    schema = Schema(_fields(columns), shapes.kind, shapes.crs)

    def batches(step: Progress) -> Batches:
        for rows in step.chunks(len(columns[0].values), BATCH):
            features = []
            for values in zip(*(column.values[rows] for column in columns)):
                features.append(feature := QgsFeature(schema.fields))
                feature.setAttributes(list(values))
            for feature, geometry in zip(features, shapes.make(rows)):
                feature.setGeometry(geometry)
            yield features

    write_features(job, name, schema, batches, progress)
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
