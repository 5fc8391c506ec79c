"""The bulk route for GeoPackages, against reading and writing features."""

import resource
import signal
import sqlite3
from contextlib import closing

import pytest
from osgeo import gdal, ogr
from qgis.core import (
    Qgis,
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsField,
    QgsGeometry,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProject,
    QgsVectorLayer,
)

from archipelago.plugin.layers import geopackage
from archipelago.plugin.layers.columns import FieldType
from archipelago.tests.cases import towns
from archipelago.tests.plugin.helpers import column, make_layer, run, saved

PLACES, _ = towns()
pytestmark = pytest.mark.skipif(
    not hasattr(ogr.Layer, "GetArrowStreamAsNumPy"), reason="The route needs GDAL 3.6."
)


@pytest.fixture(autouse=True)
def copies(monkeypatch):
    """What each try at a bulk copy returned. The route is opened to small layers."""
    monkeypatch.setattr(geopackage, "FEWEST_FEATURES", 1)
    monkeypatch.setattr(geopackage, "CHUNK", 250)
    outcomes, copy = [], geopackage.Package.copy_into
    monkeypatch.setattr(
        geopackage.Package, "copy_into", lambda *a: outcomes.append(copy(*a)) or outcomes[-1]
    )
    return outcomes


def package(path, kind="Point", options=(), sql=()):
    places = [(*place, *[row, 7.0][: len(kind) - 5]) for row, place in enumerate(PLACES)]
    fields = {'it\'s "odd"': ["é'; --", None] * 300, "density": [0.1, 3.0] * 300}
    layer = make_layer(places, kind=kind, **fields)
    plain = run("native:savefeatures", layer, OUTPUT=str(path.with_name("plain.gpkg")))["OUTPUT"]
    gdal.VectorTranslate(str(path), plain, layerName="o'dd", layerCreationOptions=list(options))
    dataset = ogr.Open(str(path), update=True)
    for name, kind in (("day", "DATE"), ("yes", "BOOLEAN"), ("big", "INTEGER"), ("raw", "BLOB")):
        dataset.ExecuteSQL(f'ALTER TABLE "o\'dd" ADD COLUMN {name} {kind}')
    filling = "UPDATE {} SET day = '2020-02-29', yes = 1, big = 9007199254740993, raw = x'00ff'"
    no_place = f"UPDATE {{}} SET {dataset.GetLayer(0).GetGeometryColumn()} = NULL WHERE rowid = 6"
    for statement in (filling, no_place, *sql):
        dataset.ExecuteSQL(statement.format('"o\'dd"'))
    return path


def contents(path):
    """The schema and every row, with the spatial index's boxes in place of its inner tables."""
    with closing(sqlite3.connect(path)) as database:
        schema = sorted(database.execute("SELECT type, name, sql FROM sqlite_master"), key=str)
        inner = ("_node", "_parent", "_rowid", "gpkg_contents")
        tables = [name for kind, name, _ in schema if kind == "table" and not name.endswith(inner)]
        rows = {
            name: sorted(database.execute(f'SELECT * FROM "{name}"'), key=str) for name in tables
        }
        assert database.execute("SELECT rtreecheck('rtree_out_geom')").fetchall() == [("ok",)]
        extent = database.execute("SELECT min_x, min_y, max_x, max_y FROM gpkg_contents").fetchone()
    # By features, QGIS 3.22 turns a missing geometry into an empty one.
    is_empty = lambda blob: blob and blob[3] & 16  # noqa: E731
    rows["out"] = sorted(
        (key, None if is_empty(at) else at, *rest) for key, at, *rest in rows["out"]
    )
    boxes = [value for box in sorted(rows.pop("rtree_out_geom")) for value in box]
    return schema, rows, pytest.approx(boxes, rel=1e-6), pytest.approx(extent)


@pytest.mark.parametrize(
    ("making", "is_copied"),
    [
        ({}, True),
        ({"kind": "PointZ"}, True),
        ({"kind": "PointZM"}, True),
        ({"sql": ["DELETE FROM {} WHERE fid % 7 = 0"]}, True),
        ({"options": ["FID=id", "GEOMETRY_NAME=shape"]}, True),
        ({"options": ["FID=id"], "sql": ["DELETE FROM {} WHERE id = 9"]}, False),
        ({"options": ["SPATIAL_INDEX=NO"]}, False),
    ],
)
def test_both_routes_write_the_same_file(tmp_path, monkeypatch, copies, making, is_copied):
    source = package(tmp_path / "it's.gpkg", **making)
    before, files = source.read_bytes(), []
    for fewest in (1, 10**9):
        monkeypatch.setattr(geopackage, "FEWEST_FEATURES", fewest)
        (folder := tmp_path / str(fewest)).mkdir()
        settings = {"WEIGHT": "density", "USE_Z": "Z" in making.get("kind", "")}
        run("continents", str(source), OUTPUT=str(folder / "out.gpkg"), **settings)
        files.append(contents(folder / "out.gpkg"))
    assert copies == [True] * is_copied
    assert files[0][:2] == files[1][:2]
    assert [own.expected for own in files[0][2:]] == list(files[1][2:])
    # QGIS 3.22 itself switches the journal mode, which it counts in the header.
    assert source.read_bytes()[100:] == before[100:]


@pytest.mark.parametrize("change", ["select", "limit", "filter", "edit", "virtual", "crs"])
def test_it_stands_aside_for_what_is_not_in_the_file(tmp_path, copies, change):
    layer = QgsProject.instance().addMapLayer(QgsVectorLayer(str(package(tmp_path / "in.gpkg"))))
    layer.selectByIds(list(range(1, 101)))
    limit = 100 if change == "limit" else -1
    given = QgsProcessingFeatureSourceDefinition(layer.id(), change == "select", limit)
    if change == "filter":
        layer.setSubsetString("fid <= 100")
    if change == "edit":
        layer.startEditing()
        layer.changeGeometry(1, QgsGeometry.fromWkt("Point(1 2)"))
    if change == "virtual":
        layer.addExpressionField("42", QgsField("answer", FieldType.Int))
    if change == "crs":
        layer.setCrs(QgsCoordinateReferenceSystem("EPSG:4269"))
    output = QgsVectorLayer(run("continents", given, OUTPUT=str(tmp_path / "out.gpkg"))["OUTPUT"])
    assert True not in copies
    assert output.featureCount() == (100 if change in ("select", "limit", "filter") else 600)
    assert output.getFeature(1).geometry().equals(layer.getFeature(1).geometry())
    assert ("answer" in output.fields().names()) == (change == "virtual")
    assert output.crs() == layer.crs()
    layer.rollBack()


@pytest.mark.skipif(Qgis.QGIS_VERSION_INT < 32800, reason="It can't add to a file that is open.")
def test_another_table_of_the_input_can_take_the_result(tmp_path):
    layer = saved(make_layer(PLACES), path := tmp_path / "in.gpkg")
    output = run("continents", layer, OUTPUT=f"ogr:dbname='{path}' table=\"new\" (geom)")
    assert set(column(QgsVectorLayer(output["OUTPUT"]), "ISLAND")) == {1, 2, 3, None}


def test_rows_in_the_write_ahead_log_are_copied(tmp_path, copies):
    path = package(tmp_path / "in.gpkg")
    writer = ogr.Open(str(path), update=True)
    writer.ReleaseResultSet(writer.ExecuteSQL("PRAGMA journal_mode = WAL"))
    writer.ExecuteSQL('UPDATE "o\'dd" SET big = 5')
    output = run("continents", str(path), OUTPUT=str(tmp_path / "out.gpkg"))["OUTPUT"]
    assert copies == [True]
    assert set(column(QgsVectorLayer(output), "big")) == {5}


def run_with(tmp_path, react, output=None):
    feedback = QgsProcessingFeedback()
    feedback.progressChanged.connect(lambda done: react(feedback, done))
    tool = QgsApplication.processingRegistry().createAlgorithmById("archipelago:continents")
    parameters = {
        "INPUT": str(tmp_path / "in.gpkg"),
        "OUTPUT": output or str(tmp_path / "out.gpkg"),
    }
    return tool.run(parameters, QgsProcessingContext(), feedback, catchExceptions=False)[0]


@pytest.mark.parametrize("fewest", [1, 10**9])
def test_a_cancel_leaves_no_file(tmp_path, monkeypatch, fewest):
    monkeypatch.setattr(geopackage, "FEWEST_FEATURES", fewest)
    package(tmp_path / "in.gpkg")
    output = tmp_path / "out.gpkg"
    assert run_with(tmp_path, lambda feedback, _: output.exists() and feedback.cancel()) == {}
    assert list(tmp_path.glob("out.*")) == []


def test_a_cancel_spares_a_file_that_other_tables_share(tmp_path):
    package(tmp_path / "in.gpkg")
    shared = package(tmp_path / "shared.gpkg")
    size, table = shared.stat().st_size, f"ogr:dbname='{shared}' table=\"new\" (geom)"
    run_with(tmp_path, lambda feedback, done: done > 90 and feedback.cancel(), table)
    assert shared.stat().st_size >= size
    assert QgsVectorLayer(f"{shared}|layername=o'dd").featureCount() == 600


def test_a_full_disk_leaves_no_file(tmp_path):
    package(tmp_path / "in.gpkg", sql=["UPDATE {} SET raw = zeroblob(5000)"])
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, limits[1]))
    try:
        with pytest.raises(QgsProcessingException, match="OUTPUT could not be written"):
            run_with(tmp_path, lambda *_: None)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert list(tmp_path.glob("out.*")) == []


def test_a_change_during_the_run_is_an_error(tmp_path):
    path, changed = package(tmp_path / "in.gpkg"), []

    def change(_, done):
        if done > 30 and not changed:
            dataset = ogr.Open(str(path), update=True)
            changed.append(dataset.ExecuteSQL('DELETE FROM "o\'dd" WHERE fid = 3'))

    with pytest.raises(QgsProcessingException, match="changed during the run"):
        run_with(tmp_path, change)
    assert list(tmp_path.glob("out.*")) == []
