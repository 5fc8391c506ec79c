"""Paths through points (layer to layer)."""

from __future__ import annotations

from collections.abc import Iterator

from qgis.core import QgsProcessingException

from ..job import Job
from . import parameters as ask
from .parameters import LayerKind, Parameter
from .tool import Tool

MOST_ROWS = 10_000_000


class PathsTool(Tool):
    NAME = "paths"
    TITLE = "Paths through points (layer to layer)"
    GROUP = "Paths"
    TAGS = "route, shortest, least cost, fermat, distance matrix, origin, destination"
    SUMMARY = "Finds routes, or a distance matrix, between two layers by way of a third."
    HELP = (
        "As <i>Path through points</i>, for many starts and ends. Paths step only on the points, "
        "never on other starts or ends.\n"
        "Skip the lines to get the <b>matrix</b> of distances sooner, and for more pairs."
    )

    def parameters(self) -> Iterator[Parameter]:
        yield ask.points()
        yield from ask.end_parameters()
        yield from ask.path_settings()
        yield ask.sink("OUTPUT", "Paths", "A line for each pair.", LayerKind.TypeVectorLine)
        yield ask.sink("MATRIX", "Matrix", "A row for each pair.", LayerKind.TypeVector)

    def work(self, job: Job) -> None:
        from ...algorithms import find_paths
        from ...algorithms.paths.paths import MOST_LINES
        from ..layers.columns import numbers
        from ..layers.ends import chosen_pairs, read_ends
        from ..layers.path_layers import path_measures, write_lines
        from ..layers.reader import read_points
        from ..layers.writer import write_new
        from ..presentation.summary import describe_pairs

        cost, has_lines = ask.chosen_cost(job), job.wants("OUTPUT")
        if not (has_lines or job.wants("MATRIX")):
            raise QgsProcessingException(
                "Both outputs are skipped. Ask for the paths or the matrix."
            )
        starts = read_ends(job, "START", "START_ID", job.progress(0, 0.02))
        ends = read_ends(job, "END", "END_ID", job.progress(0.02, 0.04))
        pairs = chosen_pairs(job, starts, ends, MOST_LINES if has_lines else MOST_ROWS)
        points = read_points(job, job.progress(0.04, 0.3))
        paths = find_paths(
            points.coordinates,
            starts.among(job, points),
            ends.among(job, points),
            cost=cost,
            pairs=pairs,
            geographic=points.frame.geographic,
            lines=has_lines,
            progress=job.progress(0.3, 0.95),
        )
        job.say(describe_pairs(paths.distance, "a start or end has no location"))
        ids = [starts.ids.at(paths.start), ends.ids.at(paths.end)]
        if has_lines:
            columns = ids + path_measures(paths)
            write_lines(job, columns, paths.lines, points.frame, job.progress(0.95, 0.98))
        if job.wants("MATRIX"):
            write_new(
                job, "MATRIX", [*ids, numbers("DISTANCE", paths.distance)], job.progress(0.98, 1)
            )
