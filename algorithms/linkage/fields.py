"""Which field of one table goes with which of the other, and how the two are read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from difflib import SequenceMatcher
from functools import cached_property

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_matrix

from ..arrays import Floats, Integers, evenly_chosen
from ..progress import Progress
from .grams import gram_matrix
from .values import Field, Reading, fold

PROFILED_VALUES = 3000
# Two fields go together if the likeness of their content, 0 to 1, and this share of that of
# their names reach the least likeness.
NAME_SHARE = 0.6
LEAST_LIKENESS = 0.62
# Many unrelated fields of numbers are spread alike, so that counts for less than shared values.
SPREAD_SHARE = 0.45


@dataclass(frozen=True)
class FieldPair:
    """Arrays have the rows of the first table, then those of the second."""

    one: Field
    other: Field

    @cached_property
    def readings(self) -> tuple[Reading, Reading] | None:
        """Of the ways to read both as numbers or both as dates, the one that agrees most."""
        ways = [(a, b) for a in self.one.readings for b in self.other.readings if a.kind == b.kind]
        return max(ways, key=lambda way: _shared(way[0].numbers, way[1].numbers), default=None)

    @property
    def kind(self) -> str:
        return self.readings[0].kind if self.readings else "text"

    @cached_property
    def numbers(self) -> Floats | None:
        if not self.readings:
            return None
        one, other = self.readings
        return np.append(one.numbers[self.one.code], other.numbers[self.other.code])

    @cached_property
    def spelling(self) -> tuple[list[str], Integers]:
        """The distinct texts in order, the first being "", and which each row has."""
        texts = self.one.texts + self.other.texts
        if self.readings:
            numbers = np.append(self.readings[0].numbers, self.readings[1].numbers).tolist()
            texts = [text if n != n else self._spell(n) for text, n in zip(texts, numbers)]
        distinct = sorted({"", *texts})
        rank = dict(zip(distinct, range(len(distinct))))
        code = np.array([rank[text] for text in texts], int)
        return distinct, code[np.append(self.one.code, self.other.code + len(self.one.distinct))]

    def _spell(self, number: float) -> str:
        if self.kind == "date":
            return date.fromordinal(int(number)).isoformat().replace("-", "")
        return f"{number:.15g}"


def pair_fields(
    first: Sequence[Field], second: Sequence[Field], progress: Progress
) -> list[FieldPair]:
    """By name and content. Row numbers, and fields that tell no rows apart, are left out."""
    first, second = (
        [f for f in progress.part(0, 0).each(table) if any(f.texts) and not f.is_serial]
        for table in (first, second)
    )
    profiles = {field: _profile(field) for field in (*first, *second)}
    likeness = np.zeros((len(first), len(second)))
    for row, column in np.ndindex(likeness.shape):
        progress.check()
        one, other = first[row], second[column]
        if (
            len(set(one.texts)) == len(set(other.texts)) == 1
            and len(one.code) + len(other.code) > 2
        ):
            continue
        if readings := FieldPair(one, other).readings:
            numbers = readings[0].numbers, readings[1].numbers
            shared = _shared(*numbers)
            is_varied = min(map(len, numbers)) > 20 and not one.is_named_as_key
            content = max(SPREAD_SHARE * _overlap(*numbers), is_varied * shared * 0.7)
            if one.is_named_as_key or other.is_named_as_key:
                content = shared if shared > 0.05 else -1
        else:
            content = profiles[one].multiply(profiles[other]).sum()
        likeness[row, column] = content + NAME_SHARE * _name_likeness(one.name, other.name)
    likeness[likeness < LEAST_LIKENESS] = 0
    chosen = zip(*linear_sum_assignment(likeness**2, maximize=True))
    return [
        FieldPair(first[row], second[column]) for row, column in chosen if likeness[row, column]
    ]


def _name_likeness(one: str, other: str) -> float:
    one, other = fold(one).replace(" ", ""), fold(other).replace(" ", "")
    is_part = min(len(one), len(other)) > 2 and (one in other or other in one)
    ratio = max(SequenceMatcher(None, one, other).ratio(), 0.8 * is_part)
    return ratio if ratio >= 0.6 else 0


def _profile(field: Field) -> csr_matrix:
    """How often each run of three letters comes up in a field, as a row of unit length."""
    texts = sorted(set(field.texts))
    grams = gram_matrix([texts[at] for at in evenly_chosen(len(texts), PROFILED_VALUES)], (3,))
    gram, count = np.unique(grams.indices, return_counts=True)
    return csr_matrix(
        (np.sqrt(count / max(1, grams.nnz)), gram, [0, len(gram)]), (1, grams.shape[1])
    )


def _shared(one: Floats, other: Floats) -> float:
    """The share of the shorter list's values that the other has too."""
    return len(np.intersect1d(one, other)) / max(1, min(len(one), len(other)))


def _overlap(one: Floats, other: Floats) -> float:
    """One less the greatest difference between two cumulative distributions."""
    one, other = (np.sort(values[~np.isnan(values)]) for values in (one, other))
    both = np.append(one, other)
    shares = [np.searchsorted(values, both, "right") / len(values) for values in (one, other)]
    return 1 - float(np.abs(shares[0] - shares[1]).max())
