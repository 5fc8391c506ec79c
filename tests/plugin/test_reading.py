import numpy as np
import pytest
from qgis.core import (
    QgsFeature,
    QgsField,
    QgsGeometry,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsVectorLayerJoinInfo,
)

from archipelago.algorithms import find_continents
from archipelago.plugin.layers.columns import FieldType
from archipelago.tests.cases import blobs, towns
from archipelago.tests.plugin.helpers import (
    Log,
    column,
    floats,
    geometries,
    make_layer,
    reprojected,
    run,
    saved,
)

PLACES, TOWN = towns()
EXPECTED = find_continents(PLACES, geographic=True)


def assert_as_expected(layer, rows=slice(600)):
    np.testing.assert_array_equal(np.nan_to_num(floats(layer, "ISLAND"))[rows], EXPECTED.island + 1)
    np.testing.assert_allclose(floats(layer, "DENSITY")[rows], EXPECTED.density, rtol=0.01)


@pytest.mark.parametrize("crs", ["4326", "32613", "3857", "2232", "4269", "8857", "4807"])
def test_any_crs_gives_the_result_on_the_ground(crs):
    layer = reprojected(make_layer(PLACES), f"EPSG:{crs}")
    output = run("continents", layer)["OUTPUT"]
    assert output.crs() == layer.crs()
    assert_as_expected(output)


@pytest.mark.parametrize("crs", ["", 'WKT:LOCAL_CS["site",UNIT["metre",1]]'])
def test_no_crs_is_a_plane(crs):
    output = run("continents", make_layer(PLACES * 1e4, crs))["OUTPUT"]
    np.testing.assert_allclose(floats(output, "DENSITY"), find_continents(PLACES * 1e4).density)


@pytest.mark.parametrize(
    ("place", "crs"), [((5e5, 4.5e6), "EPSG:4326"), ((1e12, 1e12), "EPSG:32613")]
)
def test_a_wrong_crs_is_named(place, crs):
    with pytest.raises(QgsProcessingException, match="CRS is the likely cause"):
        run("continents", make_layer([(1, 1), place], crs))


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857"])
def test_features_with_no_location_stay_and_are_not_sea(crs):
    layer, log = reprojected(make_layer(PLACES), crs), Log()
    nowhere = make_layer([None, "Point EMPTY", None])
    layer.dataProvider().addFeatures(list(nowhere.getFeatures()))
    results = run("continents", layer, log)
    assert_as_expected(results["OUTPUT"])
    assert column(results["OUTPUT"], "DENSITY")[600:] == [None] * 3
    assert results["NUM_SEA"] == EXPECTED.is_sea.sum()
    assert log.text.count("no location, whose results are NULL: 3.") == 1


@pytest.mark.parametrize(
    ("kind", "wkt"),
    [
        ("PointZM", "PointZM({x} {y} 5 6)"),
        ("MultiPoint", "MultiPoint({w} {y}, {e} {y})"),
        ("LineString", "LineString({w} {s}, {e} {n})"),
        ("Polygon", "Polygon(({w} {s}, {e} {s}, {e} {n}, {w} {n}, {w} {s}))"),
        ("Polygon", "Polygon(({w} {s}, {e} {n}, {e} {s}, {w} {n}, {w} {s}))"),
    ],
)
def test_other_shapes_stand_at_their_centroids(kind, wkt):
    step = 2**-10
    places = np.round(PLACES * 2**26) / 2**26
    shapes = [
        wkt.format(x=x, y=y, w=x - step, e=x + step, s=y - step, n=y + step) for x, y in places
    ]
    layer = make_layer(shapes, kind=kind)
    output = run("continents", layer)["OUTPUT"]
    assert_as_expected(output)
    assert [g.asWkb() for g in geometries(output)] == [g.asWkb() for g in geometries(layer)]


def test_a_shape_split_at_180_stands_there():
    places = blobs([(180, 0)], [100], 0.3)[0]
    shapes = [f"MultiPoint(({x} {y}))" for x, y in places] + ["MultiPoint(179.9 0, -179.9 0)"]
    assert (
        column(run("continents", make_layer(shapes, kind="MultiPoint"))["OUTPUT"], "ISLAND")[-1]
        == 1
    )


def test_height_counts_only_if_asked():
    places, floor = blobs([(0, 0, 0), (0, 0, 20)], [300, 200])
    layer = make_layer(places, "", "PointZ", z=places[:, 2].tolist())
    assert run("continents", layer)["NUM_CONTINENTS"] == 1
    for setting in ({"USE_Z": True}, {"Z_FIELD": "z"}):
        output = run("continents", layer, ASSIGN_SEA=True, **setting)["OUTPUT"]
        assert column(output, "CONTINENT") == (floor + 1).tolist()
    with pytest.raises(QgsProcessingException, match="the layer has none"):
        run("continents", make_layer(PLACES), USE_Z=True)


def test_weights_that_are_null_or_zero_count_for_nothing():
    layer = make_layer([*PLACES, *PLACES[:2] + 1e-4], people=[3] * 600 + [None, 0])
    output = run("continents", layer, WEIGHT="people")["OUTPUT"]
    np.testing.assert_allclose(floats(output, "DENSITY")[:600], 3 * EXPECTED.density)


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("people", "'people' is -4 in feature 2"),
        ("text", "does not hold numbers"),
        ("gone", "no field 'gone'"),
    ],
)
def test_bad_weights_are_named(field, message):
    with pytest.raises(QgsProcessingException, match=message):
        run("continents", make_layer(PLACES[:2], people=[1, -4], text=["1", "2"]), WEIGHT=field)


def test_a_table_with_no_geometry_is_refused():
    with pytest.raises(QgsProcessingException, match="no geometry"):
        run("continents", make_layer([None], kind="None", x=[1.0]))


def test_the_tool_sees_what_the_user_sees(tmp_path):
    layer = saved(make_layer(PLACES, town=TOWN.tolist()), tmp_path / "towns.gpkg")
    names = make_layer([None] * 3, kind="None", name="names", key=[0, 1, 2], title=list("abc"))
    QgsProject.instance().addMapLayers([layer, names])
    join = QgsVectorLayerJoinInfo()
    join.setJoinLayer(names)
    join.setJoinFieldName("key")
    join.setTargetFieldName("town")
    layer.addJoin(join)
    layer.addExpressionField("town + 1", QgsField("heft", FieldType.Int))
    layer.setSubsetString("town < 2")
    layer.startEditing()
    unsaved = QgsFeature(layer.fields())
    unsaved.setGeometry(QgsGeometry.fromWkt("Point(-105 39.6)"))
    layer.addFeature(unsaved)

    output = run("continents", layer, WEIGHT="heft")["OUTPUT"]
    assert output.featureCount() == 501
    assert set(column(output, "names_title")) == {"a", "b", None}
    layer.selectByExpression("town = 1")
    selected = QgsProcessingFeatureSourceDefinition(layer.id(), selectedFeaturesOnly=True)
    assert column(run("continents", selected)["OUTPUT"], "heft") == [2] * 200
    layer.rollBack()
