"""Lines and sheets in noise."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar

from ..job import Job
from . import parameters as ask
from .parameters import LayerKind, Parameter
from .tool import Tool


class StructuresTool(Tool):
    NAME = "structures"
    TITLE = "Lines and sheets in noise"
    GROUP = "Clusters"
    TAGS = "line, ridge, fault, road, track, plane, roof, centre line, manifold, crossing, noise"
    SUMMARY = (
        "Finds the lines, and in 3-D the sheets, that points scatter about, even if they cross."
    )
    HELP = (
        "Lifts roads out of GPS fixes, faults out of earthquakes, and roofs and wires out of a "
        "scan. Each <b>structure</b> may bend, cross others, and have a width of its own.\n"
        "Each feature gets STRUCTURE, DIMENSION (1 for a line, 2 for a sheet) and CONTINENT, a "
        "dense stretch of its structure. Numbers start at 1 with the largest, and noise is NULL. "
        "Sheets are found only in 3-D."
    )
    NUMBERS: ClassVar = {"NUM_STRUCTURES": "Number of structures"}

    def parameters(self) -> Iterator[Parameter]:
        yield ask.points()
        yield ask.metres(
            "WIDTH",
            "Width (scatter about a structure)",
            "The standard deviation of the points about a line or sheet, on the ground. "
            "Empty: each structure's own is measured.",
        )
        yield ask.whole_number(
            "MIN_SIZE", "Fewest features in a structure", "Empty: any that is beyond chance."
        )
        yield from ask.height_parameters()
        share = (
            "The share of each structure's points that is in its continents. Empty: from the data."
        )
        yield ask.advanced(ask.land_share(share))
        yield from map(ask.advanced, ask.cost_parameters(default=0, exponent=4))
        yield ask.sink(
            "OUTPUT",
            "Structures",
            "The input features with STRUCTURE, DIMENSION and CONTINENT.",
            LayerKind.TypeVectorAnyGeometry,
            optional=False,
        )
        yield ask.sink(
            "LINES",
            "Centre lines",
            "One for each line, with STRUCTURE, POINTS, LENGTH and WIDTH, the scatter about it.",
            LayerKind.TypeVectorLine,
        )

    def work(self, job: Job) -> None:
        from ...algorithms import find_structures
        from ..layers.reader import read_points
        from ..layers.structure_layers import write_structure_layers
        from ..presentation.summary import describe_structures

        points = read_points(job, job.progress(0, 0.1))
        found = find_structures(
            points.coordinates,
            geographic=points.frame.geographic,
            width=job.number("WIDTH"),
            min_size=job.whole_number("MIN_SIZE"),
            land_share=job.number("LAND_SHARE"),
            cost=ask.chosen_cost(job),
            progress=job.progress(0.1, 0.8),
        )
        job.say(*describe_structures(found, points))
        write_structure_layers(job, points, found, job.progress(0.8, 1))
        job.results["NUM_STRUCTURES"] = len(found.dimensions)
