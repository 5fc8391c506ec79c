"""The tools as QGIS hosts them: in the toolbox, dialogs, background tasks and models."""

import sys

import pytest
from qgis.core import (
    QgsApplication,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsVectorLayer,
)
from qgis.gui import QgsGui, QgsProcessingGui

from archipelago.plugin.provider import TOOLS
from archipelago.scripts.write_reference import PAGE, reference
from archipelago.tests.cases import towns
from archipelago.tests.plugin.helpers import make_layer, run
from archipelago.tests.plugin.trials import Trial, make_usual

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


@pytest.mark.parametrize("name", [tool.NAME for tool in TOOLS])
def test_a_tool_is_a_step_in_a_model(name, tmp_path):
    tool, model = find_tool(name), QgsProcessingModelAlgorithm()
    first, step = map(QgsProcessingModelChildAlgorithm, ("native:fixgeometries", tool.id()))
    source, trial = QgsProcessingModelChildParameterSource, Trial(name, tmp_path)
    # A model doesn't keep its layers alive.
    layer, others = make_usual(), trial.parameters()
    first.setChildId("first")
    first.addParameterSources("INPUT", [source.fromStaticValue(layer)])
    step.setChildId("step")
    step.addParameterSources("INPUT", [source.fromChildOutput("first", "OUTPUT")])
    for key, value in others.items():
        step.addParameterSources(key, [source.fromStaticValue(value)])
    last = QgsProcessingModelChildAlgorithm("native:savefeatures")
    last.setChildId("last")
    last.addParameterSources("INPUT", [source.fromChildOutput("step", "OUTPUT")])
    for child in (first, step, last):
        model.addChildAlgorithm(child)
    context = QgsProcessingContext()
    results = model.run({}, context, QgsProcessingFeedback())[0]["CHILD_RESULTS"]
    output = QgsVectorLayer(results["last"]["OUTPUT"])
    assert trial.result(output) == pytest.approx(trial.result(trial.run(make_usual())))


def test_the_reference_page_is_the_tools_help():
    assert PAGE.read_text("utf-8") == reference(), "Run `make docs`."


def test_only_the_report_needs_matplotlib(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert run("continents", make_layer(PLACES))["NUM_ISLANDS"] == 3
    with pytest.raises(QgsProcessingException, match="python3-matplotlib"):
        run("continents", make_layer(PLACES), REPORT=str(tmp_path / "report.html"))
