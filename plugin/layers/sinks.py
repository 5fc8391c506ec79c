"""Getting features into an output: all of them, or no file."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from sqlite3 import Error as SqliteError
from typing import NamedTuple

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeatureSink,
    QgsFields,
    QgsProcessingException,
    QgsVectorFileWriter,
    QgsWkbTypes,
)

from ...algorithms import Progress
from ..job import Job
from .columns import Column
from .formats import layer_options, refuse_loss
from .geopackage import Package
from .overwriting import destination, own_file
from .places import Batches, batched


class Schema(NamedTuple):
    fields: QgsFields
    shape: QgsWkbTypes.Type
    crs: QgsCoordinateReferenceSystem


def copied_in_bulk(
    job: Job,
    package: Package | None,
    schema: Schema,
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


def write_features(
    job: Job, name: str, schema: Schema, make: Callable[[Progress], Batches], progress: Progress
) -> None:
    # A file's format may not hold every feature, so all are looked at before it is touched.
    if suffix := destination(job, name)[0].suffix.lower():
        features = list(chain.from_iterable(make(progress.part(0, 0.3))))
        refuse_loss(name, suffix, schema.fields, schema.shape, features)
        options = layer_options(suffix, schema.fields, features)
        batches = batched(iter(features), len(features), progress.part(0.3, 1))
    else:
        batches, options = make(progress), []
    sink = _open_sink(job, name, schema, options)
    with _whole_or_none(job, name):
        try:
            flag = QgsFeatureSink.Flag.FastInsert
            if not (all(sink.addFeatures(batch, flag) for batch in batches) and sink.flushBuffer()):
                raise OSError(sink.lastError())
        finally:
            del sink
    if suffix == ".shp" and schema.shape == QgsWkbTypes.Type.NoGeometry:
        _point_to_table(job, name)


def _point_to_table(job: Job, name: str) -> None:
    """A Shapefile with no shapes is only its .dbf, so that is what to open."""
    asked, loading = job.results[name], job.context.layersToLoadOnCompletion()
    job.results[name] = written = asked[: -len("shp")] + "dbf"
    if asked in loading:
        loading[written] = loading.pop(asked)
        job.context.setLayersToLoadOnCompletion(loading)


def _open_sink(job: Job, name: str, schema: Schema, options: list[str]) -> QgsFeatureSink:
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
            if path.suffix.lower() == ".shp":
                QgsVectorFileWriter.deleteShapeFile(str(path))
            for file in (path, path.with_name(f"{path.name}-journal")):
                file.unlink(missing_ok=True)
        if isinstance(error, (OSError, RuntimeError, SqliteError)):
            raise QgsProcessingException(f"{name} could not be written: {error}") from error
        raise
