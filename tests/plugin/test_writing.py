import numpy as np
import pytest
from qgis.core import (
    Qgis,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsVectorLayer,
)

from archipelago.scripts.session import run_and_load
from archipelago.tests.cases import towns
from archipelago.tests.plugin.helpers import (
    Log,
    column,
    drawn_colours,
    floats,
    make_layer,
    run,
    saved,
)

PLACES, TOWN = towns()


@pytest.mark.parametrize("suffix", ["shp", "gpkg", "geojson", "fgb", "csv"])
def test_formats_keep_rows_values_and_style_despite_clashes(tmp_path, suffix):
    layer = make_layer(PLACES, row=list(range(600)), island=["old"] * 600, Continent=[7] * 600)
    expected = run("continents", layer)["OUTPUT"]
    assert expected.fields().names()[3:] == ["ISLAND_2", "CONTINENT_2", "DENSITY"]
    outputs = {"OUTPUT": str(tmp_path / f"out.{suffix}")}
    output = run_and_load("archipelago:continents", {"INPUT": layer}, outputs, Log())["OUTPUT"]
    order = np.argsort(floats(output, "row"))
    assert column(output, "island") == ["old"] * 600
    np.testing.assert_allclose(floats(output, "DENSITY")[order], floats(expected, "DENSITY"))
    pairs = set(zip(np.array(drawn_colours(output))[order], column(expected, "ISLAND_2")))
    assert len(pairs) == len(dict(pairs)) == 4


def test_a_run_on_its_own_output_keeps_the_old_values():
    first = run("continents", make_layer(PLACES))["OUTPUT"]
    second = run("continents", first, COUNT=1, ASSIGN_SEA=True)["OUTPUT"]
    assert column(second, "CONTINENT") == column(first, "CONTINENT")
    assert column(second, "CONTINENT_2") == [1] * 600


@pytest.mark.parametrize("fids", [[5, 5, 6], [9, 3, 4], ["a", "b", "b"], [1, None, 2]])
def test_a_fid_field_loses_no_row_or_value(tmp_path, fids):
    layer = make_layer(PLACES[:3], fid=fids, row=[0, 1, 2])
    output = QgsVectorLayer(run("continents", layer, OUTPUT=str(tmp_path / "out.gpkg"))["OUTPUT"])
    assert dict(zip(column(output, "row"), column(output, "fid"))) == dict(enumerate(fids))


@pytest.mark.parametrize(
    ("suffix", "places", "kind", "text", "message"),
    [
        ("fgb", [(0, 0), None], "Point", "a", "rows with no geometry"),
        ("shp", [(0, 0), (1, 1)], "Point", "é" * 200, "field 'text' of feature 1"),
        ("geojson", [(0, 0, 1), (1, 1, 1)], "PointM", "a", "M values"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(tmp_path, suffix, places, kind, text, message):
    layer = make_layer(places, kind=kind, text=[text] * 2)
    with pytest.raises(QgsProcessingException, match=message):
        run("continents", layer, OUTPUT=str(tmp_path / f"out.{suffix}"))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["OUTPUT", "COASTS", "REPORT"])
@pytest.mark.parametrize("suffix", ["gpkg", "shp"])
def test_the_input_is_never_overwritten(tmp_path, name, suffix):
    path = tmp_path / f"towns.{suffix}"
    layer = QgsProject.instance().addMapLayer(saved(make_layer(PLACES), path))
    for given in (layer, str(path), QgsProcessingFeatureSourceDefinition(layer.id())):
        with pytest.raises(QgsProcessingException, match=f"{name} would overwrite INPUT"):
            run("continents", given, **{name: f"{tmp_path}/./towns.{suffix}"})
    if (name, suffix) == ("OUTPUT", "gpkg"):
        with pytest.raises(QgsProcessingException, match="would overwrite INPUT"):
            run("continents", layer, OUTPUT=str(path.with_suffix("")))
    assert len(list(QgsVectorLayer(str(path)).getFeatures())) == 600


@pytest.mark.skipif(Qgis.QGIS_VERSION_INT < 32400, reason="no tool can add to an open file")
def test_another_table_in_the_input_file_is_allowed(tmp_path):
    path = tmp_path / "towns.gpkg"
    layer = saved(make_layer(PLACES), path)
    with pytest.raises(QgsProcessingException, match="would overwrite INPUT"):
        run("continents", layer, OUTPUT=f"ogr:dbname='{path}' table=\"Towns\" (geom)")
    run("continents", layer, OUTPUT=f"ogr:dbname='{path}' table=\"islands\" (geom)")
    for table in ("towns", "islands"):
        assert QgsVectorLayer(f"{path}|layername={table}").featureCount() == 600


def test_two_outputs_cannot_share_a_file(tmp_path):
    path = str(tmp_path / "out.gpkg")
    with pytest.raises(QgsProcessingException, match="COASTS would overwrite OUTPUT"):
        run("continents", make_layer(PLACES), OUTPUT=path, COASTS=path)


@pytest.mark.parametrize(("name", "file"), [("OUTPUT", "out.gpkg"), ("REPORT", "out.html")])
def test_an_output_that_cannot_be_written_is_named(tmp_path, name, file):
    (tmp_path / "blocked").touch()
    with pytest.raises(QgsProcessingException, match=f"blocked/{file}"):
        run("continents", make_layer(PLACES), **{name: str(tmp_path / "blocked" / file)})


@pytest.mark.parametrize(
    ("tool", "name", "colours"),
    [
        *(("continents", name, 3) for name in ("COASTS", "OUTLINES", "PEAKS")),
        ("continents", "PASSES", 1),
        ("sealevels", "TREE", 3),
    ],
)
def test_other_layers_load_styled(tool, name, colours):
    parameters = {"INPUT": make_layer(PLACES), "OUTPUT": "memory:"}
    runs = [run_and_load(f"archipelago:{tool}", parameters, {name: "memory:"}, Log()) for _ in "ab"]
    first, second = (drawn_colours(layers[name]) for layers in runs)
    assert len(set(first)) == colours
    # An unstyled layer would have a random colour.
    assert first == second
