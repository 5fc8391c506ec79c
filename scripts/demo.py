"""Finds continents and a path among the world's cities, and writes a GeoPackage and maps."""

from __future__ import annotations

import sys
from pathlib import Path

from qgis.core import QgsProcessingFeedback, QgsSingleSymbolRenderer

from ..plugin.presentation.styles import SEA, plain_symbol
from ..plugin.resources import CITIES
from .session import draw_map, qgis_session, run_and_load

EQUAL_EARTH = "EPSG:8857"
CAPE_TOWN, SINGAPORE = "18.42,-33.93", "103.85,1.29"


class Printed(QgsProcessingFeedback):
    def pushInfo(self, info: str) -> None:  # noqa: N802
        print(info)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    package = folder / "cities.gpkg"
    package.unlink(missing_ok=True)

    def table(name: str) -> str:
        return f"ogr:dbname='{package}' table=\"{name}\" (geom)"

    layers = run_and_load(
        "archipelago:continents",
        {"INPUT": str(CITIES), "REPORT": str(folder / "report.html")},
        {"OUTPUT": table("cities"), "COASTS": table("coasts")},
        Printed(),
    )
    draw_map(list(layers.values()), EQUAL_EARTH, folder / "cities.png")
    ends = {"START_POINT": CAPE_TOWN, "END_POINT": SINGAPORE}
    path = run_and_load(
        "archipelago:path", {"INPUT": str(CITIES), **ends}, {"OUTPUT": table("path")}, Printed()
    )
    cities = layers["OUTPUT"]
    cities.setRenderer(QgsSingleSymbolRenderer(plain_symbol(cities, SEA.darker(130), 0.6)))
    draw_map([path["OUTPUT"], cities], EQUAL_EARTH, folder / "path.png")
    print(f"Wrote cities.gpkg, cities.png, path.png and report.html in {folder}")


if __name__ == "__main__":
    with qgis_session():
        main(Path(sys.argv[1]))
