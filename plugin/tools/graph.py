"""Neighbourhood graph."""

from __future__ import annotations

from collections.abc import Iterator

from ..job import Job
from . import parameters as ask
from .parameters import LayerKind, Parameter
from .tool import Tool


class GraphTool(Tool):
    NAME = "graph"
    TITLE = "Neighbourhood graph"
    GROUP = "Paths"
    TAGS = "network, gabriel, relative neighbourhood, minimum spanning tree, mst, proximity"
    SUMMARY = "Draws the legs between points that no third point shortens."
    HELP = (
        "Every path through the points runs along these legs. With the default cost they form the "
        "<b>Gabriel graph</b>, and with the longest leg the <b>relative neighbourhood graph</b>.\n"
        "Each line carries FROM_FID, TO_FID and LENGTH, in metres on the ground."
    )

    def parameters(self) -> Iterator[Parameter]:
        yield ask.points()
        help_text = "The shortest set of legs that joins all the points, whatever the cost."
        yield ask.flag("TREE_ONLY", "Only the spanning tree", help_text)
        yield from ask.path_settings()
        yield ask.sink(
            "OUTPUT", "Graph", "A line for each leg.", LayerKind.TypeVectorLine, optional=False
        )

    def work(self, job: Job) -> None:
        import numpy as np

        from ...algorithms import find_graph
        from ..layers.columns import feature_ids, numbers
        from ..layers.path_layers import write_lines
        from ..layers.reader import read_points
        from ..presentation import styles
        from ..presentation.summary import counted

        cost, points = ask.chosen_cost(job), read_points(job, job.progress(0, 0.1))
        graph = find_graph(
            points.coordinates,
            cost=cost,
            tree_only=job.flag("TREE_ONLY"),
            geographic=points.frame.geographic,
            progress=job.progress(0.1, 0.4),
        )
        job.say(f"Found {counted(len(graph.length), 'leg')}.")
        columns = [
            feature_ids("FROM_FID", points.ids[graph.start]),
            feature_ids("TO_FID", points.ids[graph.end]),
            numbers("LENGTH", graph.length),
        ]
        legs = points.coordinates[np.column_stack([graph.start, graph.end])]
        write_lines(job, columns, legs, points.frame, job.progress(0.4, 1), styles.graph)
