"""Geodesics over density."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from qgis.core import (
    QgsProcessingException,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
)

from ..job import Job
from . import parameters as ask
from .parameters import LayerKind, Parameter
from .tool import Tool


class GeodesicsTool(Tool):
    NAME = "geodesics"
    TITLE = "Geodesics over density"
    GROUP = "Paths"
    TAGS = "least cost path, route, corridor, raster, heatmap, kernel density, smooth"
    SUMMARY = "Draws smooth least-cost curves over the density of points, or over a raster."
    HELP = (
        "Give either <b>points</b>, which are smoothed into a density, or a <b>density raster</b>. "
        "High ground is cheap to cross. NoData and values of 0 or less can't be crossed.\n"
        "Each curve carries LENGTH in metres on the ground, LOG_COST, and BOTTLENECK, the lowest "
        "density that it meets. A pair that can't be joined gets a row with no geometry."
    )

    def parameters(self) -> Iterator[Parameter]:
        yield ask.points(optional=True)
        yield ask.weight()
        help_text = "How far each point is smoothed, on the ground. Empty: from the points' spread."
        yield ask.metres("BANDWIDTH", "Bandwidth", help_text)
        yield ask.described(
            QgsProcessingParameterRasterLayer("DENSITY", "Density raster", optional=True),
            "Instead of points. Its first band is used; for a cost raster, take 1 / cost.",
        )
        yield from ask.end_parameters()
        yield ask.number(
            "BETA",
            "Pull of dense ground (β)",
            "A metre costs the density to the power −β. At 0 a curve takes the shortest way.",
            least=0,
            default=0.5,
        )
        lines = LayerKind.TypeVectorLine
        yield ask.sink("OUTPUT", "Geodesics", "A line for each pair.", lines, optional=False)
        yield ask.described(
            QgsProcessingParameterRasterDestination("SURFACE", "Surface", None, True, False),
            "The density that the curves were drawn over.",
        )

    def work(self, job: Job) -> None:
        from ...algorithms import find_geodesics
        from ...algorithms.paths.geodesics import MOST_GEODESICS
        from ..layers.ends import chosen_pairs, read_ends
        from ..layers.path_layers import write_geodesics
        from ..layers.rasters import read_surface, write_surface
        from ..layers.reader import read_points
        from ..presentation.summary import describe_pairs

        if job.wants("INPUT") == job.wants("DENSITY"):
            raise QgsProcessingException("Give either points or a density raster, and not both.")
        starts = read_ends(job, "START", "START_ID", job.progress(0, 0.02))
        ends = read_ends(job, "END", "END_ID", job.progress(0.02, 0.04))
        pairs = chosen_pairs(job, starts, ends, MOST_GEODESICS)
        points = read_points(job, job.progress(0.04, 0.5)) if job.wants("INPUT") else None
        if points is not None and not len(points):
            job.say("There are no points, so there is no density to draw over.")
            write_geodesics(job, starts, ends, None, job.progress(0.5, 1))
            return
        density, frame = (
            (points.coordinates, points.frame) if points else read_surface(job, "DENSITY")
        )
        context = job.context.transformContext()
        first, last = (
            frame.adopt(own.coordinates[:, :2], own.frame, context) for own in (starts, ends)
        )
        found = find_geodesics(
            density,
            first if points else frame.project(first),
            last if points else frame.project(last),
            beta=job.number("BETA") or 0,
            pairs=pairs,
            weights=points.weights if points else None,
            bandwidth=job.number("BANDWIDTH"),
            geographic=frame.geographic,
            progress=job.progress(0.5, 0.97),
        )
        reason = "a start or end has no location, is off the raster, or is cut off by NoData"
        job.say(describe_pairs(found.length, reason))
        lines = [starts.frame.adopt(line, frame, context) for line in found.lines]
        write_geodesics(job, starts, ends, replace(found, lines=lines), job.progress(0.97, 1))
        if job.wants("SURFACE"):
            write_surface(job, "SURFACE", found.surface, frame)
