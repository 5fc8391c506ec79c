"""Evidence of links from measures that have no counterpart in the other table."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Integers
from ..errors import InputError
from ..progress import Progress
from .alignment import FEWEST_KNOWN, Scores, best_alignment, common_correlation
from .blind import MOST_COMPONENTS, MOST_PAIRS, search_alignment
from .candidates import near_pairs
from .components import Components, find_components
from .matcher import Candidates, Rules, Verdict

NEIGHBOURS, FEW_PAIRS, REFITS = 20, 1_000_000, 3
FEWEST_ROWS = 10
# More known pairs than this line up sparse components on their own.
MOST_GUIDES = 40


class NoEvidence(Exception):  # noqa: N818 (not an error)
    """The tables hold no evidence of links. The message says why."""


@dataclass(frozen=True)
class Measures:
    one: Components
    other: Components
    size: int | None  # the number of components, if the caller chose it

    def scores(self, known: Integers, progress: Progress) -> Scores:
        """Scores that are lined up by some pairs, in two rows, which may be none."""
        if min(self.one.is_usable.sum(), self.other.is_usable.sum()) < FEWEST_ROWS:
            raise NoEvidence(
                f"Each table needs at least {FEWEST_ROWS} rows with measures that vary."
            )
        known = known[:, self.one.is_usable[known[0]] & self.other.is_usable[known[1]]]
        alignment = best_alignment(self.one, self.other, known, self.size, progress)
        pairs = len(self.one.sparse) * len(self.other.sparse)
        if pairs > MOST_PAIRS and known.shape[1] < FEWEST_KNOWN:
            raise InputError(
                f"With fewer than {FEWEST_KNOWN} known pairs, the limit is {MOST_PAIRS:,} pairs of "
                f"rows, such as 500 by 500, and these tables have {pairs:,}. Give known pairs."
            )
        # The search learns from the unknown pairs too, so it is the surer where it applies.
        one, other = (
            side.sparse[:, : self.size or MOST_COMPONENTS] for side in (self.one, self.other)
        )
        may_search = pairs <= MOST_PAIRS and one.shape[1] and other.shape[1]
        is_in_doubt = alignment is None or (alignment.is_sparse and known.shape[1] <= MOST_GUIDES)
        if may_search and is_in_doubt and (scores := search_alignment(one, other, known, progress)):
            return scores
        if alignment:
            return alignment.fitted(known)
        raise NoEvidence(
            "The measures of the two tables agree no better than chance"
            + (
                " in the known pairs."
                if known.shape[1] >= FEWEST_KNOWN
                else ". Known pairs may help."
            )
        )

    def log_ratio(self, scores: Scores, pairs: Candidates) -> Floats:
        """A row that is an outlier, or mostly missing, gives no evidence either way."""
        is_usable = self.one.is_usable[pairs.row] & self.other.is_usable[pairs.column]
        return np.where(is_usable, scores.log_ratio(pairs.row, pairs.column), 0)


def read_measures(one: Floats, other: Floats, size: int | None) -> Measures:
    return Measures(find_components(one), find_components(other), size)


def match_by_measures(measures: Measures, rules: Rules, progress: Progress) -> tuple[Verdict, int]:
    """The verdict, and the number of components used."""
    scores = measures.scores(rules.known, progress.part(0, 0.4))
    pairs = rules.candidates(_near(scores, progress.part(0.4, 0.8)), FEW_PAIRS)
    log_ratio = measures.log_ratio(scores, pairs)
    probability = pairs.settle(log_ratio)
    for _ in range(REFITS if np.ptp(scores.correlation) == 0 else 0):
        # The links found sharpen a correlation that is common to all components.
        progress.check()
        live = np.flatnonzero(probability > 1e-3)
        root = np.sqrt(probability[live, None])
        sides = scores.one[pairs.row[live]] * root, scores.other[pairs.column[live]] * root
        scores = replace(scores, correlation=common_correlation(*sides))
        log_ratio = measures.log_ratio(scores, pairs)
        probability = pairs.settle(log_ratio, float(probability.sum()), 2)
    verdict = Verdict(pairs, probability, log_ratio, [("measures", log_ratio)])
    return verdict, int((scores.correlation > 0).sum())


def _near(scores: Scores, progress: Progress) -> Iterator[Integers]:
    """Each row with those nearest to where its partner is expected."""
    r = scores.correlation
    one, other = (
        side[:, r > 0.1] / np.sqrt(1 - r[r > 0.1] ** 2) for side in (scores.one, scores.other)
    )
    yield near_pairs(one * r[r > 0.1], other, progress.part(0, 0.5), NEIGHBOURS)
    yield near_pairs(other * r[r > 0.1], one, progress.part(0.5, 1), NEIGHBOURS)[::-1]
