import numpy as np
import pytest
from osgeo import gdal
from pyproj import Geod
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsDistanceArea,
    QgsPointXY,
    QgsProcessingException,
    QgsProject,
    QgsRasterLayer,
    QgsRasterRange,
)

from archipelago.algorithms import Cost, find_geodesics, find_graph, find_paths
from archipelago.scripts.session import run_and_load
from archipelago.tests.cases import towns
from archipelago.tests.plugin.helpers import (
    Log,
    column,
    drawn_colours,
    floats,
    geometries,
    make_layer,
    reprojected,
    run,
)

PLACES, TOWN = towns()
CENTRES = [(-105, 39.6), (-104.7, 39.7), (-105, 39.9)]


def measured(layer):
    ruler = QgsDistanceArea()
    ruler.setSourceCrs(layer.crs(), QgsProject.instance().transformContext())
    ruler.setEllipsoid("WGS84")
    return [ruler.measureLength(line) for line in geometries(layer)]


def raster(path, values, bounds, crs, nodata=None, kind=gdal.GDT_Float32):
    (rows, columns), (west, south, east, north) = values.shape, bounds
    file = gdal.GetDriverByName("GTiff").Create(str(path), columns, rows, 1, kind)
    file.SetGeoTransform((west, (east - west) / columns, 0, north, 0, (south - north) / rows))
    file.SetProjection(QgsCoordinateReferenceSystem(crs).toWkt())
    file.WriteRaster(0, 0, columns, rows, values.astype(float).tobytes(), buf_type=gdal.GDT_Float64)
    if nodata is not None:
        file.GetRasterBand(1).SetNoDataValue(nodata)
    del file
    return QgsRasterLayer(str(path))


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857", "EPSG:2232"])
@pytest.mark.parametrize(
    ("cost", "family"), list(enumerate(["longest", "power", "exponential", "quadratic", "cosh"]))
)
def test_a_path_is_the_same_on_the_ground_in_any_crs(crs, cost, family):
    ends = {"START_POINT": "-105,39.5 [EPSG:4326]", "END_POINT": "-105,40 [EPSG:4326]"}
    results = run("path", reprojected(make_layer(PLACES), crs), COST=cost, **ends)
    expected = find_paths(PLACES, [(-105, 39.5)], [(-105, 40)], cost=Cost(family), geographic=True)
    (line,) = results["OUTPUT"].getFeatures()
    measures = [expected.distance[0], expected.length[0], expected.longest[0], expected.legs[0]]
    assert line.attributes() == pytest.approx(measures, rel=1e-4)
    assert results["DISTANCE"] == line["DISTANCE"]
    assert measured(results["OUTPUT"]) == pytest.approx([line["LENGTH"]], rel=1e-5)


def test_an_end_with_no_crs_is_in_the_layers_whatever_the_project():
    QgsProject.instance().setCrs(QgsCoordinateReferenceSystem("EPSG:4326"))
    layer = make_layer([(500_300, 0)], "EPSG:32613")
    results = run("path", layer, START_POINT="500000,0", END_POINT=QgsPointXY(500_700, 0))
    assert results["DISTANCE"] == pytest.approx(500 / 0.9996, rel=1e-5)


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857"])
def test_a_long_leg_curves_and_splits_at_180(crs):
    ends = {"START_POINT": "140,36 [EPSG:4326]", "END_POINT": "-122,38 [EPSG:4326]"}
    output = run("path", make_layer([], crs), **ends)["OUTPUT"]
    assert len(geometries(output)[0].asGeometryCollection()) == 2
    assert measured(output) == pytest.approx([Geod(ellps="WGS84").inv(140, 36, -122, 38)[2]])


def test_an_end_far_outside_the_projection_is_joined_by_a_long_leg():
    ends = {"START_POINT": "-105,39.5 [EPSG:4326]", "END_POINT": "-15,0 [EPSG:4326]"}
    output = run("path", reprojected(make_layer(PLACES), "EPSG:32613"), **ends)["OUTPUT"]
    assert column(output, "LONGEST")[0] == pytest.approx(1e7, rel=0.01)


def test_heights_count_and_an_end_takes_the_nearest():
    layer = make_layer([(0, 0), (3, 0)], "", z=[10.0, 14.0])
    results = run("path", layer, START_POINT="0,0", END_POINT="3,0", Z_FIELD="z")
    assert results["DISTANCE"] == pytest.approx(5)
    assert [vertex.z() for vertex in geometries(results["OUTPUT"])[0].vertices()] == [10, 14]


@pytest.mark.parametrize(
    ("pairing", "rows"),
    [
        (0, [(start, end) for start in (1, 2, 3) for end in ("2", " 1")]),
        (1, [(1, "2"), (2, " 1"), (3, None)]),
        (2, [(1, " 1"), (2, "2")]),
    ],
)
@pytest.mark.parametrize("tool", ["paths", "geodesics"])
def test_pairings(tool, pairing, rows):
    starts = reprojected(make_layer([(-105, 39.55), (-105, 39.95), None]), "EPSG:32613")
    ends = make_layer(CENTRES[::2], code=["2", " 1"])
    parameters = {"START": starts, "END": ends, "END_ID": "code", "PAIRING": pairing}
    results = run(tool, make_layer(PLACES), MATRIX="memory:", **parameters)
    output = results["OUTPUT"]
    assert list(zip(column(output, "START_ID"), column(output, "END_ID"))) == rows
    assert [line.isNull() for line in geometries(output)] == [start == 3 for start, _ in rows]
    assert np.nan_to_num(floats(output, "LENGTH")) == pytest.approx(measured(output), rel=1e-4)
    assert output.crs().authid() == ("EPSG:4326" if tool == "paths" else "EPSG:32613")
    if tool == "paths":
        assert column(results["MATRIX"], "DISTANCE") == column(output, "DISTANCE")


def test_the_matrix_alone_and_neither():
    ends = make_layer(CENTRES)
    results = run("paths", make_layer(PLACES), START=ends, END=ends, OUTPUT=None, MATRIX="memory:")
    distance = floats(results["MATRIX"], "DISTANCE").reshape(3, 3)
    assert "OUTPUT" not in results
    np.testing.assert_allclose(distance, distance.T)
    assert (np.diag(distance) == 0).all()
    with pytest.raises(QgsProcessingException, match="Both outputs are skipped"):
        run("paths", ends, START=ends, END=ends, OUTPUT=None)


@pytest.mark.parametrize("tool", ["paths", "geodesics"])
def test_too_many_pairs_are_refused(tool):
    many = make_layer([*PLACES, *PLACES])
    with pytest.raises(QgsProcessingException, match="1,440,000 pairs"):
        run(tool, many, START=many, END=many)


@pytest.mark.parametrize("tool", ["paths", "catchments", "graph"])
def test_empty_layers_give_empty_outputs(tool):
    empty = make_layer([])
    assert run(tool, empty, START=empty, END=empty, HUBS=empty)["OUTPUT"].featureCount() == 0


def test_catchments_load_styled_by_hub():
    names = ['O\'Neil "A"', "50%", "<b>"]
    hubs = reprojected(make_layer(CENTRES, title=names), "EPSG:3857")
    parameters = {"INPUT": make_layer([*PLACES, None]), "HUBS": hubs, "HUB_ID": "title"}
    output = run_and_load("archipelago:catchments", parameters, {"OUTPUT": "memory:"}, Log())[
        "OUTPUT"
    ]
    assert column(output, "HUB_ID") == [names[town] for town in TOWN] + [None]
    assert len(set(zip(drawn_colours(output), column(output, "HUB_ID")))) == 4
    assert len(set(drawn_colours(output))) == 4


@pytest.mark.parametrize("tree_only", [False, True])
def test_graph_lines_join_the_features_that_they_name(tree_only):
    layer = reprojected(make_layer(PLACES), "EPSG:32613")
    output = run("graph", layer, TREE_ONLY=tree_only)["OUTPUT"]
    expected = find_graph(PLACES, geographic=True, tree_only=tree_only)
    assert floats(output, "LENGTH") == pytest.approx(expected.length, rel=1e-4)
    for leg in output.getFeatures():
        for vertex, field in zip(leg.geometry().vertices(), ("FROM_FID", "TO_FID")):
            assert layer.getFeature(leg[field]).geometry().constGet().distance(vertex) < 1e-3


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:32613"])
def test_the_surface_gives_the_same_geodesic_again(tmp_path, crs):
    ends = {"START": make_layer(CENTRES[:1]), "END": make_layer(CENTRES[2:])}
    layer = reprojected(make_layer(PLACES, people=[2] * 600), crs)
    first = run(
        "geodesics", layer, WEIGHT="people", BANDWIDTH=6000, SURFACE=str(tmp_path / "s.tif"), **ends
    )
    expected = find_geodesics(
        PLACES, CENTRES[:1], CENTRES[2:], weights=[2] * 600, bandwidth=6000, geographic=True
    )
    assert QgsRasterLayer(first["SURFACE"]).crs().authid() == crs
    again = run("geodesics", None, DENSITY=first["SURFACE"], **ends)
    for output in (first["OUTPUT"], again["OUTPUT"]):
        assert floats(output, "LOG_COST") == pytest.approx(expected.log_cost, abs=0.03)
        assert floats(output, "LENGTH") == pytest.approx(expected.length, rel=0.02)


@pytest.mark.parametrize(
    ("crs", "bounds"),
    [
        ("EPSG:4326", (-180, -90, 180, 90)),
        ("EPSG:4326", (0, -90, 360, 90)),
        ("EPSG:3857", (-20037508.34, -1.5e7, 20037508.34, 1.5e7)),
        ("ESRI:54009", (-1.8e7, -9e6, 1.8e7, 9e6)),
    ],
)
def test_an_even_raster_gives_the_great_circle_in_any_crs(tmp_path, crs, bounds):
    density = raster(tmp_path / "even.tif", np.ones((150, 300)), bounds, crs)
    output = run(
        "geodesics",
        None,
        DENSITY=density,
        START=make_layer([(-74, 41)]),
        END=make_layer([(37, 56)]),
    )["OUTPUT"]
    assert floats(output, "LENGTH") == pytest.approx(
        [Geod(ellps="WGS84").inv(-74, 41, 37, 56)[2]], rel=1e-3
    )


@pytest.mark.parametrize(
    ("wall", "kind"), [(255, gdal.GDT_Byte), (3.4e38, gdal.GDT_Float32), (7, gdal.GDT_Int16)]
)
def test_nodata_is_a_wall(tmp_path, wall, kind):
    values = np.ones((20, 20))
    values[:, 10] = wall
    density = raster(
        tmp_path / "wall.tif", values, (0, 0, 20, 20), "", None if wall == 7 else wall, kind
    )
    density.dataProvider().setUserNoDataValue(1, [QgsRasterRange(7, 7)])
    ends = {"START": make_layer([(2, 2)], ""), "END": make_layer([(2, 12), (18, 2)], "")}
    output = run("geodesics", None, log := Log(), DENSITY=density, **ends)["OUTPUT"]
    assert column(output, "LENGTH") == [pytest.approx(10, rel=1e-4), None]
    assert "cut off by NoData: 1." in log.text


def test_geodesics_need_points_or_a_raster():
    with pytest.raises(QgsProcessingException, match="either points or a density raster"):
        run("geodesics", None, START=make_layer(CENTRES), END=make_layer(CENTRES))
