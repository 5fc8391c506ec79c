"""How closely two rows agree on one thing, in levels from 0 up. -1 is a missing value.

Rows are numbered through both tables, the first table's first.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Union

import numpy as np

from ..arrays import Floats, Integers, norms
from ..progress import Progress
from .fields import FieldPair
from .grams import by_rarity, cosines, gram_matrix

TEXT_STEPS = 10
MOST_HALVINGS = 26


class TextComparison:
    """Tenths of the cosine between two texts' grams; the top level is for equal texts."""

    levels = TEXT_STEPS + 1

    def __init__(self, name: str, texts: list[str], code: Integers, split: int) -> None:
        self.name, self.code = name, code
        uses = np.array([np.bincount(own, minlength=len(texts)) for own in np.split(code, [split])])
        self.grams = by_rarity(gram_matrix(texts, (2, 3)), uses.sum(axis=0))
        uses[:, 0] = 0
        # Equal pairs to expect between unrelated tables, going by those within each.
        self.coincidences: float | None = float(np.sqrt((uses * (uses - 1.0)).sum(axis=1).prod()))
        # Agreeing on a rare value says more than agreeing on a typical one.
        typical = max(1, uses[0] @ uses[1]) / max(1, uses.min(axis=0).sum())
        self.rarity = np.log(typical / np.maximum(uses.max(axis=0), 1))

    def level(self, one: Integers, other: Integers, progress: Progress) -> Integers:
        one, other = self.code[one], self.code[other]
        level = np.where((one == 0) | (other == 0), -1, TEXT_STEPS).astype(np.int8)
        differ = np.flatnonzero((one != other) & (level >= 0))
        cosine = cosines(self.grams, one[differ], other[differ], progress)
        level[differ] = np.minimum(cosine * TEXT_STEPS, TEXT_STEPS - 1)
        return level

    def bonus(self, one: Integers, level: Integers) -> Floats:
        return np.where(level == TEXT_STEPS, self.rarity[self.code[one]], 0)


class NearComparison:
    """Each level is half the distance of the last."""

    coincidences = None

    def __init__(self, name: str, places: Floats, halvings: int) -> None:
        self.name, self.places, self.levels = name, places, halvings + 1
        known = places[~np.isnan(places).any(axis=1)]
        self.span = (float(norms(np.ptp(known, axis=0))) if len(known) else 0) or 1.0

    def level(self, one: Integers, other: Integers, progress: Progress) -> Integers:
        progress.check()
        share = norms(self.places[one] - self.places[other]) / self.span
        level = -np.log2(share.clip(2.0 ** (1 - self.levels), 1))
        return np.nan_to_num(level, nan=-1).astype(np.int8)

    def bonus(self, one: Integers, level: Integers) -> Floats:
        return np.zeros(len(one))


Comparison = Union[TextComparison, NearComparison]


def compare_field(pair: FieldPair, order: Integers, split: int) -> Iterator[Comparison]:
    """Numbers and dates are compared by rank. Whole ones can be mistyped, so by spelling too."""
    texts, code = pair.spelling
    numbers = pair.numbers
    if numbers is None or not np.nansum(numbers % 1):
        yield TextComparison(pair.one.name, texts, code[order], split)
    if numbers is not None:
        known = np.sort(numbers[~np.isnan(numbers)])
        rank = (np.searchsorted(known, numbers) + np.searchsorted(known, numbers, "right")) / 2
        places = np.where(np.isnan(numbers), np.nan, rank)[order, None]
        yield NearComparison(pair.one.name, places, int(np.log2(len(texts))) + 2)
