"""The sea level panel, the menu and the example models."""

import doctest
from time import monotonic

import numpy as np
import pytest
from qgis.core import QgsApplication, QgsProcessingModelAlgorithm, QgsProject
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QPoint, Qt
from qgis.PyQt.QtTest import QTest

from archipelago.plugin.desktop import Desktop, add_samples
from archipelago.plugin.panel.overlay import WATER
from archipelago.plugin.resources import MODELS
from archipelago.tests.cases import towns
from archipelago.tests.plugin.helpers import column, make_layer, reprojected, run

PLACES, TOWN = towns()


@pytest.fixture
def desktop(qgis_iface):
    desktop = Desktop(qgis_iface)
    yield desktop
    if not sip.isdeleted(desktop.toggle):
        desktop.remove()
    wait_until(lambda: not QgsApplication.taskManager().countActiveTasks())


@pytest.fixture
def layer():
    people = [1 + 9 * (town == 2) for town in TOWN.tolist()]
    layer = make_layer(PLACES, people=people, debt=[-1] * 600)
    return QgsProject.instance().addMapLayer(reprojected(layer, "EPSG:32613"))


@pytest.fixture
def dock(desktop, layer, qgis_canvas):
    qgis_canvas.setDestinationCrs(make_layer([]).crs())
    qgis_canvas.setExtent(make_layer(PLACES).extent().buffered(0.05))
    desktop.toggle.trigger()
    desktop.dock.resize(400, 400)
    desktop.dock.layers.setLayer(layer)
    return desktop.dock


def wait_until(is_so):
    deadline = monotonic() + 30
    while not is_so():
        assert monotonic() < deadline
        QTest.qWait(10)


def ready(dock):
    wait_until(lambda: dock.task is None and not dock.pause.isActive())
    return dock


def colour_at(dock, place):
    pixel = dock.canvas.mapSettings().mapToPixel().transform(*place)
    return dock.overlay.item.pixmap().toImage().pixelColor(int(pixel.x()), int(pixel.y())).name()


@pytest.mark.parametrize("weight", ["", "people"])
def test_it_shows_what_the_tool_gives_and_hands_the_level_on(dock, layer, monkeypatch, weight):
    dock.weights.setField(weight)
    opened = []
    monkeypatch.setattr("processing.execAlgorithmDialog", lambda *given: opened.append(given))
    for step in (100, 500, 800):
        ready(dock).gauge.slider.setValue(step)
        dock.button.click()
        tool, settings = opened[-1]
        made = run(tool, settings["INPUT"], **settings)
        assert settings["INPUT"] is layer
        assert f"\n{made['NUM_ISLANDS']} island" in dock.status.text()
        assert (dock.overlay.names < 0).sum() == made["NUM_SEA"]


def test_islands_are_drawn_where_they_are_and_keep_their_colours(dock):
    centres, seen = [PLACES[town == TOWN].mean(axis=0) for town in range(3)], set()
    for step in (350, 450, 550):
        ready(dock).gauge.slider.setValue(step)
        peaks = [PLACES[np.hypot(*(PLACES - centre).T).argmin()] for centre in centres]
        seen.add(tuple(colour_at(dock, peak) for peak in peaks))
    (colours,) = seen
    assert len({*colours, colour_at(dock, (-104.85, 39.75))}) == 4
    assert colour_at(dock, (-104.85, 39.75)) == WATER.name()


def test_a_click_jumps_to_a_stable_range(dock, layer):
    gauge = ready(dock).gauge
    gauge.slider.setValue(1000)
    middle = gauge.stable_ranges()[0][1].center()
    QTest.mouseClick(gauge, Qt.MouseButton.LeftButton, pos=QPoint(int(middle.x()), int(middle.y())))
    assert dock.sea_level == run("sealevels", layer)["SEA_LEVEL"]
    image = gauge.grab().toImage()
    assert image.pixelColor(int(middle.x()) + 8, int(middle.y()) + 20) != image.pixelColor(1, 60)


def test_it_follows_edits_and_changes_nothing(dock, layer):
    style, level = layer.renderer().dump(), ready(dock).sea_level
    layer.startEditing()
    layer.deleteFeatures([feature.id() for feature in layer.getFeatures("people = 10")])
    assert "2 islands" in ready(dock).status.text()
    layer.rollBack()
    assert "3 islands" in ready(dock).status.text()
    assert (layer.renderer().dump(), dock.sea_level) == (style, level)
    assert list(QgsProject.instance().mapLayers().values()) == [layer]


@pytest.mark.parametrize("is_built", [False, True])
@pytest.mark.parametrize("ending", ["remove the layer", "close", "unload"])
def test_nothing_is_left_behind(desktop, layer, qgis_canvas, ending, is_built):
    items = len(qgis_canvas.scene().items())
    QgsProject.instance().addMapLayer(make_layer(PLACES))
    desktop.toggle.trigger()
    dock = desktop.dock
    dock.layers.setLayer(layer)
    if is_built:
        ready(dock)
        assert len(qgis_canvas.scene().items()) == items + 1
    {
        "remove the layer": lambda: QgsProject.instance().removeMapLayer(layer),
        "close": dock.close,
        "unload": desktop.remove,
    }[ending]()
    wait_until(lambda: not QgsApplication.taskManager().countActiveTasks())
    QTest.qWait(20)
    assert len(qgis_canvas.scene().items()) == items
    assert sip.isdeleted(dock) if ending == "unload" else "Pick a point" in dock.status.text()


def test_a_cancel_and_bad_input_are_told(dock):
    dock.cancel.click()
    assert "Cancelled" in ready(dock).status.text()
    dock.weights.setField("debt")
    assert "'debt' is -1 in feature 1" in ready(dock).status.text()
    for places, message in (([], "too few points"), ([(5e5, 4.5e6)], "CRS is the likely cause")):
        dock.layers.setLayer(QgsProject.instance().addMapLayer(make_layer(places)))
        assert message in ready(dock).status.text()
        assert not dock.button.isEnabled()


def test_the_console_example_runs():
    add_samples()
    outcome = doctest.testfile(str(MODELS.parents[1] / "docs/python.md"), False, encoding="utf-8")
    assert outcome.attempted > outcome.failed == 0


def run_model(name, **inputs):
    import processing

    model = QgsProcessingModelAlgorithm()
    assert model.fromFile(str(MODELS / f"{name}.model3"))
    assert model.validate() == (True, [])
    outputs = {own.description(): own.name() for own in model.destinationParameterDefinitions()}
    results = processing.run(model, {**inputs, **dict.fromkeys(outputs.values(), "memory:")})
    return {title: results[name] for title, name in outputs.items()}


def test_the_example_models_run_on_the_sample_data(desktop):
    next(action for action in desktop.actions if "Sample" in action.text()).trigger()
    cities, old, new = (
        QgsProject.instance().mapLayersByName(name)[0]
        for name in ("Cities", "Airports, old list", "Airports, new list")
    )
    made, best = run_model("stable_coasts", INPUT=cities), run("sealevels", cities)["OUTPUT"]
    assert made["Coasts"].featureCount() == column(best, "ISLANDS")[0] > 1
    assert made["Islands"].featureCount() == cities.featureCount()
    clusters = run_model("link_and_cluster", INPUT=old, INPUT_2=new)["Clusters"]
    assert clusters.featureCount() == run("link", old, INPUT_2=new)["NUM_LINKS"] > 150
    assert 1 in column(clusters, "CONTINENT")
