"""Finds islands and continents among the world's cities, and writes a GeoPackage and a map."""

from __future__ import annotations

import sys
from pathlib import Path

from qgis.core import QgsProcessingFeedback

from ..plugin.resources import SAMPLE
from .session import draw_map, qgis_session, run_and_load

EQUAL_EARTH = "EPSG:8857"


class Printed(QgsProcessingFeedback):
    def pushInfo(self, info: str) -> None:  # noqa: N802
        print(info)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    package = folder / "cities.gpkg"
    package.unlink(missing_ok=True)
    tables = {"OUTPUT": "cities", "COASTS": "coasts"}
    layers = run_and_load(
        "archipelago:continents",
        {"INPUT": str(SAMPLE), "REPORT": str(folder / "report.html")},
        {
            name: f"ogr:dbname='{package}' table=\"{table}\" (geom)"
            for name, table in tables.items()
        },
        Printed(),
    )
    draw_map(list(layers.values()), EQUAL_EARTH, folder / "cities.png")
    print(f"Wrote cities.gpkg, cities.png and report.html in {folder}")


if __name__ == "__main__":
    with qgis_session():
        main(Path(sys.argv[1]))
