"""How many continents the eigenvalues show."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats

# A gap scores its width times the count to this power, since gaps narrow as counts grow.
COUNT_POWER = 0.4
# The gaps decide only if one is wide. The choice is then among those that are at least fair,
# and this share of the widest: narrower ones come and go from sample to sample.
WIDE_GAP = 0.5
FAIR_GAP = 0.4
FAIR_SHARE = 0.55
# Another count is a close runner-up from this share of the chosen one's score.
CLOSE_SCORE = 0.75


@dataclass(frozen=True)
class Gaps:
    """For each count from 0 on, its widest gap over the scales, and the log of that scale."""

    width: Floats
    log_scale: Floats

    @property
    def score(self) -> Floats:
        count = np.arange(len(self.width))
        return np.where(count >= 2, self.width * count**COUNT_POWER, -1)

    def clear_count(self) -> int | None:
        """The count with the best score, if the gaps are plain enough to hold in a sample."""
        widest = float(self.width[2:].max())
        is_fair = self.width >= max(FAIR_GAP, FAIR_SHARE * widest)
        return int(np.where(is_fair, self.score, -1).argmax()) if widest >= WIDE_GAP else None

    def runner_up(self, count: int) -> int | None:
        """The best other count that scores nearly as well, or has a wider gap."""
        score = self.score
        is_close = (score > CLOSE_SCORE * score[count]) | (self.width > self.width[count])
        is_close[[0, 1, count]] = False
        return int(np.where(is_close, score, -1).argmax()) if is_close.any() else None


def widest_gaps(eigenvalues: Floats, log_scales: Floats) -> Gaps:
    """The gaps in a table of eigenvalues that has a row for each scale."""
    gaps = np.diff(eigenvalues, axis=1, prepend=0)
    return Gaps(gaps.max(axis=0), log_scales[gaps.argmax(axis=0)])
