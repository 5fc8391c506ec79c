"""The outputs of a linkage."""

from __future__ import annotations

import numpy as np

from ...algorithms import Links, Progress
from ...algorithms.arrays import Floats, Integers
from ..job import Job
from ..presentation import styles
from ..presentation.summary import describe_links
from .columns import Column, feature_ids, numbers, whole_numbers
from .path_layers import write_lines
from .tables import Table, locations
from .writer import write_input_with, write_new, write_rows

# Pairs whose probability is between these are worth a person's look.
DOUBTFUL = (0.1, 0.95)


def write_link_outputs(
    job: Job, first: Table, second: Table, links: Links, progress: Progress
) -> None:
    findings = describe_links(links)
    job.say(*findings)
    linked = np.flatnonzero(links.partner >= 0)
    partners, steps = links.partner[linked], progress.shares([1, 1, 1, 1, 4])
    for name, table, used, step in (
        ("NON_MATCHING", first, linked, steps[0]),
        ("NON_MATCHING_2", second, partners, steps[1]),
    ):
        if job.wants(name):
            write_rows(job, name, table, np.setdiff1d(np.arange(len(table)), used), step)
    if job.wants("REVIEW"):
        _write_review(job, first, second, links, steps[2])
    if job.wants("LINES"):
        one, other = locations(job, first, second)
        legs = np.stack([one[linked], other[partners]], axis=1)
        lines = [leg if np.isfinite(leg).all() else leg[:0] for leg in legs]
        columns = _pair_columns(first, second, linked, partners, links.probability[linked])
        write_lines(job, columns, lines, first.frame, steps[3], name="LINES")
    if job.wants("REPORT"):
        from ..presentation.link_report import write_link_report

        subject = f"{first.source.sourceName()} and {second.source.sourceName()}"
        write_link_report(job, subject, links, findings)

    # Last, since it changes the first table's features.
    prefix = job.text("PREFIX")
    joined = [
        column.at(links.partner).named(prefix + name)
        for name, column in job.watch.each(second.columns.items())
    ]
    columns = [*joined, numbers("LINK_PROB", links.probability)]
    write_input_with(job, first, columns, styles.links, steps[4])
    job.results["NUM_LINKS"] = len(linked)


def _write_review(job: Job, first: Table, second: Table, links: Links, progress: Progress) -> None:
    is_doubtful = (links.pair_probability >= DOUBTFUL[0]) & (links.pair_probability < DOUBTFUL[1])
    row, column = links.pairs[is_doubtful].T
    columns = _pair_columns(first, second, row, column, links.pair_probability[is_doubtful])
    columns.append(whole_numbers("DECISION", row).at(np.full(len(row), -1)))
    # The fields that were compared stand side by side, and the rest follow.
    tables = {"A": (first, row), "B": (second, column)}
    compared = [own for one, other, _ in links.fields for own in (("A", one), ("B", other))]
    others = [(side, name) for side, (table, _) in tables.items() for name in table.columns]
    for side, name in dict.fromkeys(compared + others):
        table, rows = tables[side]
        columns.append(table.columns[name].at(rows).named(f"{side}_{name}"))
    write_new(job, "REVIEW", columns, progress)


def _pair_columns(
    first: Table, second: Table, row: Integers, column: Integers, probability: Floats
) -> list[Column]:
    return [
        feature_ids("FID_1", first.ids).at(row),
        feature_ids("FID_2", second.ids).at(column),
        numbers("LINK_PROB", probability),
    ]
