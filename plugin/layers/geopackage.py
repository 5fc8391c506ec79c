"""The bulk route: points out of a saved GeoPackage as arrays, and into a new one by SQL.

It is taken only where it must give what reading and writing features gives. The input is opened
through GDAL alone, since a second copy of SQLite in the process could cancel its locks.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from osgeo import gdal, ogr
from qgis.core import (
    QgsFields,
    QgsProcessingException,
    QgsProviderRegistry,
    QgsSqliteUtils,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ...algorithms import Progress
from ...algorithms.arrays import Floats, Integers
from ...algorithms.space.sites import has_location

# Fewer features are read and written quickly enough one by one.
FEWEST_FEATURES = 5000
CHUNK = 100_000
name, text = QgsSqliteUtils.quotedIdentifier, QgsSqliteUtils.quotedString


@dataclass(frozen=True)
class Package:
    """A table of points, held open for reading so that a change to its file shows."""

    dataset: gdal.Dataset
    table: str
    version: list[list[Any]]
    ids: Integers
    places: Floats  # x, y and z

    def check_unchanged(self, ids: ArrayLike) -> None:
        """`ids` are those of the rows that have been read again."""
        is_same = _sql(self.dataset, "PRAGMA data_version") == self.version
        if not (is_same and np.array_equal(ids, self.ids)):
            raise QgsProcessingException(
                f"{self.dataset.GetDescription()} was changed during the run. Run the tool again."
            )

    @property
    def layer(self) -> ogr.Layer:
        return self.dataset.GetLayerByName(self.table)

    @cached_property
    def located(self) -> Floats:
        return self.places[has_location(self.places[:, :2]), :2]

    def can_copy(self, columns: Sequence[list[Any]]) -> bool:
        """Whether the spatial index is whole, and the rows would keep the numbers that it lists."""
        names = [self.layer.GetFIDColumn(), *(field.name for field in self.layer.schema)]
        is_numbered = self.ids[0] == 1 and self.ids[-1] == len(self.ids)
        keeps_ids = names[0] == "fid" or (is_numbered and "fid" not in map(str.lower, names))
        index = _index(self.layer) + "_rowid"
        return bool(
            keeps_ids
            and self.ids[0] >= 1
            and len(self.located)
            and all(set(map(type, column)) <= {int, float, str, type(None)} for column in columns)
            and _sql(self.dataset, f"SELECT 1 FROM sqlite_master WHERE name = {text(index)}")
            and _sql(self.dataset, f"SELECT count(*) FROM {name(index)}") == [[len(self.located)]]
        )

    def copy_into(self, path: Path, columns: Sequence[list[Any]], progress: Progress) -> bool:
        """Fill a file's one empty layer with the rows and more columns, all or nothing.

        It is False, and nothing is done, if the layer has another CRS.
        """
        with TemporaryDirectory() as folder:
            target = gdal.OpenEx(str(path), gdal.OF_VECTOR | gdal.OF_UPDATE)
            try:
                if _srs(self.dataset, self.layer) != _srs(target, target.GetLayer(0)):
                    return False
                scratch = str(Path(folder, "results.sqlite"))
                _store(scratch, self.ids, columns, progress.part(0, 0.35))
                _sql(target, f"ATTACH {text(self.dataset.GetDescription())} AS input")
                _sql(target, f"ATTACH {text(scratch)} AS scratch", "BEGIN")
                for statements in self._copying(target, len(columns), progress.part(0.35, 1)):
                    _sql(target, *statements)
                self.check_unchanged(self.ids)
                _sql(target, "COMMIT")
            finally:
                # An error's traceback would keep the files open. Closing undoes what is unfinished.
                target.__swig_destroy__(target)
        return True

    def _copying(self, target: gdal.Dataset, more: int, progress: Progress) -> Iterator[list[str]]:
        old, new = self.layer, target.GetLayer(0)
        key, table = old.GetFIDColumn(), new.GetName()
        into = [new.GetFIDColumn(), new.GetGeometryColumn(), *(field.name for field in new.schema)]
        kept = [key, old.GetGeometryColumn(), *[key][: key != "fid"], *(f.name for f in old.schema)]
        values = [f"a.{name(own)}" for own in kept] + [f"b.c{n}" for n in range(more)]
        # The triggers would index and count the rows one by one.
        find = "SELECT name, sql FROM main.sqlite_master WHERE type = 'trigger' AND tbl_name = "
        triggers = _sql(target, find + text(table))
        yield [f"DROP TRIGGER main.{name(trigger)}" for trigger, _ in triggers]
        for rows in progress.part(0, 0.7).chunks(len(self.ids), CHUNK):
            yield [
                f"INSERT INTO main.{name(table)} ({', '.join(map(name, into))}) "
                f"SELECT {', '.join(values)} FROM scratch.results b "
                f"CROSS JOIN input.{name(self.table)} a ON a.{name(key)} = b.id "
                f"WHERE b.id BETWEEN {self.ids[rows][0]} AND {self.ids[rows][-1]}"
            ]
        for part in ("_node", "_parent", "_rowid"):
            progress.reach(0.8)
            own, given = f"main.{name(_index(new) + part)}", f"input.{name(_index(old) + part)}"
            yield [f"DELETE FROM {own}", f"INSERT INTO {own} SELECT * FROM {given}"]
        extent = (*self.located.min(axis=0).tolist(), *self.located.max(axis=0).tolist())
        yield [
            *(create for _, create in triggers),
            f"UPDATE main.gpkg_contents SET (min_x, min_y, max_x, max_y) = {extent}",
            f"UPDATE main.gpkg_ogr_contents SET feature_count = {len(self.ids)}",
        ]


def read_package(layer: QgsVectorLayer, progress: Progress) -> Package | None:
    """None unless the layer shows just what is saved in a GeoPackage's table of points."""
    fields, shape = layer.fields(), layer.wkbType()
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    given = {key for key, value in parts.items() if value}
    if not (
        layer.providerType() == "ogr"
        and layer.storageType() == "GPKG"
        and given <= {"path", "layerName", "layerId"}
        and not (layer.isEditable() or layer.subsetString())
        and all(fields.fieldOrigin(n) == QgsFields.OriginProvider for n in range(len(fields)))
        and QgsWkbTypes.flatType(shape) == QgsWkbTypes.Type.Point
        and layer.featureCount() >= FEWEST_FEATURES
    ):
        return None
    dataset = gdal.OpenEx(parts["path"], gdal.OF_VECTOR | gdal.OF_READONLY)
    table = dataset.GetLayer(parts.get("layerName") or parts.get("layerId") or 0)
    kind = f"SELECT type FROM sqlite_master WHERE name = {text(table.GetName())}"
    if not hasattr(table, "GetArrowStreamAsNumPy") or _sql(dataset, kind) != [["table"]]:
        return None

    version, ids, places = _sql(dataset, "PRAGMA data_version"), list[Integers](), []
    size, has_z = QgsWkbTypes.coordDimensions(shape), QgsWkbTypes.hasZ(shape)
    point = np.dtype([("order", "u1"), ("type", "<i4"), ("at", "<f8", size)])
    nowhere = np.array((1, table.GetGeomType(), [np.nan] * size), point).tobytes()
    table.SetIgnoredFields([field.name for field in table.schema])
    for batch in table.GetArrowStreamAsNumPy():
        progress.check()
        shapes = [wkb or nowhere for wkb in batch[table.GetGeometryColumn()].tolist()]
        if set(map(len, shapes)) != {point.itemsize}:
            return None
        points = np.frombuffer(b"".join(shapes), point)
        kinds = {
            (ogr.GT_Flatten(own), ogr.GT_HasZ(own)) for own in np.unique(points["type"]).tolist()
        }
        if (points["order"] != 1).any() or kinds != {(ogr.wkbPoint, has_z)}:
            return None
        ids.append(batch[table.GetFIDColumn()].copy())
        places.append(points["at"][:, : 2 + has_z])
    if sum(map(len, ids)) != layer.featureCount():
        return None
    known = np.vstack(places)
    known = np.pad(known, [(0, 0), (0, 3 - known.shape[1])], constant_values=np.nan)
    return Package(dataset, table.GetName(), version, np.concatenate(ids), known)


def _store(path: str, ids: Integers, columns: Sequence[list[Any]], progress: Progress) -> None:
    """New values go through a file of our own, since SQL text would round them."""
    rows, names = zip(ids.tolist(), *columns), ", ".join(f"c{n}" for n in range(len(columns)))
    with closing(sqlite3.connect(path)) as scratch, scratch:
        scratch.execute(f"CREATE TABLE results (id INTEGER PRIMARY KEY, {names})")
        insert = f"INSERT INTO results VALUES (?{', ?' * len(columns)})"
        for _ in progress.chunks(len(ids), CHUNK):
            scratch.executemany(insert, islice(rows, CHUNK))


def _index(layer: ogr.Layer) -> str:
    return f"rtree_{layer.GetName()}_{layer.GetGeometryColumn()}"


def _srs(dataset: gdal.Dataset, layer: ogr.Layer) -> list[list[Any]]:
    find = "SELECT srs_id FROM gpkg_geometry_columns WHERE table_name = "
    return _sql(dataset, find + text(layer.GetName()))


def _sql(dataset: gdal.Dataset, *statements: str) -> list[list[Any]]:
    """The last statement's rows. GDAL raises errors only if its host has told it to."""
    rows = []
    for statement in statements:
        gdal.ErrorReset()
        result = dataset.ExecuteSQL(statement)
        if result is not None:
            rows = [list(row.items().values()) for row in result]
            dataset.ReleaseResultSet(result)
        if gdal.GetLastErrorType() >= gdal.CE_Failure:
            raise OSError(gdal.GetLastErrorMsg())
    return rows
