"""A field's values, to and from arrays."""

from __future__ import annotations

from dataclasses import dataclass
from math import isfinite, nan
from typing import Any

import numpy as np
from qgis.core import NULL, Qgis, QgsField, QgsProcessingException
from qgis.PyQt.QtCore import QMetaType, QVariant

from ...algorithms.arrays import Floats, Integers

# QgsField takes QMetaType from QGIS 3.38, and deprecates QVariant there.
FieldType = QMetaType.Type if Qgis.QGIS_VERSION_INT >= 33800 else QVariant


@dataclass(frozen=True)
class Column:
    """A field and a value for each row."""

    field: QgsField
    values: list[Any]

    def named(self, name: str) -> Column:
        """In a field of its own, since the original's constraints, such as being unique, fail."""
        old = self.field
        field = QgsField(
            name, old.type(), old.typeName(), old.length(), old.precision(), "", old.subType()
        )
        return Column(field, self.values)

    def at(self, rows: Integers) -> Column:
        """Row -1 is NULL."""
        return Column(self.field, [self.values[row] if row >= 0 else None for row in rows.tolist()])


def whole_numbers(name: str, values: Integers) -> Column:
    return Column(QgsField(name, FieldType.Int), values.tolist())


def feature_ids(name: str, ids: Integers) -> Column:
    return Column(QgsField(name, FieldType.LongLong), ids.tolist())


def labels(name: str, values: Integers) -> Column:
    """The engine's labels as users see them: from 1, and NULL for none."""
    numbers = [label + 1 if label >= 0 else None for label in values.tolist()]
    return Column(QgsField(name, FieldType.Int), numbers)


def numbers(name: str, values: Floats) -> Column:
    finite = [value if isfinite(value) else None for value in values.astype(float).tolist()]
    return Column(QgsField(name, FieldType.Double), finite)


def as_numbers(column: Column) -> Floats:
    if not column.field.isNumeric():
        raise QgsProcessingException(
            f"The field '{column.field.name()}' does not hold numbers. Convert it first, for "
            "example with 'Refactor fields'."
        )
    return np.array([nan if is_null(value) else value for value in column.values], float)


def as_weights(column: Column, ids: Integers) -> Floats:
    weights = as_numbers(column)
    for row in np.flatnonzero((weights < 0) | np.isinf(weights))[:1]:
        raise QgsProcessingException(
            f"A weight can't be negative or infinite, but the field '{column.field.name()}' is "
            f"{weights[row]:g} in feature {ids[row]}."
        )
    return weights


def is_null(value: object) -> bool:
    return value is None or (isinstance(value, type(NULL)) and value == NULL)


def key_spelling(value: object) -> str:
    """One spelling for an id that is 7 in one layer and 7.0 or " 7" in another."""
    if is_null(value):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def rows_by_key(values: list[Any]) -> dict[str, list[int]]:
    """The rows that have each key, by its `key_spelling`. A missing value is no key."""
    rows: dict[str, list[int]] = {}
    for row, key in enumerate(map(key_spelling, values)):
        if key:
            rows.setdefault(key, []).append(row)
    return rows
