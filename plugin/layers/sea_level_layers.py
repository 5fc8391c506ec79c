"""The table of sea levels and the cluster tree."""

from __future__ import annotations

import numpy as np

from ...algorithms import Progress, SeaLevels, trace_cluster_tree
from ..job import Job
from ..presentation import styles
from .columns import labels, numbers, whole_numbers
from .reader import Points
from .writer import Shape, drawn, write_new


def write_sea_level_layers(job: Job, points: Points, levels: SeaLevels, progress: Progress) -> None:
    columns = [
        numbers("SEA_LEVEL", levels.sea_level),
        numbers("STABLE_MIN", levels.stable_min),
        numbers("STABLE_MAX", levels.stable_max),
        whole_numbers("ISLANDS", levels.islands),
        numbers("LAND_SHARE", levels.land_share),
    ]
    write_new(job, "OUTPUT", columns, progress.part(0, 0.1))
    if not job.wants("TREE"):
        return
    frame = points.frame
    tree = trace_cluster_tree(levels, west=frame.west, progress=progress.part(0.1, 0.8))
    columns = [
        labels("NODE", np.arange(len(tree.parent))),
        labels("PARENT", tree.parent),
        numbers("LEVEL_MIN", tree.level_min),
        numbers("LEVEL_MAX", tree.level_max),
        whole_numbers("POINTS", tree.points),
    ]
    shapes = drawn(Shape.MultiPolygon, tree.shapes, frame)
    write_new(job, "TREE", columns, progress.part(0.8, 1), shapes, styles.cluster_tree)
