"""Find stable sea levels."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar

from ..job import Job
from . import parameters as ask
from .parameters import LayerKind, Parameter
from .tool import Tool


class SeaLevelsTool(Tool):
    NAME = "sealevels"
    TITLE = "Find stable sea levels"
    GROUP = "Clusters"
    TAGS = "cluster, density, threshold, level set, hierarchy, tree, stability"
    SUMMARY = "Lists the densities at which the same islands stand over the widest range."
    HELP = (
        "Raises the sea through every density in the layer, and lists the levels at which the "
        "islands change least, best first. Densities are per km² on the ground.\n"
        "Give a row's SEA_LEVEL to <i>Islands and continents</i>, with the same other settings, to "
        "get exactly that row's islands. In a model, the output SEA_LEVEL is the first row's.\n"
        "The <b>cluster tree</b> shows the islands of all sea levels at once, as nested polygons."
    )
    NUMBERS: ClassVar = {"SEA_LEVEL": "Most stable sea level"}

    def parameters(self) -> Iterator[Parameter]:
        yield ask.points()
        yield ask.weight()
        yield ask.min_size()
        yield from ask.terrain_parameters()
        yield ask.sink(
            "OUTPUT",
            "Sea levels",
            "A table, most stable first. The same islands stand from STABLE_MIN to STABLE_MAX.",
            LayerKind.TypeVector,
            optional=False,
        )
        yield ask.sink(
            "TREE",
            "Cluster tree",
            "A polygon for each island of any sea level, inside its PARENT's.",
            LayerKind.TypeVectorPolygon,
        )
        yield ask.report()

    def work(self, job: Job) -> None:
        from ...algorithms import build_terrain, find_continents, find_sea_levels
        from ..layers.reader import read_points
        from ..layers.sea_level_layers import write_sea_level_layers
        from ..presentation.summary import describe_continents, describe_sea_levels

        points = read_points(job, job.progress(0, 0.4))
        built = 0.65 if job.wants("TREE") else 0.95
        settings = ask.terrain_settings(job)
        min_size = settings.pop("min_size")
        terrain = build_terrain(
            points.coordinates,
            geographic=points.frame.geographic,
            weights=points.weights,
            progress=job.progress(0.4, built),
            **settings,
        )
        levels = find_sea_levels(terrain, min_size=min_size, progress=job.progress(built, built))
        best = float(levels.sea_level[0]) if len(levels.sea_level) else None
        finding = describe_sea_levels(levels, points)
        job.say(finding)
        write_sea_level_layers(job, points, levels, job.progress(built, 0.97))
        if job.wants("REPORT"):
            from ..presentation.report import write_report

            step = job.progress(0.97, 1)
            result = find_continents(terrain, sea_level=best, min_size=min_size, progress=step)
            write_report(
                job, points, result, [finding, *describe_continents(result, points)], levels
            )
        job.results["SEA_LEVEL"] = best
