"""One small layer that every tool can work on, and a way to run any of them on it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from qgis.core import (
    QgsProcessingException,
    QgsVectorLayer,
)

from archipelago.algorithms import Globe
from archipelago.tests.plugin.helpers import (
    floats,
    make_layer,
    run,
)

RNG = np.random.default_rng(0)
# Metres from a centre: two streets, with an owner and three measures for each house.
OFFSETS = RNG.normal(0, 15, (300, 2)) + np.column_stack(
    [RNG.uniform(-1000, 1000, 300), np.repeat([-600, 600], [180, 120])]
)
FIELDS = {
    "row": list(range(300)),
    "owner": ["".join(RNG.choice(list("abcdefghiklmnoprstu"), 9)) for _ in range(300)],
    **{name: RNG.normal(size=300).tolist() for name in ("size", "age", "rent")},
}
# The result that each tool is judged by, and the tools that keep their input's rows.
MEASURES = {
    "continents": "CONTINENT",
    "sealevels": "SEA_LEVEL",
    "structures": "STRUCTURE",
    "path": "DISTANCE",
    "paths": "DISTANCE",
    "catchments": "DISTANCE",
    "graph": "LENGTH",
    "geodesics": "LENGTH",
    "link": "LINK_PROB",
    "linklatent": "LINK_PROB",
}
KEEPERS = {"continents", "structures", "catchments", "link", "linklatent"}
DENVER = (-105, 39.7)


def around(centre, offsets=OFFSETS):
    start = np.tile(centre, (len(offsets), 1)).T
    bearing = np.degrees(np.arctan2(*np.transpose(offsets)))
    return np.column_stack(Globe().geod.fwd(*start, bearing, np.hypot(*np.transpose(offsets)))[:2])


@dataclass
class Trial:
    tool: str
    folder: Path
    centre: tuple = DENVER

    def layer(self, places=None, rows=range(300), fields=(), **settings):
        places = around(self.centre)[list(rows)] if places is None else places
        own = {name: [values[row] for row in rows] for name, values in FIELDS.items()}
        return make_layer(places, **settings, **(own if len(places) else {}), **dict(fields))

    def parameters(self):
        """Ends and second tables are always in degrees, whatever the input is in."""
        start, end = places = around(self.centre, [(-900, -600), (900, 600)])
        if self.tool == "path":
            return {
                name: f"{x},{y} [EPSG:4326]"
                for name, (x, y) in (("START_POINT", start), ("END_POINT", end))
            }
        if self.tool in ("paths", "geodesics"):
            return {"START": make_layer([start]), "END": make_layer([end])}
        if self.tool == "linklatent":
            measures = ["size", "age", "rent"]
            return {
                "INPUT_2": self.layer(),
                "MEASURES": measures,
                "MEASURES_2": measures,
                "KNOWN": "row",
                "KEY_2": "row",
            }
        return {"catchments": {"HUBS": make_layer(places)}, "link": {"INPUT_2": self.layer()}}.get(
            self.tool, {}
        )

    def run(self, layer, **more):
        output = run(self.tool, layer, **{**self.parameters(), **more})["OUTPUT"]
        return QgsVectorLayer(output) if isinstance(output, str) else output

    def result(self, output):
        values = floats(output, MEASURES[self.tool])
        return values[:1] if self.tool == "sealevels" else np.sort(values[~np.isnan(values)])

    def expect_usual(self, layer, within=0.01, **more):
        usual = self.result(Trial(self.tool, self.folder).run(make_usual()))
        output = self.run(layer, **more)
        found = self.result(output)
        assert len(usual)
        assert len(found) == pytest.approx(len(usual), rel=within)
        assert found.mean() == pytest.approx(usual.mean(), rel=within)
        return output

    def expect_error(self, message, layer, **more):
        with pytest.raises(QgsProcessingException, match=message):
            self.run(layer, **more)


def make_usual():
    return make_layer(around(DENVER), **FIELDS)
