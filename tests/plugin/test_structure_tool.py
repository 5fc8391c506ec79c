"""Lines and sheets in the toolbox."""

import numpy as np
import pytest
from qgis.core import QgsProcessingFeedback

from archipelago.benchmarks.structure_scenes import make_scene
from archipelago.scripts.session import run_and_load
from archipelago.tests.plugin.helpers import (
    Log,
    column,
    drawn_colours,
    floats,
    geometries,
    make_layer,
    run,
)

CORNER = 500_000, 4_400_000


def test_points_and_centre_lines_load_styled():
    layer = make_layer([*(make_scene("Ring and line", 0)[0] + CORNER), None], "EPSG:32613")
    outputs = {"OUTPUT": "memory:", "LINES": "memory:"}
    made = run_and_load(
        "archipelago:structures", {"INPUT": layer}, outputs, QgsProcessingFeedback()
    )
    structure, lines = column(made["OUTPUT"], "STRUCTURE"), made["LINES"]
    assert structure[-1] is None
    assert column(made["OUTPUT"], "DIMENSION") == [number and 1 for number in structure]
    assert column(lines, "POINTS") == [structure.count(1), structure.count(2)]
    assert floats(lines, "WIDTH") == pytest.approx([3, 3], rel=0.15)
    drawn = geometries(lines)
    assert floats(lines, "LENGTH") == pytest.approx([line.length() for line in drawn], rel=1e-3)
    assert [line.constGet().geometryN(0).isClosed() for line in drawn] == [True, False]
    assert len(set(zip(structure, drawn_colours(made["OUTPUT"])))) == 3
    assert len({*drawn_colours(made["OUTPUT"]), *drawn_colours(lines)}) == 5


def test_heights_show_sheets_and_give_lines_their_z():
    points, log = make_scene("Roof and wire", 0)[0], Log()
    layer = make_layer(points + np.append(CORNER, 0), "EPSG:32613", "PointZ")
    made = run("structures", layer, log, USE_Z=True, LINES="memory:")
    assert made["NUM_STRUCTURES"] == 3
    assert "1 line and 2 sheets" in log.text
    (wire,) = geometries(made["LINES"])
    assert np.mean([vertex.z() for vertex in wire.vertices()]) == pytest.approx(775, abs=4)
