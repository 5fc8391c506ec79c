"""The time and memory of every tool, in the toolbox and in Python, beside the peers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from fast_hdbscan import HDBSCAN
from scipy.spatial import cKDTree

from ..algorithms import build_terrain, find_continents, islands_at
from .jobs import Job, point_jobs, run, table_jobs
from .layers import SHAPES, Layer, make_layer, some_of
from .measuring import print_table, seconds, usage
from .scenes import blobs_in_noise

ENDS, LEAST_CLUSTER = 10, 15


def clustering(layer: Layer, folder: Path) -> Iterator[object]:
    """DBSCAN's distance makes four fifths of the locations core points."""
    positions, places = layer.positions, np.unique(layer.points, axis=0)
    ours = usage(partial(find_continents, layer.points, geographic=layer.geographic))
    peer = usage(partial(HDBSCAN(min_cluster_size=LEAST_CLUSTER).fit, positions))
    yield from (ours, peer, f"{peer.seconds / ours.seconds:.1f}")
    distance = np.quantile(cKDTree(places).query(places[::10], [LEAST_CLUSTER])[0], 0.8)
    dbscan = partial(run, "native:dbscanclustering", MIN_SIZE=LEAST_CLUSTER, EPS=float(distance))
    for output in (str(folder / "output.gpkg"), "memory:"):
        ours = usage(partial(run, "continents", layer.path, OUTPUT=output))
        peer = usage(partial(dbscan, layer.path, OUTPUT=output))
        yield from (ours, peer, f"{peer.seconds / ours.seconds:.1f}")


def across(columns: Sequence[Iterator[Job]], in_full: bool) -> Iterator[list[object]]:
    for jobs in zip(*columns):
        toolbox = [usage(job.toolbox) for job in jobs]
        row: list[object] = [jobs[0].title, *toolbox]
        if in_full:
            row += [
                *(str(usage(job.python)) if job.python else "" for job in jobs),
                toolbox[-1].result,
            ]
        yield row


def one_terrain(size: int) -> list[object]:
    points = blobs_in_noise(size)
    first = usage(partial(find_continents, points))
    terrain = build_terrain(points)
    level = float(np.median(terrain.density))
    once = seconds(partial(islands_at, terrain, [level]), 1)
    return [f"{size:,}", first, once, seconds(partial(islands_at, terrain, [2 * level]))]


def main(sizes: Sequence[int]) -> None:
    HDBSCAN(min_cluster_size=LEAST_CLUSTER).fit(blobs_in_noise(5000))  # Numba compiles it.
    with TemporaryDirectory() as name:
        folder = Path(name)
        layer = cache(partial(make_layer, folder=folder))

        def jobs(shape: str, size: int) -> Iterator[Job]:
            whole = layer(shape, size)
            return point_jobs(whole, some_of(whole, ENDS, folder), folder)

        heads = ["Shape", "Points", "Engine", "fast_hdbscan", "×", "To GeoPackage", "DBSCAN", "×"]
        rows = ([s, f"{n:,}", *clustering(layer(s, n), folder)] for n in sizes for s in SHAPES)
        print_table("Clustering", [*heads, "To memory", "DBSCAN", "×"], rows)

        heads = ["Job", *(f"{way} {size:,}" for way in ("Toolbox", "Python") for size in sizes)]
        heads.append("Cancel, bar")
        print_table("Every tool on blobs", heads, across([jobs("Blobs", n) for n in sizes], True))
        print_table("Linkage", heads, across([table_jobs(n, folder) for n in sizes], True))
        middle = sizes[len(sizes) // 2]
        others = across([jobs(shape, middle) for shape in SHAPES[1:]], False)
        print_table(f"Every tool on other shapes of {middle:,}", ["Job", *SHAPES[1:]], others)
    heads = ["Points", "First run", "A sea level", "Another"]
    print_table("One terrain", heads, map(one_terrain, [*sizes[1:], 10 * sizes[-1]]))
