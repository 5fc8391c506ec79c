import re
from html import escape

import numpy as np
import pytest
from qgis.core import QgsDistanceArea, QgsProcessingException, QgsProject

from archipelago.algorithms import Cost, find_continents
from archipelago.tests.cases import blobs, towns
from archipelago.tests.plugin.helpers import (
    Log,
    column,
    floats,
    geometries,
    make_layer,
    reprojected,
    run,
)

PLACES, TOWN = towns()
EXTRAS = dict.fromkeys(["COASTS", "OUTLINES", "PEAKS", "PASSES"], "memory:")


def test_defaults_find_the_towns_and_say_so():
    results = run("continents", make_layer(PLACES), log := Log())
    continent = column(results["OUTPUT"], "CONTINENT")
    assert all(found in (None, town + 1) for found, town in zip(continent, TOWN))
    assert (results["NUM_ISLANDS"], results["NUM_CONTINENTS"]) == (3, 3)
    assert results["NUM_SEA"] == continent.count(None) < 40
    assert results["EIGENGAP"] > 0.8
    assert not set(EXTRAS) & set(results)
    assert "Found 3 islands in 3 continents" in log.text
    assert re.search(r"Density runs from [\d.]+ to [\d.]+ points per km²", log.text)


@pytest.mark.parametrize(
    ("parameters", "settings"),
    [
        ({"SEA_LEVEL": 0}, {"sea_level": 0}),
        ({"SEA_LEVEL": 4, "ASSIGN_SEA": True}, {"sea_level": 4, "assign_sea": True}),
        ({"LAND_SHARE": 0.5, "NEIGHBOURS": 20}, {"land_share": 0.5, "neighbours": 20}),
        ({"MIN_SIZE": 150, "STACKS": 1}, {"min_size": 150, "stacks": "once"}),
        ({"COUNT": 2, "COST": 1, "EXPONENT": 3}, {"count": 2, "cost": Cost("power", 3)}),
        (
            {"COST": 4, "SCALE": 900, "LAPLACIAN": 2},
            {"cost": Cost("cosh", scale=900), "laplacian": "unnormalised"},
        ),
    ],
)
def test_parameters_reach_the_engine(parameters, settings):
    places = np.vstack([PLACES, PLACES[:50]])
    results = run("continents", make_layer(places), **parameters)
    expected = find_continents(places, geographic=True, **settings)
    found = np.nan_to_num(floats(results["OUTPUT"], "CONTINENT"))
    np.testing.assert_array_equal(found, expected.continent + 1)
    assert results["EIGENGAP"] == pytest.approx(expected.eigengap or 0)
    assert (results["STABLE_MIN"], results["STABLE_MAX"]) == (expected.stable_range or (None, None))


def test_a_sea_level_and_a_land_share_are_refused_together():
    with pytest.raises(QgsProcessingException, match="not both"):
        run("continents", make_layer(PLACES), SEA_LEVEL=1, LAND_SHARE=0.5)


def test_the_log_tells_of_too_few_islands():
    run("continents", make_layer(PLACES), log := Log(), SEA_LEVEL=1, COUNT=5)
    assert "fewer islands than the 5 continents" in log.text


def test_the_log_and_report_name_a_runner_up(tmp_path):
    layer = make_layer(blobs([(0, 0), (9, 0), (200, 0), (209, 0)], 300)[0], "", team=["a"] * 1200)
    run("continents", layer, log := Log(), GROUP="team")
    assert "runner-up counts of continents: 2 for 4 in a." in log.text
    run("continents", layer, log := Log(), REPORT=str(tmp_path / "report.html"))
    for text in (log.text, (tmp_path / "report.html").read_text("utf-8")):
        assert "runner-up is 2 continents" in text


@pytest.mark.parametrize("group", [None, "team"])
@pytest.mark.parametrize("count", [0, 1, 2])
def test_tiny_layers_give_every_output(tmp_path, count, group):
    layer, report = make_layer(PLACES[:count], team=["a"] * 2), str(tmp_path / "r.html")
    results = run("continents", layer, REPORT=report, GROUP=group, **EXTRAS)
    islands = min(count, 1)
    assert [results[name].featureCount() for name in ("OUTPUT", *EXTRAS)] == [
        count,
        *[islands] * 3,
        0,
    ]
    levels = run("sealevels", layer, REPORT=report, TREE="memory:")
    assert levels["OUTPUT"].featureCount() == levels["TREE"].featureCount() == islands


def test_a_sea_level_over_every_peak_drowns_all(tmp_path):
    results = run(
        "continents", make_layer(PLACES), SEA_LEVEL=1e6, REPORT=str(tmp_path / "r.html"), **EXTRAS
    )
    assert (results["NUM_SEA"], results["COASTS"].featureCount(), results["STABLE_MAX"]) == (
        600,
        0,
        None,
    )


@pytest.mark.parametrize(
    ("centres", "crs"),
    [
        *(([(180, -17), (178, -17)], f"EPSG:{code}") for code in (4326, 3857, 3832, 32760)),
        *(([(0, 89.9), (0, 86)], f"EPSG:{code}") for code in (4326, 3413)),
        ([(-30, 10), (-28, 10)], "EPSG:3832"),
    ],
)
def test_layers_are_right_on_the_ground_at_seams_and_poles(centres, crs):
    longitude, latitude = np.radians(centres).T
    directions = np.c_[
        np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)
    ]
    x, y, z = blobs(directions, [300, 200], 0.003)[0].T
    layer = reprojected(
        make_layer(np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]).T), crs
    )
    results = run("continents", layer, **EXTRAS)
    coasts, islands = results["COASTS"], column(results["OUTPUT"], "ISLAND")
    assert column(coasts, "POINTS") == [islands.count(1), islands.count(2)]
    for number, coast, peak in zip((1, 2), geometries(coasts), geometries(results["PEAKS"])):
        own = [point for point, island in zip(geometries(layer), islands) if island == number]
        assert coast.isGeosValid()
        assert all(coast.intersects(point) for point in [*own, peak])
    assert all(3e3 < area < 12e3 for area in column(coasts, "AREA_KM2"))

    ruler = QgsDistanceArea()
    ruler.setSourceCrs(layer.crs(), QgsProject.instance().transformContext())
    ruler.setEllipsoid("WGS84")
    (leg,) = results["PASSES"].getFeatures()
    assert leg["LENGTH"] == pytest.approx(ruler.measureLength(leg.geometry()), rel=1e-3)
    area = ruler.measureArea(geometries(coasts)[1]) / 1e6
    assert column(coasts, "AREA_KM2")[1] == pytest.approx(area, rel=0.01)
    if centres[0][1] < 80:
        widths = [
            part.boundingBox().width() for part in geometries(coasts)[0].asGeometryCollection()
        ]
        assert max(widths) < (3 if layer.crs().isGeographic() else 3e5)


def test_groups_are_carried_by_every_layer():
    layer = make_layer([*PLACES, *PLACES[:300]], peak=["a"] * 600 + [None] * 300)
    results = run("continents", layer, GROUP="peak", SEA_LEVEL=1, **EXTRAS)
    assert (results["NUM_ISLANDS"], results["EIGENGAP"], results["STABLE_MIN"]) == (4, None, None)
    for name, field in (("COASTS", "peak_2"), ("PEAKS", "peak_2"), ("OUTLINES", "peak")):
        assert sorted(column(results[name], field), key=str) == [None, "a", "a", "a"]
    assert column(results["PASSES"], "peak") == ["a", "a"]
    assert column(results["COASTS"], "ISOLATION").count(None) == 1


def test_each_sea_level_gives_the_islands_that_it_promises():
    layer = make_layer(PLACES, people=(TOWN + 1).tolist())
    results = run("sealevels", layer, WEIGHT="people", TREE="memory:")
    rows = list(results["OUTPUT"].getFeatures())
    assert (results["SEA_LEVEL"], rows[0]["ISLANDS"]) == (rows[0]["SEA_LEVEL"], 3)
    for row in rows:
        found = run("continents", layer, WEIGHT="people", SEA_LEVEL=row["SEA_LEVEL"])
        assert [found["NUM_ISLANDS"], found["STABLE_MIN"], found["STABLE_MAX"]] == row.attributes()[
            3:4
        ] + row.attributes()[1:3]
    assert column(results["TREE"], "PARENT")[:2] == [None, 1]


@pytest.mark.parametrize("tool", ["continents", "sealevels"])
def test_the_report_stands_alone_and_keeps_text_as_text(tmp_path, tool):
    nasty = '<script>"50%" $x \'</script>'
    layer = make_layer(PLACES, name=nasty, team=[nasty] * 600)
    run(tool, layer, GROUP="team", REPORT=str(tmp_path / "report.html"))
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<script" not in page
    assert escape(nasty) in page
    assert page.count("<svg") == 3
    assert not re.search(r'(src|href)="[^#]', page)
