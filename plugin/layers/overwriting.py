"""Refusing outputs that would destroy an input, or each other."""

from __future__ import annotations

import os
from pathlib import Path

from qgis.core import (
    QgsDataSourceUri,
    QgsMapLayer,
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProviderRegistry,
)

from ..job import Job

# A file, and the table in it; no table stands for the whole file.
Place = tuple[Path, str]
NOT_FILES = ("TEMPORARY_OUTPUT", "memory:", "postgres:", "postgis:")


def refuse_overwriting(job: Job) -> None:
    taken: list[tuple[str, Place]] = []
    for parameter in job.tool.parameterDefinitions():
        if parameter.type() in ("source", "raster") and (layer := job.layer(parameter.name())):
            taken += [(parameter.name(), place) for place in _places_read(layer)]
    for parameter in job.tool.destinationParameterDefinitions():
        if not job.wants(parameter.name()):
            continue
        path, table = place = destination(job, parameter.name())
        for other, (other_path, other_table) in taken:
            if _same_file(path, other_path) and (not table or other_table in ("", table)):
                raise QgsProcessingException(
                    f"{parameter.name()} would overwrite {other}: both are {path}. "
                    "Choose another file for the output."
                )
        if path.suffix:
            taken.append((parameter.name(), place))


def own_file(job: Job, name: str) -> Path | None:
    """The file that an output makes anew and has to itself, if it does."""
    given, (path, _) = job.parameters.get(name), destination(job, name)
    is_appended = isinstance(given, QgsProcessingOutputLayerDefinition) and given.useRemapping()
    is_table = job.target(name).startswith("ogr:") or "|" in job.target(name)
    return path if path.suffix and not (is_appended or is_table) else None


def destination(job: Job, name: str) -> Place:
    """Where an output goes. A layer in memory or in a database has a path with no suffix."""
    target = job.target(name)
    if target.startswith("ogr:dbname="):
        uri = QgsDataSourceUri(target[len("ogr:") :])
        return Path(uri.database()), uri.table().lower()
    if not target or target.startswith(NOT_FILES):
        return Path(), ""
    path = Path(target.removeprefix("ogr:").partition("|")[0])
    usual = job.tool.parameterDefinition(name).defaultFileExtension()
    return path if path.suffix else path.parent / f"{path.name}.{usual}", ""


def _places_read(layer: QgsMapLayer) -> list[Place]:
    joins = layer.vectorJoins() if hasattr(layer, "vectorJoins") else []
    places = []
    for read in filter(None, [layer, *(join.joinLayer() for join in joins)]):
        parts = QgsProviderRegistry.instance().decodeUri(read.providerType(), read.source())
        if parts.get("path"):
            table = parts.get("layerName") or ""
            if not table and len(tables := read.dataProvider().subLayers()) == 1:
                table = tables[0].split(read.dataProvider().sublayerSeparator())[1]
            places.append((Path(parts["path"]), table.lower()))
    return places


def _same_file(one: Path, other: Path) -> bool:
    # A Shapefile's table is one file with its shapes.
    one, other = (p.with_suffix(".dbf") if p.suffix.lower() == ".shp" else p for p in (one, other))
    if os.path.exists(one) and os.path.exists(other):
        return os.path.samefile(one, other)
    return os.path.realpath(one) == os.path.realpath(other)
