"""Lines and sheets, beside HDBSCAN at whichever of its settings suits each scene best."""

from __future__ import annotations

from itertools import product

import numpy as np
from hdbscan import HDBSCAN
from scipy.spatial import cKDTree
from sklearn.metrics import adjusted_rand_score

from ..algorithms import Structures, find_structures
from .measuring import print_table, seconds
from .structure_scenes import SCENES, Line, make_scene

SEEDS = range(200, 205)
SETTINGS = list(product((10, 30, 100, 200), (5, 15, 40), ("eom", "leaf")))


def centre_error(name: str, found: Structures) -> float:
    """The mean distance from the centre lines to the nearest true one, in its widths."""
    lines = [part for part in SCENES[name][1] if isinstance(part, Line)]
    true = [cKDTree(line.draw(np.random.default_rng(0), 50_000)) for line in lines]
    vertices = np.vstack(found.lines)
    errors = [tree.query(vertices)[0] / line.width for tree, line in zip(true, lines)]
    return float(np.min(errors, axis=0).mean())


def measure(name: str) -> list[object]:
    scenes = [make_scene(name, seed) for seed in SEEDS]
    found = [find_structures(points) for points, _ in scenes]
    ours = np.mean([adjusted_rand_score(s[1], f.structure) for s, f in zip(scenes, found)])
    dimensions = sorted(part.dimension for part in SCENES[name][1])
    right = sum(sorted(one.dimensions) == dimensions for one in found)
    peers = (
        HDBSCAN(size, samples, cluster_selection_method=how) for size, samples, how in SETTINGS
    )
    best = max(
        np.mean([adjusted_rand_score(truth, peer.fit_predict(points)) for points, truth in scenes])
        for peer in peers
    )
    error = np.mean([centre_error(name, one) for one in found])
    large = make_scene(name, 0, 100_000 / len(scenes[0][0]))[0]
    times = seconds(lambda: find_structures(large), 2), seconds(lambda: HDBSCAN(15).fit(large), 1)
    return [name, f"{ours:.2f}", f"{best:.2f}", right, f"{error:.2f}", *times]


def main() -> None:
    heads = ["Scene", "ARI", "HDBSCAN's", "Right of 5", "Off centre", "At 100,000", "hdbscan"]
    print_table("Lines and sheets", heads, map(measure, SCENES))
