"""Evidence of links from shared fields and from location."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..arrays import Floats, Integers, Mask
from ..progress import Progress
from ..space.ground import Ground
from ..space.sites import has_location
from .candidates import LARGE_TABLE, contenders, near_pairs, record_grams, similar_pairs
from .comparisons import MOST_HALVINGS, NearComparison, compare_field
from .fields import FieldPair
from .grams import cosines
from .learning import learn
from .matcher import Candidates, Rules, Verdict
from .words import sharing_two_words

# A row with a link this likely is spoken for.
SURE = 0.9


class Shared:
    """Two tables as one, the first's rows first, and each in its own `order`."""

    def __init__(
        self,
        rules: Rules,
        order: Integers,
        fields: list[FieldPair],
        positions: Floats | None,
        ground: Ground,
        max_distance: float | None,
        progress: Progress,
    ) -> None:
        self.rules, self.order, self.fields, self.positions = rules, order, fields, positions
        self.ground, self.max_distance = ground, max_distance
        self._is_large = max(rules.rows, rules.columns) > LARGE_TABLE
        self._spellings = [(pair.spelling[0], pair.spelling[1][order]) for pair in fields]
        self._records = record_grams(self._spellings, len(order), progress.part(0, 0.7))
        pairs = progress.part(0.7, 1).each(fields)
        self._comparisons = [
            own for pair in pairs for own in compare_field(pair, order, rules.rows)
        ]
        if positions is not None:
            self._comparisons.append(NearComparison("location", positions, MOST_HALVINGS))

    def match(self, progress: Progress) -> Verdict:
        everything = np.ones(len(self.order), bool)
        first, second = progress.shares([1, 0 if self._is_large else 1])
        found = list(self._found(everything, first.part(0, 0.4)))
        if self._is_large and self.fields:
            found += sharing_two_words(self._spellings, self.rules.rows, first.part(0.4, 0.45))
        verdict = self._judge(found, first.part(0.45, 1))
        if self._is_large or not self.rules.one_to_one:
            return verdict
        # A row's true partner may have been crowded out by rows that are now spoken for.
        row, column = verdict.likely(SURE)
        is_free = ~np.isin(np.arange(len(self.order)), np.append(row, self.rules.rows + column))
        found += self._found(is_free, second.part(0, 0.3))
        if len(self._allowed(self.rules.candidates(found))) == len(verdict.pairs):
            return verdict
        return self._judge(found, second.part(0.3, 1))

    @cached_property
    def _spaces(self) -> list[Floats]:
        """Arrays in which near rows are candidates: places, and numbers if most fields are."""
        near = [own.places for own in self._comparisons if isinstance(own, NearComparison)]
        spaces = [places for places in near if places.shape[1] > 1]
        ranks = [places for places in near if places.shape[1] == 1]
        if ranks and 2 * len(near) >= len(self._comparisons):
            spaces.append(np.nan_to_num(np.hstack(ranks), nan=len(self.order) / 2))
        return spaces

    def _found(self, is_free: Mask, progress: Progress) -> Iterator[Integers]:
        """Among some rows, pairs with like texts, near places or near numbers, found both ways."""
        first, second = (np.flatnonzero(side) for side in np.split(is_free, [self.rules.rows]))
        sides = [first, self.rules.rows + second]
        for way, step in zip(
            (1, -1), progress.shares([1, 1]) if len(first) and len(second) else ()
        ):
            one, other = sides[::way]
            by_text = similar_pairs(self._records[one], self._records[other], step)
            by_place = (
                near_pairs(places[one], places[other], step.part(1, 1)) for places in self._spaces
            )
            for found in (by_text, *by_place):
                yield np.array([first[found[::way][0]], second[found[::way][1]]])

    def _judge(self, found: list[Integers], progress: Progress) -> Verdict:
        pairs = self._allowed(self.rules.candidates(found))
        if not len(pairs):
            return Verdict(pairs, np.empty(0), np.empty(0), [])
        ends, step = (pairs.row, self.rules.rows + pairs.column), progress.part(0, 0.15)
        likeness = cosines(self._records, *ends, step) if self.fields else None
        if likeness is not None and self._is_large and not self._spaces:
            is_kept = contenders(pairs.row, pairs.column, likeness)
            is_kept[: pairs.known] = True
            pairs, likeness = pairs.only(is_kept), likeness[is_kept]
        return learn(pairs, self._comparisons, likeness, progress.part(0.15, 1))

    def _allowed(self, pairs: Candidates) -> Candidates:
        """Neither an empty row, nor rows that are too far apart."""
        one, other = pairs.row, self.rules.rows + pairs.column
        is_filled, is_far = np.zeros(len(self.order), bool), np.zeros(len(pairs), bool)
        for _, code in self._spellings:
            is_filled |= code > 0
        if self.positions is not None:
            is_filled |= has_location(self.positions)
            if self.max_distance is not None:
                is_far = (
                    self.ground.lengths(self.positions[one], self.positions[other])
                    > self.max_distance
                )
        return pairs.only(is_filled[one] & is_filled[other] & ~is_far)
