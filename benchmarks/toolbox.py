"""The tools' time in QGIS, from a GeoPackage to memory."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from qgis.core import QgsProcessingFeedback

from .measuring import print_table, seconds
from .scenes import blobs_in_noise

SIZES = (10_000, 100_000, 1_000_000)
EXTRAS = {
    "archipelago:continents": ("COASTS", "OUTLINES", "PEAKS", "PASSES", "REPORT"),
    "archipelago:sealevels": ("TREE", "REPORT"),
}


def run(tool: str, layer: str, **parameters: object) -> None:
    import processing

    processing.run(
        tool, {"INPUT": layer, "OUTPUT": "memory:", **parameters}, feedback=QgsProcessingFeedback()
    )


def write_layer(folder: Path, size: int) -> str:
    """The blobs over 100 km of a UTM zone, with five fields."""
    table, package = folder / f"{size}.csv", str(folder / f"{size}.gpkg")
    places = 100 * blobs_in_noise(size) + [450_000, 4_400_000]
    columns = np.column_stack([places, np.random.default_rng(0).random((size, 3))])
    np.savetxt(table, columns, "%.3f", ",", header="x,y,a,b,c", comments="")
    uri = f"delimitedtext://{table.as_uri()}?xField=x&yField=y&crs=EPSG:32613"
    run("native:savefeatures", uri, OUTPUT=package)
    return package


def whole_tools(layers: dict[int, str]) -> Iterator[list[object]]:
    for size, layer in layers.items():
        # About the spacing of the noise, which is as good a distance as DBSCAN can be given.
        dbscan = partial(
            run, "native:dbscanclustering", layer, MIN_SIZE=15, EPS=100_000 / size**0.5
        )
        tools = [*(partial(run, tool, layer) for tool in EXTRAS), dbscan]
        yield [f"{size:,}", *(seconds(tool, 1 if size > 100_000 else 3) for tool in tools)]


def optional_outputs(layer: str, folder: Path) -> Iterator[list[object]]:
    for tool, names in EXTRAS.items():
        plain = seconds(partial(run, tool, layer), 5)
        for name in names:
            to = str(folder / "report.html") if name == "REPORT" else "memory:"
            yield [tool, name, plain, seconds(partial(run, tool, layer, **{name: to}), 5) - plain]


def path_tools(layer: str, ends: str) -> Iterator[list[object]]:
    corners = {"START_POINT": "451000,4401000", "END_POINT": "549000,4499000"}
    jobs: dict[str, tuple[str, dict[str, object]]] = {
        "One path": ("path", {**corners}),
        "Paths, 30 by 30": ("paths", {"START": ends, "END": ends}),
        "Catchments of 30 hubs": ("catchments", {"HUBS": ends}),
        "Neighbourhood graph": ("graph", {}),
        "Geodesics, 30 by 30": ("geodesics", {"START": ends, "END": ends}),
    }
    for title, (tool, parameters) in jobs.items():
        yield [title, seconds(partial(run, f"archipelago:{tool}", layer, **parameters), 2)]


def main() -> None:
    with TemporaryDirectory() as name:
        layers = {size: write_layer(Path(name), size) for size in SIZES}
        heads = ["Points", *EXTRAS, "QGIS's DBSCAN"]
        print_table("The toolbox, in seconds", heads, whole_tools(layers))
        heads = ["Tool", "Output", "Without it", "It adds"]
        extras = optional_outputs(layers[100_000], Path(name))
        print_table("Optional outputs at 100,000 points, in seconds", heads, extras)
        rows = path_tools(layers[100_000], write_layer(Path(name), 30))
        print_table("The path tools at 100,000 points", ["Job", "Seconds"], rows)
