"""Mean adjusted Rand index against reference labels."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import numpy as np
from hdbscan import HDBSCAN
from scipy.spatial import cKDTree
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.metrics import adjusted_rand_score

from ..algorithms import find_continents
from .measuring import print_table
from .scenes import mixed_clusters

# Points, and one or more labelings in which 0 is noise.
Case = tuple[np.ndarray, list[np.ndarray]]
Method = Callable[[np.ndarray, int], np.ndarray]


def hdbscan_without_noise(points: np.ndarray, _: int) -> np.ndarray:
    label = HDBSCAN(15).fit_predict(points)
    kept = label >= 0
    return label[kept][cKDTree(points[kept]).query(points)[1]] if kept.any() else label


METHODS: dict[str, Method] = {
    "Archipelago, defaults": lambda x, _: find_continents(x).continent,
    "Archipelago, sea assigned": lambda x, _: find_continents(x, assign_sea=True).continent,
    "HDBSCAN, defaults": lambda x, _: HDBSCAN().fit_predict(x),
    "HDBSCAN, size 15, noise assigned": hdbscan_without_noise,
    "Archipelago, count given": lambda x, k: find_continents(x, count=k, assign_sea=True).continent,
    "Spectral clustering, count given": lambda x, k: SpectralClustering(
        k, affinity="nearest_neighbors", assign_labels="cluster_qr", random_state=0
    ).fit_predict(x),
    "k-means, count given": lambda x, k: KMeans(k, n_init=10, random_state=0).fit_predict(x),
}


def score(method: Method, case: Case) -> float:
    """The best labeling counts. Its noise is left out; each found noise point stands alone."""
    points, labelings = case
    found = {k: method(points, k) for k in {int(truth.max()) for truth in labelings}}
    alone = -1 - np.arange(len(points))
    scores = []
    for truth in labelings:
        label = np.where((label := found[int(truth.max())]) < 0, alone, label)
        scores.append(adjusted_rand_score(truth[truth > 0], label[truth > 0]))
    return max(scores)


def read_battery(folder: Path) -> list[Case]:
    cases = []
    for path in sorted(folder.rglob("*.data.gz")):
        labelings = path.parent.glob(path.name.replace(".data.gz", ".labels*.gz"))
        cases.append((np.loadtxt(path), [np.loadtxt(labels, int) for labels in labelings]))
    return cases


def main(battery: Path | None) -> None:
    suites = {"Generated": [(x, [y + 1]) for x, y in map(mixed_clusters, range(100, 130))]}
    if battery:
        rng, cases = np.random.default_rng(0), read_battery(battery)
        kept = [rng.random(len(points)) < 0.9 for points, _ in cases * 3]
        suites["Battery"] = cases
        suites["Battery, 90% samples"] = [
            (x[rows], [y[rows] for y in ys]) for (x, ys), rows in zip(cases * 3, kept)
        ]
    rows = (
        [name, *(np.mean([score(method, case) for case in suite]) for suite in suites.values())]
        for name, method in METHODS.items()
    )
    print_table("Mean adjusted Rand index", ["Method", *suites], rows)
