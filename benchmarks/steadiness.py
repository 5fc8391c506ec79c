"""Whether the default answer holds: on one landmass, and from sample to sample."""

from __future__ import annotations

import csv
from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

from ..algorithms import find_continents
from ..plugin.resources import CITIES
from .measuring import print_table
from .scenes import one_landmass

SIZES = (200, 1000, 5000, 20_000)
SHAPES = (("square", 0), ("blob", 0), ("road", 0), ("road", 0.002), ("bend", 0.01), ("ring", 0.03))
SAMPLES = 10


def read_places(path: Path) -> np.ndarray:
    with path.open(encoding="utf-8") as file:
        rows = [(row["lon"], row["lat"]) for row in csv.DictReader(file)]
    return np.array([row for row in rows if all(row)], float)


def kept_whole(shape: str, width: float, size: int) -> int:
    scenes = (one_landmass(shape, size, seed, width) for seed in range(1000, 1020))
    return sum(find_continents(points).continent_count == 1 for points in scenes)


def agreement(places: np.ndarray) -> tuple[str, float]:
    """The counts of continents in 80% samples, and their mean ARI on the points that two share."""
    is_kept = np.random.default_rng(0).random((SAMPLES, len(places))) < 0.8
    labels = np.full(is_kept.shape, -1)
    for label, kept in zip(labels, is_kept):
        label[kept] = find_continents(places[kept], geographic=True, assign_sea=True).continent
    pairs = [(a, b, (a >= 0) & (b >= 0)) for a, b in combinations(labels, 2)]
    counts = labels.max(axis=1) + 1
    mean = np.mean([adjusted_rand_score(a[both], b[both]) for a, b, both in pairs])
    return f"{counts.min()} to {counts.max()}", float(mean)


def main(places: Path | None) -> None:
    print_table(
        "Runs of 20 in which one landmass stays one continent",
        ["Shape", "Width", *(f"{size:,} points" for size in SIZES)],
        ([shape, width, *(kept_whole(shape, width, n) for n in SIZES)] for shape, width in SHAPES),
    )
    print_table(
        "Agreement of 80% samples",
        ["Layer", "Continents", "Mean ARI"],
        (
            [path.stem, *agreement(read_places(path))]
            for path in [CITIES, *sorted(places.glob("*.csv") if places else [])]
        ),
    )
