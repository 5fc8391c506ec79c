"""Every tool and optional output, as a job for the toolbox and as the same work in Python."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from qgis.core import QgsProcessingFeedback

from .. import algorithms as ar
from .layers import Layer
from .tables import people, traits_twice

Work = Callable[[], object]


@dataclass(frozen=True)
class Job:
    title: str
    toolbox: Work
    python: Work | None


class Watch(QgsProcessingFeedback):
    """Notes each time that a tool looks for a cancel, and how far its bar has come."""

    def __init__(self) -> None:
        super().__init__()
        self.looks = [(perf_counter(), 0.0)]

    def isCanceled(self) -> bool:  # noqa: N802
        self.looks.append((perf_counter(), self.progress()))
        return False

    def __str__(self) -> str:
        """The longest wait in seconds, and the most that the bar strayed from the share of time."""
        time, bar = np.transpose(self.looks)
        stray = np.abs(bar - 100 * (time - time[0]) / (time[-1] - time[0])).max()
        return f"{np.diff(time).max():.1f}, {stray:.0f}%"


def run(tool: str, layer: str, **parameters: object) -> Watch:
    import processing

    tool = tool if ":" in tool else f"archipelago:{tool}"
    arguments = {"INPUT": layer, "OUTPUT": "memory:", **parameters}
    processing.run(tool, arguments, feedback=(watch := Watch()))
    watch.isCanceled()
    return watch


def point_jobs(layer: Layer, ends: Layer, folder: Path) -> Iterator[Job]:
    """A job with an optional output includes the tool's usual work."""
    points, places, memory = layer.points, ends.points, "memory:"
    report, pair = str(folder / "report.html"), {"START": ends.path, "END": ends.path}

    def job(title: str, tool: str, python: Work | None, **parameters: object) -> Job:
        return Job(title, partial(run, tool, layer.path, **parameters), python)

    def call(function: Callable[..., object], *arguments: object, **settings: object) -> Work:
        return partial(function, points, *arguments, geographic=layer.geographic, **settings)

    def then(first: Work, function: Callable[..., object], **settings: object) -> Work:
        return lambda: function(first(), **settings)

    clusters, levels = call(ar.find_continents), call(ar.find_sea_levels)
    yield job("`continents`", "continents", clusters)
    yield job(
        "with a power cost",
        "continents",
        call(ar.find_continents, cost=ar.Cost("power", 4)),
        COST=1,
    )
    yield job("with `COASTS`", "continents", then(clusters, ar.trace_coasts), COASTS=memory)
    outlines = then(clusters, ar.trace_coasts, of_continents=True)
    yield job("with `OUTLINES`", "continents", outlines, OUTLINES=memory)
    yield job("with `PEAKS`", "continents", then(clusters, ar.measure_islands), PEAKS=memory)
    yield job("with `PASSES`", "continents", then(clusters, ar.find_passes), PASSES=memory)
    yield job("with `REPORT`", "continents", None, REPORT=report)
    yield job("`sealevels`", "sealevels", levels)
    yield job("with `TREE`", "sealevels", then(levels, ar.trace_cluster_tree), TREE=memory)
    yield job("with `REPORT`", "sealevels", None, REPORT=report)
    yield job("`structures` with `LINES`", "structures", call(ar.find_structures), LINES=memory)
    start, end = (f"{x},{y}" for x, y in places[:2])
    one = call(ar.find_paths, places[:1], places[1:2])
    yield job("`path`", "path", one, START_POINT=start, END_POINT=end)
    many = call(ar.find_paths, places, places)
    yield job("`paths` with `MATRIX`", "paths", many, MATRIX=memory, **pair)
    yield job("`catchments`", "catchments", call(ar.find_catchments, places), HUBS=ends.path)
    yield job("`graph`", "graph", call(ar.find_graph))
    curves, surface = call(ar.find_geodesics, places, places), str(folder / "surface.tif")
    yield job("`geodesics` with `SURFACE`", "geodesics", curves, SURFACE=surface, **pair)


def table_jobs(size: int, folder: Path) -> Iterator[Job]:
    def saved(name: str, *tables: object) -> list[str]:
        paths = [str(folder / f"{name}{size}{side}.csv") for side in "ab"]
        for table, path in zip(tables, paths):
            pd.DataFrame(table).to_csv(path, index=False)
        return paths

    first, second, _ = people(size)
    one, other = saved("people", first, second)
    link = partial(run, "link", one, INPUT_2=other)
    yield Job("`link`", link, partial(ar.link_records, first, second))
    more = dict.fromkeys(("NON_MATCHING", "NON_MATCHING_2", "REVIEW"), "memory:")
    yield Job(
        "with its tables and `REPORT`", partial(link, REPORT=str(folder / "r.html"), **more), None
    )

    left, right = traits_twice(size)
    rows = np.arange(size)
    tables = pd.DataFrame(left).add_prefix("a"), pd.DataFrame(right).add_prefix("b")
    known = np.where(rows < 200, rows.astype(str), "")
    one, other = saved("traits", tables[0].assign(known=known), tables[1].assign(key=rows))
    toolbox = partial(run, "linklatent", one, INPUT_2=other, KNOWN="known", KEY_2="key")
    python = partial(ar.link_measures, left, right, known=np.column_stack([rows, rows])[:200])
    yield Job("`linklatent`", toolbox, python)
