"""Tables to be linked, and what the user has settled about their rows."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from qgis.core import QgsFeature, QgsProcessingException
from qgis.PyQt.QtCore import QDate, QDateTime, QTime

from ...algorithms import Progress
from ...algorithms.arrays import Floats
from ...algorithms.linkage.values import Field, as_measures
from ..job import Job
from .columns import Column, is_null, key_spelling, rows_by_key
from .frame import Frame
from .reader import Rows, field_index, frame_of, open_source, read_features

Pair = tuple[int, int]


@dataclass(frozen=True)
class Table(Rows):
    """Its features are all held."""

    columns: dict[str, Column]

    @cached_property
    def frame(self) -> Frame:
        return frame_of(self)

    @property
    def is_located(self) -> bool:
        return bool(np.isfinite(self.places).any())

    def names(self, job: Job, parameter: str) -> list[str]:
        """The fields that a parameter names, as the layer spells them."""
        names = job.texts(parameter)
        return [self.source.fields()[field_index(self.source, parameter, n)].name() for n in names]

    def values(self, name: str) -> list[Any]:
        """In plain Python."""
        return [v if type(v) in (str, int, float) else _plain(v) for v in self.columns[name].values]

    def measures(self, job: Job, parameter: str, key: str, progress: Progress) -> Floats:
        """The fields that a parameter names, or else all that hold numbers and are no key."""
        chosen, keys = self.names(job, parameter), self.names(job, key)
        fields = (Field(name, self.values(name)) for name in progress.each(chosen or self.columns))
        wanted = (f for f in fields if chosen or (f.name not in keys and f.is_measure))
        return as_measures(wanted, len(self))


def read_table(job: Job, name: str, progress: Progress) -> Table:
    rows = read_features(open_source(job, name), progress.part(0, 0.6))
    columns = {field.name(): Column(field, []) for field in rows.source.fields()}
    for batch in rows.batches(progress.part(0.6, 1)):
        for column, values in zip(columns.values(), zip(*map(QgsFeature.attributes, batch))):
            column.values.extend(values)
    return Table(rows.source, rows.ids, rows.places[:, :2], None, rows.held, columns)


def locations(job: Job, first: Table, second: Table) -> tuple[Floats, Floats]:
    """The engine's coordinates of both tables, in the first's frame."""
    own, other = first.frame.to_engine(first.places), second.frame.to_engine(second.places)
    return own, first.frame.adopt(other, second.frame, job.context.transformContext())


def settled_pairs(
    job: Job, first: Table, second: Table, one_to_one: bool
) -> tuple[list[Pair], list[Pair]]:
    """The engine's `known` and `forbidden`. A decision overrules a known pair."""
    forced, forbidden = _decisions(job, first, second)
    rows, columns = {row for row, _ in forced}, {column for _, column in forced if one_to_one}
    known = set(_known(job, first, second)) - forbidden
    known = forced | {
        (row, column) for row, column in known if row not in rows and column not in columns
    }
    return sorted(known), sorted(forbidden)


def _known(job: Job, first: Table, second: Table) -> list[Pair]:
    names = first.names(job, "KNOWN") + second.names(job, "KEY_2")
    if not job.wants("KNOWN"):
        return []
    if len(names) < 2:
        raise QgsProcessingException("KNOWN needs KEY_2, the field whose values it holds.")
    rows = rows_by_key(second.values(names[1]))
    wanted = [
        (row, key) for row, key in enumerate(map(key_spelling, first.values(names[0]))) if key
    ]
    for key in [key for _, key in wanted if len(rows.get(key, [])) > 1][:1]:
        raise QgsProcessingException(f"KEY_2: the field '{names[1]}' has '{key}' more than once.")
    if lost := [key for _, key in wanted if key not in rows]:
        job.feedback.pushWarning(
            f"Known partners that are not in '{names[1]}', such as '{lost[0]}': {len(lost):,}."
        )
    return [(row, rows[key][0]) for row, key in wanted if key in rows]


def _decisions(job: Job, first: Table, second: Table) -> tuple[set[Pair], set[Pair]]:
    forced: set[Pair] = set()
    forbidden: set[Pair] = set()
    if not job.wants("DECISIONS"):
        return forced, forbidden
    review = read_table(job, "DECISIONS", job.watch)
    indices = [field_index(review.source, "DECISIONS", n) for n in ("FID_1", "FID_2", "DECISION")]
    rows = [{str(fid): row for row, fid in enumerate(table.ids)} for table in (first, second)]
    verdicts = {"1": forced, "True": forced, "0": forbidden, "False": forbidden, "": set()}
    for feature in review.held:
        one, other, decision = (key_spelling(feature[at]).removesuffix(".0") for at in indices)
        if decision not in verdicts:
            raise QgsProcessingException(
                f"DECISIONS: DECISION must be 1, 0 or empty, but is '{decision}' for FID_1 {one}."
            )
        if decision and (one not in rows[0] or other not in rows[1]):
            raise QgsProcessingException(
                f"DECISIONS: the inputs have no features {one} and {other}. Use the layers that "
                "the review was made from."
            )
        if decision:
            verdicts[decision].add((rows[0][one], rows[1][other]))
    return forced, forbidden


def _plain(value: Any) -> Any:
    if is_null(value):
        return None
    if isinstance(value, QDateTime):
        value = value.date()
    if isinstance(value, QDate):
        return value.toPyDate() if value.isValid() else None
    return value.toString() if isinstance(value, QTime) else str(value)
