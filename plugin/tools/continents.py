"""Islands and continents."""

from __future__ import annotations

from collections.abc import Iterator
from math import isfinite
from typing import ClassVar

from ..job import Job
from . import parameters as ask
from .parameters import LayerKind, Parameter
from .tool import Tool


class ContinentsTool(Tool):
    NAME = "continents"
    TITLE = "Islands and continents"
    GROUP = "Clusters"
    TAGS = "cluster, clustering, density, hotspot, dbscan, hdbscan, spectral, outline, noise"
    SUMMARY = "Finds clusters of any shape, and groups of clusters, with no distance to guess."
    HELP = (
        "Pick a layer and press Run. The density of the points is treated as terrain: dense "
        "places are <b>islands</b>, thin ones are <b>sea</b>, and islands joined by high ground "
        "form <b>continents</b>.\n"
        "Each feature gets ISLAND, CONTINENT and DENSITY. Numbers start at 1 with the largest, and "
        "sea is NULL. Densities are per km² on the ground, whatever the CRS.\n"
        "To keep only places above some density, set a <b>sea level</b>. The log tells the range "
        "of densities in the layer, and <i>Find stable sea levels</i> suggests good ones."
    )
    NUMBERS: ClassVar = {
        "NUM_ISLANDS": "Number of islands",
        "NUM_CONTINENTS": "Number of continents",
        "NUM_SEA": "Number of sea points",
        "EIGENGAP": "Eigengap, from 0 to 1",
        "STABLE_MIN": "Sea level over which these islands stand",
        "STABLE_MAX": "Sea level up to which these islands stand",
    }

    def parameters(self) -> Iterator[Parameter]:
        yield ask.points()
        yield ask.number(
            "SEA_LEVEL",
            "Sea level (per km²)",
            "The density under which a point is sea. Empty: each landmass gets a shore of its own.",
            least=0,
        )
        yield ask.land_share(
            "Another way to set the sea level: the share of the points, or weight, that stays dry."
        )
        yield ask.whole_number("COUNT", "Number of continents", "Empty: the data decides.")
        yield ask.min_size()
        yield ask.flag(
            "ASSIGN_SEA",
            "Give sea points to the island that they drain to",
            "Every feature with a location then has an island. Coasts stay as they are.",
        )
        yield ask.weight()
        yield ask.field(
            "GROUP", "Group field", "Cluster each value's points apart. NULL is a group too."
        )
        yield from map(ask.advanced, ask.cost_parameters(default=0, exponent=4))
        yield ask.advanced(
            ask.choice(
                "LAPLACIAN",
                "Laplacian",
                "The matrix whose eigenvectors join islands. All take their count from the first.",
                ["Symmetric", "Random walk", "Unnormalised"],
            )
        )
        yield from ask.terrain_parameters()
        yield ask.sink(
            "OUTPUT",
            "Islands and continents",
            "The input features with ISLAND, CONTINENT and DENSITY.",
            LayerKind.TypeVectorAnyGeometry,
            optional=False,
        )
        polygons = LayerKind.TypeVectorPolygon
        yield ask.sink(
            "COASTS", "Coasts", "A polygon for each island, with its measures.", polygons
        )
        yield ask.sink(
            "OUTLINES", "Outlines", "A polygon for each continent, with its measures.", polygons
        )
        yield ask.sink("PEAKS", "Peaks", "Each island's densest point.", LayerKind.TypeVectorPoint)
        yield ask.sink(
            "PASSES", "Passes", "The highest ways between islands.", LayerKind.TypeVectorLine
        )
        yield ask.report()

    def work(self, job: Job) -> None:
        from ...algorithms import find_continents
        from ...algorithms.clusters.spectrum import LAPLACIANS
        from ..layers.island_layers import write_island_layers
        from ..layers.reader import read_points
        from ..presentation.summary import describe_continents

        points = read_points(job, job.progress(0, 0.2))
        count = job.whole_number("COUNT")
        result = find_continents(
            points.coordinates,
            geographic=points.frame.geographic,
            sea_level=job.number("SEA_LEVEL"),
            land_share=job.number("LAND_SHARE"),
            count=count,
            assign_sea=job.flag("ASSIGN_SEA"),
            weights=points.weights,
            groups=points.groups,
            cost=ask.chosen_cost(job),
            laplacian=job.choice("LAPLACIAN", LAPLACIANS),
            progress=job.progress(0.2, 0.55),
            **ask.terrain_settings(job),
        )
        findings = describe_continents(result, points, count)
        job.say(*findings)
        write_island_layers(job, points, result, job.progress(0.55, 0.97))
        if job.wants("REPORT"):
            from ..presentation.report import write_report

            write_report(job, points, result, findings)

        low, high = result.stable_range or (None, None)
        job.results.update(
            NUM_ISLANDS=result.island_count,
            NUM_CONTINENTS=result.continent_count,
            NUM_SEA=int(result.is_sea.sum()),
            EIGENGAP=(result.eigengap or 0.0) if points.groups is None else None,
            STABLE_MIN=low,
            STABLE_MAX=high if high and isfinite(high) else None,
        )
