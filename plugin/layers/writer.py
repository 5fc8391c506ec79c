"""From arrays to layers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from math import isfinite
from sqlite3 import Error as SqliteError
from typing import NamedTuple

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
from shapely.geometry.base import BaseGeometry

from ...algorithms import Progress
from ...algorithms.arrays import Floats, Integers
from ..job import Job
from ..presentation.styles import Style, style_on_load
from .formats import layer_options, refuse_loss
from .frame import Frame
from .geopackage import Package
from .overwriting import destination, own_file
from .places import BATCH, Batches, batched
from .reader import Column, Rows

# QgsField takes QMetaType from QGIS 3.38, and deprecates QVariant there.
FieldType = QMetaType.Type if Qgis.QGIS_VERSION_INT >= 33800 else QVariant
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


class _Schema(NamedTuple):
    fields: QgsFields
    shape: QgsWkbTypes.Type
    crs: QgsCoordinateReferenceSystem


def whole_numbers(name: str, values: Integers) -> Column:
    return Column(QgsField(name, FieldType.Int), values.tolist())


def feature_ids(name: str, ids: Integers) -> Column:
    return Column(QgsField(name, FieldType.LongLong), ids.tolist())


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
    job: Job, layer: Rows, columns: Sequence[Column], style: Style, progress: Progress
) -> None:
    """OUTPUT: the input's features with more fields. The features are changed in place."""
    source = layer.source
    fields = QgsProcessingUtils.combineFields(source.fields(), _fields(columns))
    schema = _Schema(fields, source.wkbType(), source.sourceCrs())
    if not _copied_in_bulk(job, layer.package, schema, columns, progress):
        _write(job, "OUTPUT", schema, partial(_widened, layer, columns), progress)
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
    schema = _Schema(source.fields(), source.wkbType(), source.sourceCrs())
    _write(job, name, schema, lambda step: batched(iter(features), len(features), step), progress)


def write_new(
    job: Job,
    name: str,
    columns: Sequence[Column],
    progress: Progress,
    shapes: Shapes = NO_SHAPES,
    style: Style | None = None,
) -> None:
    """An output made of new features; with no shapes, a table."""
    schema = _Schema(_fields(columns), shapes.kind, shapes.crs)

    def batches(step: Progress) -> Batches:
        for rows in step.chunks(len(columns[0].values), BATCH):
            features = []
            for values in zip(*(column.values[rows] for column in columns)):
                features.append(feature := QgsFeature(schema.fields))
                feature.setAttributes(list(values))
            for feature, geometry in zip(features, shapes.make(rows)):
                feature.setGeometry(geometry)
            yield features

    _write(job, name, schema, batches, progress)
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


def _copied_in_bulk(
    job: Job,
    package: Package | None,
    schema: _Schema,
    columns: Sequence[Column],
    progress: Progress,
) -> bool:
    path, values = own_file(job, "OUTPUT"), [column.values for column in columns]
    if not (package and path and path.suffix.lower() == ".gpkg" and package.can_copy(values)):
        return False
    # QGIS makes the empty layer, so it is the one that the features would have gone into.
    _open_sink(job, "OUTPUT", schema, [])
    with _whole_or_none(job, "OUTPUT"):
        return package.copy_into(path, values, progress)


def _write(
    job: Job, name: str, schema: _Schema, make: Callable[[Progress], Batches], progress: Progress
) -> None:
    batches, options = make(progress), []
    # A file's format may not hold every feature, so all are looked at before it is touched.
    if suffix := destination(job, name)[0].suffix.lower():
        features = list(chain.from_iterable(make(progress.part(0, 0.3))))
        refuse_loss(name, suffix, schema.fields, schema.shape, features)
        options = layer_options(suffix, schema.fields, features)
        batches = batched(iter(features), len(features), progress.part(0.3, 1))
    sink = _open_sink(job, name, schema, options)
    with _whole_or_none(job, name):
        try:
            flag = QgsFeatureSink.Flag.FastInsert
            if not (all(sink.addFeatures(batch, flag) for batch in batches) and sink.flushBuffer()):
                raise OSError(sink.lastError())
        finally:
            del sink
    if suffix == ".shp" and schema.shape == Shape.NoGeometry:
        _point_to_table(job, name)


def _point_to_table(job: Job, name: str) -> None:
    """A Shapefile with no shapes is only its .dbf, so that is what to open."""
    asked, loading = job.results[name], job.context.layersToLoadOnCompletion()
    job.results[name] = written = asked[: -len("shp")] + "dbf"
    if asked in loading:
        loading[written] = loading.pop(asked)
        job.context.setLayersToLoadOnCompletion(loading)


def _open_sink(job: Job, name: str, schema: _Schema, options: list[str]) -> QgsFeatureSink:
    sink, job.results[name] = job.tool.parameterAsSink(
        job.parameters, name, job.context, *schema, layerOptions=options
    )
    if sink is None:
        raise QgsProcessingException(job.tool.invalidSinkError(job.parameters, name))
    return sink


@contextmanager
def _whole_or_none(job: Job, name: str) -> Iterator[None]:
    """A file that a cancel or an error cuts short is removed, so that it can't pass for whole."""
    try:
        yield
    except Exception as error:
        if path := own_file(job, name):
            for file in (path, path.with_name(f"{path.name}-journal")):
                file.unlink(missing_ok=True)
        if isinstance(error, (OSError, RuntimeError, SqliteError)):
            raise QgsProcessingException(f"{name} could not be written: {error}") from error
        raise
