"""Every tool against every kind of input that is known to break tools like it."""

import sys

import numpy as np
import pytest
from qgis.core import (
    QgsApplication,
    QgsField,
    QgsGeometry,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QEventLoop

from archipelago.plugin.layers.columns import FieldType
from archipelago.plugin.provider import TOOLS
from archipelago.tests.plugin.helpers import (
    column,
    geometries,
    make_layer,
    reprojected,
    saved,
)
from archipelago.tests.plugin.trials import (
    DENVER,
    FIELDS,
    KEEPERS,
    MEASURES,
    OFFSETS,
    Trial,
    around,
    make_usual,
)


def other_crss(trial):
    for crs in ("EPSG:32613", "EPSG:3857", "EPSG:2232"):
        trial.expect_usual(reprojected(make_usual(), crs))


def the_seam_and_the_pole(trial):
    for trial.centre in ((180, -17), (0, 90)):
        # A grid in degrees is rough at a pole.
        within = 0.3 if trial.tool == "geodesics" and trial.centre[1] == 90 else 0.05
        for shape in geometries(trial.expect_usual(trial.layer(), within)):
            for part in shape.parts():
                assert (np.abs(np.diff([vertex.x() for vertex in part.vertices()])) <= 180).all()


def longitudes_to_360(trial):
    trial.expect_usual(trial.layer(around(DENVER) % 360))


def metres_labelled_as_degrees(trial):
    layer = trial.layer(OFFSETS + np.array([500_000, 4_400_000]))
    if trial.tool == "linklatent":
        trial.expect_usual(layer)
    else:
        trial.expect_error("CRS is the likely cause", layer)


def no_geometry(trial):
    places = [*around(DENVER), None, "Point EMPTY", "Point(nan nan)"]
    blank = {name: [*values, None, None, None] for name, values in FIELDS.items()}
    output = trial.expect_usual(make_layer(places, **blank))
    if trial.tool in KEEPERS:
        assert column(output, MEASURES[trial.tool])[300:] == [None] * 3


def other_shapes(trial):
    for kind, wkt in {
        "MultiPoint": "MultiPoint({a} {y}, {b} {y})",
        "PointZM": "PointZM({x} {y} 5 6)",
        "LineString": "LineString({a} {y}, {b} {y})",
        "Polygon": "Polygon(({a} {c}, {b} {c}, {b} {d}, {a} {d}, {a} {c}))",
    }.items():
        near = [
            {"x": x, "y": y, "a": x - 1e-4, "b": x + 1e-4, "c": y - 1e-4, "d": y + 1e-4}
            for x, y in around(DENVER)
        ]
        layer = trial.layer([wkt.format(**at) for at in near], kind=kind)
        output = trial.expect_usual(layer)
        if trial.tool in KEEPERS:
            assert all(map(QgsGeometry.equals, geometries(output), geometries(layer)))


def few_and_regular_points(trial):
    line, grid = np.outer(np.arange(60), [10, 10]), 50 * np.indices((8, 8)).reshape(2, -1).T
    for offsets in (OFFSETS[:1], OFFSETS[:2], line, grid, OFFSETS[[0] * 10 + [*range(1, 31)]]):
        output = trial.run(
            trial.layer(around(DENVER, [*offsets, (0, 0)])[:-1], range(len(offsets)))
        )
        assert np.isfinite(trial.result(output)).all()
        assert trial.tool not in KEEPERS or output.featureCount() == len(offsets)


def no_features(trial):
    (layer := make_usual()).dataProvider().truncate()
    # With no points to step on, a path is the direct leg.
    assert trial.run(layer).featureCount() == (trial.tool in ("path", "paths"))


def a_stray_at_null_island(trial):
    layer = make_layer([*around(DENVER), (0, 0)], **{n: [*v, None] for n, v in FIELDS.items()})
    if trial.tool in ("catchments", "graph"):
        found, usual = (trial.result(trial.run(own)) for own in (layer, make_usual()))
        assert found[: len(usual)] == pytest.approx(usual)
    else:
        output = trial.expect_usual(layer, within=0.05)
        assert trial.tool not in KEEPERS or column(output, MEASURES[trial.tool])[-1] is None


def rows_in_another_order(trial):
    trial.expect_usual(trial.layer(rows=np.random.default_rng(1).permutation(300)), within=1e-9)


def fields_named_like_the_results(trial):
    name = MEASURES[trial.tool].lower()
    output = trial.run(trial.layer(fields={name: ["old"] * 300}))
    assert (column(output, name) == ["old"] * 300) == (trial.tool in KEEPERS)


def a_fid_that_repeats(trial):
    layer = trial.layer(fields={"fid": [7] * 300})
    output = trial.expect_usual(layer, OUTPUT=str(trial.folder / "out.gpkg"))
    assert trial.tool not in KEEPERS or column(output, "fid") == [7] * 300


def file_formats(trial):
    for suffix in ("shp", "geojson", "fgb", "csv"):
        target = str(trial.folder / f"out.{suffix}")
        if trial.tool == "sealevels" and suffix == "fgb":
            trial.expect_error("FlatGeobuf can't hold", make_usual(), OUTPUT=target)
        else:
            trial.expect_usual(make_usual(), OUTPUT=target)


def what_the_user_sees(trial):
    places = [*around(DENVER), *around(DENVER, OFFSETS[:100] / 3)]
    both = make_layer(places, **{n: v + v[:100] for n, v in FIELDS.items()})
    layer = QgsProject.instance().addMapLayer(saved(both, trial.folder / "in.gpkg"))
    layer.selectByIds(list(range(1, 301)))
    trial.expect_usual(QgsProcessingFeatureSourceDefinition(layer.id(), True))
    layer.setSubsetString("fid <= 300")
    trial.expect_usual(layer)
    layer.setSubsetString("")
    layer.addExpressionField("42", QgsField("answer", FieldType.Int))
    layer.startEditing()
    layer.deleteFeatures(list(range(301, 401)))
    output = trial.expect_usual(layer)
    layer.rollBack()
    assert trial.tool not in KEEPERS or column(output, "answer") == [42] * 300


def outputs_that_must_not_be_written(trial):
    layer = saved(make_usual(), path := trial.folder / "in.gpkg")
    trial.expect_error("would overwrite INPUT", layer, OUTPUT=str(path))
    trial.expect_error("in.gpkg/out", layer, OUTPUT=str(path / "out.gpkg"))
    assert column(QgsVectorLayer(str(path)), "owner") == FIELDS["owner"]


def markup_in_names(trial):
    hostile, report = "<script>'\"%1", trial.folder / "report.html"
    layer = trial.layer(fields={hostile: [hostile] * 300})
    layer.setName(hostile)
    output = trial.expect_usual(layer, OUTPUT=str(trial.folder / "it's.gpkg"), REPORT=str(report))
    assert trial.tool not in KEEPERS or column(output, hostile) == [hostile] * 300
    assert not report.exists() or "<script>" not in report.read_text("utf-8")


def _tool(trial):
    return QgsApplication.processingRegistry().createAlgorithmById(f"archipelago:{trial.tool}")


def outputs_left_blank_in_batch_mode(trial):
    tool = _tool(trial)
    names = {own.name() for own in tool.destinationParameterDefinitions()} - {"OUTPUT"}
    blanks = {n: "" if n == "REPORT" else QgsProcessingOutputLayerDefinition("") for n in names}
    trial.expect_usual(make_usual(), **blanks)


def a_cancel_at_any_stage(trial):
    parameters = {"INPUT": make_usual(), "OUTPUT": "memory:", **trial.parameters()}
    for stage in (0, 30, 60, 85):
        feedback = QgsProcessingFeedback()
        feedback.progressChanged.connect(
            lambda done, own=feedback, at=stage: done > at and own.cancel()
        )
        assert _tool(trial).run(parameters, QgsProcessingContext(), feedback)[0] == {}


def twice_in_the_background(trial):
    parameters, outcomes = {"INPUT": make_usual(), "OUTPUT": "memory:", **trial.parameters()}, []
    for _ in range(2):
        tool, context, loop = _tool(trial), QgsProcessingContext(), QEventLoop()
        task = QgsProcessingAlgRunnerTask(
            tool, parameters, context, feedback := QgsProcessingFeedback()
        )
        task.executed.connect(lambda ok, results: outcomes.append(ok and "OUTPUT" in results))
        task.executed.connect(loop.quit)
        QgsApplication.taskManager().addTask(task)
        loop.exec()
        assert feedback.progress() > 90
    assert outcomes == [True, True]


def a_missing_library(trial):
    for library in ("scipy", "shapely"):
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(sys.modules, library, None)
            can_run, message = _tool(trial).canExecute()
        assert not can_run
        assert f"python3-{library}" in message


@pytest.mark.parametrize("tool", [tool.NAME for tool in TOOLS])
@pytest.mark.parametrize(
    "case",
    [
        other_crss,
        the_seam_and_the_pole,
        longitudes_to_360,
        metres_labelled_as_degrees,
        no_geometry,
        other_shapes,
        few_and_regular_points,
        no_features,
        a_stray_at_null_island,
        rows_in_another_order,
        fields_named_like_the_results,
        a_fid_that_repeats,
        file_formats,
        what_the_user_sees,
        outputs_that_must_not_be_written,
        markup_in_names,
        outputs_left_blank_in_batch_mode,
        a_cancel_at_any_stage,
        twice_in_the_background,
        a_missing_library,
    ],
)
def test_awkward_input(tool, case, tmp_path):
    case(Trial(tool, tmp_path))
