"""Layers of lines."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...algorithms import Progress
from ...algorithms.arrays import Floats
from ...algorithms.paths.geodesics import Geodesics
from ...algorithms.paths.paths import Paths
from ..job import Job
from ..presentation import styles
from .columns import Column, numbers, whole_numbers
from .ends import Ends
from .frame import Frame
from .writer import Shapes, line_shape, write_new


def path_measures(paths: Paths) -> list[Column]:
    legs = whole_numbers("LEGS", paths.legs)
    return [
        numbers("DISTANCE", paths.distance),
        numbers("LENGTH", paths.length),
        numbers("LONGEST", paths.longest),
        Column(legs.field, [n if len(line) else None for n, line in zip(legs.values, paths.lines)]),
    ]


def write_geodesics(
    job: Job, starts: Ends, ends: Ends, found: Geodesics | None, progress: Progress
) -> None:
    """The lines must be in the frame of the starts. With none found, the layer is empty."""
    start, end = (found.start, found.end) if found else np.empty((2, 0), int)
    measures = (found.length, found.log_cost, found.bottleneck) if found else np.empty((3, 0))
    columns = [starts.ids.at(start), ends.ids.at(end)]
    columns += map(numbers, ("LENGTH", "LOG_COST", "BOTTLENECK"), measures)
    write_lines(job, columns, found.lines if found else [], starts.frame, progress)


def write_lines(
    job: Job,
    columns: Sequence[Column],
    lines: Sequence[Floats] | Floats,
    frame: Frame,
    progress: Progress,
    style: styles.Style = styles.paths,
    name: str = "OUTPUT",
) -> None:
    """An output of lines in the engine's coordinates. They have Z if the tool works in 3-D."""
    shape = line_shape(3 if job.flag("USE_Z") or job.text("Z_FIELD") else 2)
    shapes = Shapes(shape, frame.crs, lambda rows: frame.lines_to_layer(lines[rows]))
    write_new(job, name, columns, progress, shapes, style)
