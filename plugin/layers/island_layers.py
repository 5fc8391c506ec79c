"""The layers that show islands and continents."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...algorithms import (
    Archipelago,
    Progress,
    find_passes,
    measure_continents,
    measure_islands,
    measure_isolation,
    trace_coasts,
)
from ...algorithms.arrays import Integers
from ...algorithms.clusters.layout import island_shades
from ...algorithms.clusters.measures import IslandTable
from ...algorithms.space.shapes import drawn_point
from ..job import Job
from ..presentation import styles
from .columns import Column, labels, numbers, whole_numbers
from .reader import Points
from .writer import Shape, Shapes, drawn, write_input_with, write_new

# About how long each takes to write.
SHARES = {"OUTPUT": 20, "COASTS": 10, "OUTLINES": 10, "PEAKS": 1, "PASSES": 1}


def write_island_layers(job: Job, points: Points, result: Archipelago, progress: Progress) -> None:
    layers = _Layers(job, points, result)
    writers = {
        "OUTPUT": layers.write_points,
        "COASTS": layers.write_coasts,
        "OUTLINES": layers.write_outlines,
        "PEAKS": layers.write_peaks,
        "PASSES": layers.write_passes,
    }
    wanted = [name for name in writers if name == "OUTPUT" or job.wants(name)]
    for name, step in zip(wanted, progress.shares([SHARES[name] for name in wanted])):
        writers[name](step)


@dataclass(frozen=True)
class _Layers:
    job: Job
    points: Points
    result: Archipelago

    @cached_property
    def islands(self) -> IslandTable:
        return measure_islands(self.result)

    @cached_property
    def palette(self) -> styles.Palette:
        return styles.Palette(self.islands.continent.tolist(), island_shades(self.result))

    def write_points(self, progress: Progress) -> None:
        columns = [
            labels("ISLAND", self.result.island),
            labels("CONTINENT", self.result.continent),
            numbers("DENSITY", self.result.density),
        ]
        write_input_with(self.job, self.points, columns, self.palette.islands_in_sea, progress)

    def write_coasts(self, progress: Progress) -> None:
        west = self.points.frame.west
        coasts = trace_coasts(self.result, west=west, progress=progress.part(0, 0.6))
        columns = [
            *self._sizes(),
            numbers("AREA_KM2", coasts.area),
            *self._heights(),
            numbers("ISOLATION", measure_isolation(self.result, progress.part(0.6, 0.8))),
        ]
        shapes = drawn(Shape.MultiPolygon, coasts.shapes, self.points.frame)
        self._write("COASTS", columns, self.islands.row, shapes, self.palette.coasts, progress)

    def write_outlines(self, progress: Progress) -> None:
        step, west = progress.part(0, 0.8), self.points.frame.west
        outlines = trace_coasts(self.result, of_continents=True, west=west, progress=step)
        continents = measure_continents(self.islands)
        columns = [
            labels("CONTINENT", np.arange(self.result.continent_count)),
            whole_numbers("ISLANDS", continents.islands),
            whole_numbers("POINTS", continents.points),
            numbers("WEIGHT", continents.weight),
            numbers("SHARE", continents.share),
            numbers("AREA_KM2", outlines.area),
        ]
        shapes = drawn(Shape.MultiPolygon, outlines.shapes, self.points.frame)
        self._write("OUTLINES", columns, continents.row, shapes, self.palette.outlines, progress)

    def write_peaks(self, progress: Progress) -> None:
        frame = self.points.frame
        peaks = [drawn_point(frame.ground, summit, frame.west) for summit in self.islands.summit]
        columns, style = [*self._sizes(), *self._heights()], self.palette.peaks
        self._write(
            "PEAKS", columns, self.islands.row, drawn(Shape.Point, peaks, frame), style, progress
        )

    def write_passes(self, progress: Progress) -> None:
        passes, frame = find_passes(self.result), self.points.frame
        legs = np.stack([passes.start, passes.end], axis=1)
        columns = [
            labels("ISLAND_A", passes.island_a),
            labels("ISLAND_B", passes.island_b),
            numbers("DENSITY", passes.density),
            numbers("LENGTH", passes.length),
        ]
        lines = Shapes(
            Shape.MultiLineString, frame.crs, lambda rows: frame.lines_to_layer(legs[rows, :, :2])
        )
        self._write("PASSES", columns, passes.row, lines, styles.passes, progress)

    def _sizes(self) -> list[Column]:
        return [
            labels("ISLAND", self.islands.island),
            labels("CONTINENT", self.islands.continent),
            whole_numbers("POINTS", self.islands.points),
            numbers("WEIGHT", self.islands.weight),
            numbers("SHARE", self.islands.share),
        ]

    def _heights(self) -> list[Column]:
        return [numbers("PEAK", self.islands.peak), numbers("PROMINENCE", self.islands.prominence)]

    def _write(
        self,
        name: str,
        columns: list[Column],
        rows: Integers,
        shapes: Shapes,
        style: styles.Style,
        progress: Progress,
    ) -> None:
        """A layer whose features are each in the group of one of the input's rows."""
        group = self.points.group
        columns = [*columns, group.at(rows)] if group else columns
        write_new(self.job, name, columns, progress.part(0.8, 1), shapes, style)
