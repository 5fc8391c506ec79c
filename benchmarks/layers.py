"""Generated layers of any size, as arrays and as GeoPackages."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from osgeo import gdal

from ..algorithms import Globe
from ..plugin.resources import CITIES
from .scenes import blobs_in_noise
from .structure_scenes import make_scene

SHAPES = ("Blobs", "Roads", "Stacks", "Globe", "Towns")
UTM_CORNER = 450_000, 4_400_000


@dataclass(frozen=True)
class Layer:
    points: np.ndarray
    geographic: bool
    path: str

    @property
    def positions(self) -> np.ndarray:
        return Globe().positions(self.points) if self.geographic else self.points


def make_layer(shape: str, size: int, folder: Path) -> Layer:
    """With five fields. The first three shapes cover 100 km of a UTM zone."""
    return _saved(_points(shape, size), shape in ("Globe", "Towns"), folder / f"{shape}{size}")


def some_of(layer: Layer, count: int, folder: Path) -> Layer:
    places = np.random.default_rng(2).choice(layer.points, count, replace=False)
    return _saved(places, layer.geographic, folder / f"some_{Path(layer.path).stem}")


def _saved(points: np.ndarray, geographic: bool, stem: Path) -> Layer:
    fields = np.column_stack([points, np.random.default_rng(0).random((len(points), 3))])
    table, path = stem.with_suffix(".csv"), str(stem.with_suffix(".gpkg"))
    np.savetxt(table, fields, "%.7f", ",", header="x,y,a,b,c", comments="")
    options = ["X_POSSIBLE_NAMES=x", "Y_POSSIBLE_NAMES=y", "AUTODETECT_TYPE=YES"]
    crs = "EPSG:4326" if geographic else "EPSG:32613"
    gdal.VectorTranslate(
        path, gdal.OpenEx(str(table), gdal.OF_VECTOR, open_options=options), options=["-a_srs", crs]
    )
    return Layer(points, geographic, path)


def _points(shape: str, size: int) -> np.ndarray:
    rng = np.random.default_rng(1)
    if shape == "Towns":
        # Homes, about 5 km round real cities.
        cities = np.loadtxt(CITIES, delimiter=",", quotechar='"', skiprows=1, usecols=(-2, -1))
        return rng.normal(rng.choice(cities, size), 0.05)
    if shape == "Globe":
        x, y = blobs_in_noise(size).T % 1000 / 500 - 1
        return np.column_stack([180 * x, np.degrees(np.arcsin(y))])
    if shape == "Roads":
        usual = len(make_scene("Street grid", 0)[1])
        return 100 * make_scene("Street grid", 0, size / usual)[0] + UTM_CORNER
    if shape == "Stacks":
        # Twenty cases at each address on average, and hundreds at some.
        share = rng.lognormal(size=size // 20)
        return (
            100 * rng.choice(blobs_in_noise(len(share)), size, p=share / share.sum()) + UTM_CORNER
        )
    return 100 * blobs_in_noise(size) + UTM_CORNER
