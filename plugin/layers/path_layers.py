"""Layers of lines."""

from __future__ import annotations

from collections.abc import Sequence

from ...algorithms import Progress
from ...algorithms.arrays import Floats
from ...algorithms.paths.paths import Paths
from ..job import Job
from ..presentation import styles
from .frame import Frame
from .reader import BATCH, Column
from .writer import line_shape, numbers, whole_numbers, write_new


def path_measures(paths: Paths) -> list[Column]:
    legs = whole_numbers("LEGS", paths.legs)
    return [
        numbers("DISTANCE", paths.distance),
        numbers("LENGTH", paths.length),
        numbers("LONGEST", paths.longest),
        Column(legs.field, [n if len(line) else None for n, line in zip(legs.values, paths.lines)]),
    ]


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
    geometries = []
    for rows in progress.part(0, 0.5).chunks(len(lines), BATCH):
        geometries += frame.lines_to_layer(lines[rows])
    shape = line_shape(3 if job.flag("USE_Z") or job.text("Z_FIELD") else 2)
    write_new(job, name, columns, progress.part(0.5, 1), shape, geometries, frame.crs, style)
