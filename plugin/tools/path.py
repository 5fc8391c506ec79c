"""Path through points (point to point)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar

from qgis.core import QgsProcessingParameterPoint

from ..job import Job
from . import parameters as ask
from .parameters import LayerKind, Parameter
from .tool import Tool


class PathTool(Tool):
    NAME = "path"
    TITLE = "Path through points (point to point)"
    GROUP = "Paths"
    TAGS = "route, shortest, least cost, fermat, stepping stones, corridor, track"
    SUMMARY = "Finds the route between two places that follows a layer of points."
    HELP = (
        "Steps from point to point, with no road network or cost raster. A long leg costs more "
        "than several short ones, so the path keeps to where the points are. Raise the "
        "<b>exponent</b> to keep it closer to them.\n"
        "The line carries DISTANCE (the length of one leg that would cost as much as the whole "
        "path), LENGTH, LONGEST (leg) and LEGS. Lengths are metres on the ground."
    )
    NUMBERS: ClassVar = {"DISTANCE": "g-distance of the path"}

    def parameters(self) -> Iterator[Parameter]:
        yield ask.points()
        for name, title in (("START_POINT", "Start"), ("END_POINT", "End")):
            help_text = "Anywhere. It is joined to the points by a leg that costs like any other."
            yield ask.described(QgsProcessingParameterPoint(name, title), help_text)
        yield from ask.path_settings()
        yield ask.sink("OUTPUT", "Path", "One line.", LayerKind.TypeVectorLine, optional=False)

    def work(self, job: Job) -> None:
        from ...algorithms import find_paths
        from ..layers.ends import read_end_point
        from ..layers.path_layers import path_measures, write_lines
        from ..layers.reader import read_points
        from ..presentation.summary import describe_path

        cost, points = ask.chosen_cost(job), read_points(job, job.progress(0, 0.3))
        paths = find_paths(
            points.coordinates,
            read_end_point(job, "START_POINT", points),
            read_end_point(job, "END_POINT", points),
            cost=cost,
            geographic=points.frame.geographic,
            progress=job.progress(0.3, 0.95),
        )
        job.say(describe_path(paths, points))
        columns = path_measures(paths)
        write_lines(job, columns, paths.lines, points.frame, job.progress(0.95, 1))
        job.results["DISTANCE"] = columns[0].values[0]
