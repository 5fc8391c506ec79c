"""Nearest hub through points."""

from __future__ import annotations

from collections.abc import Iterator

from ..job import Job
from . import parameters as ask
from .parameters import LayerKind, Parameter
from .tool import Tool


class CatchmentsTool(Tool):
    NAME = "catchments"
    TITLE = "Nearest hub through points"
    GROUP = "Paths"
    TAGS = "catchment, allocation, service area, voronoi, nearest, hub"
    SUMMARY = "Gives each point the hub that is cheapest to reach by way of the other points."
    HELP = (
        "A point goes to the hub that it can reach in short steps, which may not be the nearest "
        "in a straight line: catchments stop at bays, ranges and other gaps in the points.\n"
        "Each feature gets HUB_ID and DISTANCE, in metres on the ground."
    )

    def parameters(self) -> Iterator[Parameter]:
        yield ask.points()
        yield ask.source("HUBS", "Hubs", "In any CRS. A hub is never a stepping stone.")
        help_text = "Names each hub in the result. Empty: the feature id."
        yield ask.field("HUB_ID", "Hub id field", help_text, parent="HUBS")
        yield from ask.path_settings()
        yield ask.sink(
            "OUTPUT",
            "Catchments",
            "The input features with HUB_ID and DISTANCE.",
            LayerKind.TypeVectorAnyGeometry,
            optional=False,
        )

    def work(self, job: Job) -> None:
        from ...algorithms import find_catchments
        from ..layers.columns import numbers
        from ..layers.ends import read_ends
        from ..layers.reader import read_points
        from ..layers.writer import write_input_with
        from ..presentation import styles
        from ..presentation.summary import describe_catchments

        cost, hubs = ask.chosen_cost(job), read_ends(job, "HUBS", "HUB_ID", job.progress(0, 0.02))
        points = read_points(job, job.progress(0.02, 0.2))
        found = find_catchments(
            points.coordinates,
            hubs.among(job, points),
            cost=cost,
            geographic=points.frame.geographic,
            progress=job.progress(0.2, 0.7),
        )
        job.say(describe_catchments(found, len(hubs.coordinates)))
        columns = [hubs.ids.at(found.hub), numbers("DISTANCE", found.distance)]
        write_input_with(job, points, columns, styles.catchments, job.progress(0.7, 1))
