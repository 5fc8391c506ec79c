"""The layers that show lines and sheets."""

from __future__ import annotations

import numpy as np

from ...algorithms import Progress, Structures
from ..job import Job
from ..presentation.styles import StructurePalette
from .columns import labels, numbers, whole_numbers
from .path_layers import write_lines
from .reader import Points
from .writer import write_input_with


def write_structure_layers(job: Job, points: Points, found: Structures, progress: Progress) -> None:
    palette = StructurePalette(found.dimensions.tolist())
    columns = [
        labels("STRUCTURE", found.structure),
        labels("DIMENSION", found.dimension - 1),
        labels("CONTINENT", found.continent),
    ]
    write_input_with(job, points, columns, palette.points_in_noise, progress.part(0, 0.95))
    if job.wants("LINES"):
        rows = np.flatnonzero(found.dimensions == 1)
        columns = [
            labels("STRUCTURE", rows),
            whole_numbers("POINTS", found.points[rows]),
            numbers("LENGTH", found.length[rows]),
            numbers("WIDTH", found.width[rows]),
        ]
        lines, step = [found.lines[row] for row in rows], progress.part(0.95, 1)
        write_lines(job, columns, lines, points.frame, step, palette.centre_lines, "LINES")
