"""The tools as QGIS hosts them: in the toolbox, dialogs, background tasks and models."""

import sys

import pytest
from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProject,
)
from qgis.gui import QgsGui, QgsProcessingGui
from qgis.PyQt.QtCore import QEventLoop

from archipelago.plugin.provider import TOOLS
from archipelago.tests.cases import towns
from archipelago.tests.plugin.helpers import make_layer, run

PLACES, _ = towns()


def find_tool(name):
    return QgsApplication.processingRegistry().createAlgorithmById(f"archipelago:{name}")


@pytest.mark.parametrize("name", [tool.NAME for tool in TOOLS])
def test_every_parameter_has_help(name):
    tool = find_tool(name)
    assert not tool.icon().isNull()
    assert [p.name() for p in tool.parameterDefinitions() if not p.help()] == []


@pytest.mark.parametrize("value", [3.4e-7, 0, None])
def test_a_sea_level_survives_the_dialog(value):
    tool, context = find_tool("continents"), QgsProcessingContext()
    wrapper = QgsGui.processingGuiRegistry().createParameterWidgetWrapper(
        tool.parameterDefinition("SEA_LEVEL"), QgsProcessingGui.WidgetType.Standard
    )
    widget = wrapper.createWrappedWidget(context)
    wrapper.setParameterValue(value, context)
    widget.interpretText()
    assert wrapper.parameterValue() == value


def test_it_runs_twice_as_a_background_task():
    layer = QgsProject.instance().addMapLayer(make_layer(PLACES))
    outcomes = []
    for _ in range(2):
        tool, context, loop = find_tool("continents"), QgsProcessingContext(), QEventLoop()
        context.setProject(QgsProject.instance())
        parameters = {"INPUT": layer.id(), "OUTPUT": "memory:", "COASTS": "memory:"}
        task = QgsProcessingAlgRunnerTask(
            tool, parameters, context, feedback := QgsProcessingFeedback()
        )
        task.executed.connect(lambda ok, results: outcomes.append((ok, results["NUM_ISLANDS"])))
        task.executed.connect(loop.quit)
        QgsApplication.taskManager().addTask(task)
        loop.exec()
        assert feedback.progress() > 80
    assert outcomes == [(True, 3)] * 2


@pytest.mark.parametrize("stage", [0, 30, 50, 70])
def test_cancel_stops_the_run(stage):
    feedback = QgsProcessingFeedback()
    feedback.progressChanged.connect(lambda done: done > stage and feedback.cancel())
    parameters = {"INPUT": make_layer(PLACES), "OUTPUT": "memory:"}
    results, _ = find_tool("continents").run(parameters, QgsProcessingContext(), feedback)
    assert results == {}
    assert stage < feedback.progress() < stage + 30


def test_a_model_feeds_the_best_sea_level_on():
    layer, model = (
        QgsProject.instance().addMapLayer(make_layer(PLACES)),
        QgsProcessingModelAlgorithm(),
    )
    source = QgsProcessingModelChildParameterSource
    for name in ("sealevels", "continents"):
        child = QgsProcessingModelChildAlgorithm(f"archipelago:{name}")
        child.setChildId(name)
        child.addParameterSources("INPUT", [source.fromStaticValue(layer.id())])
        if name == "continents":
            child.addParameterSources(
                "SEA_LEVEL", [source.fromChildOutput("sealevels", "SEA_LEVEL")]
            )
        model.addChildAlgorithm(child)
    context = QgsProcessingContext()
    context.setProject(QgsProject.instance())
    results = model.run({}, context, QgsProcessingFeedback())[0]["CHILD_RESULTS"]
    found = results["continents"]
    assert found["NUM_ISLANDS"] == 3
    assert found["STABLE_MIN"] < results["sealevels"]["SEA_LEVEL"] < found["STABLE_MAX"]


@pytest.mark.parametrize("library", ["scipy", "shapely"])
def test_a_missing_library_is_named(monkeypatch, library):
    monkeypatch.setitem(sys.modules, library, None)
    can_run, message = find_tool("continents").canExecute()
    assert not can_run
    assert f"python3-{library}" in message


def test_only_the_report_needs_matplotlib(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert run("continents", make_layer(PLACES))["NUM_ISLANDS"] == 3
    with pytest.raises(QgsProcessingException, match="python3-matplotlib"):
        run("continents", make_layer(PLACES), REPORT=str(tmp_path / "report.html"))
