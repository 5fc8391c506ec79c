"""The result of a linkage."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Integers, Mask
from ..errors import check_number
from .matcher import Verdict

# Pairs that are less likely than this are not listed.
LISTED = 0.01


@dataclass(frozen=True)
class Links:
    partner: Integers  # for each row of the first table, its row in the second, or -1
    probability: Floats  # of that link; NaN where there is none
    pairs: Integers  # (n, 2): every pair that has some chance
    pair_probability: Floats
    expected_false: float  # among the links
    expected_missed: float
    fields: list[tuple[str, str, str]] = field(default_factory=list)  # names, and how compared
    # For each kind of evidence, the mean bits by which it sets links apart from other candidates.
    contributions: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # such as why there are no links

    @property
    def is_linked(self) -> Mask:
        """For each of `pairs`."""
        return self.partner[self.pairs[:, 0]] == self.pairs[:, 1]


@dataclass(frozen=True)
class Cutoff:
    threshold: float
    max_false: float | None

    def __post_init__(self) -> None:
        check_number("The threshold", self.threshold, 0, 1)
        check_number("The share of false links", self.max_false, 0, 1)


def make_links(verdict: Verdict, orders: tuple[Integers, Integers], cutoff: Cutoff) -> Links:
    """The links, with rows back in the caller's order."""
    pairs, probability = verdict.pairs, verdict.probability
    if cutoff.max_false is None:
        chosen = pairs.choose(probability, cutoff.threshold)
    else:
        chosen = pairs.choose(probability, LISTED)
        chosen = chosen[np.argsort(-probability[chosen], kind="stable")]
        false = np.cumsum(1 - probability[chosen])
        chosen = chosen[false <= cutoff.max_false * np.arange(1, len(chosen) + 1)]
    row, column = orders[0][pairs.row], orders[1][pairs.column]
    partner, own = np.full(len(orders[0]), -1), np.full(len(orders[0]), np.nan)
    partner[row[chosen]], own[row[chosen]] = column[chosen], probability[chosen]
    listed = np.flatnonzero(probability >= LISTED)
    listed = listed[np.lexsort((-probability[listed], row[listed]))]

    contributions: dict[str, float] = {}
    for name, log_ratio in verdict.evidence if 0 < len(chosen) < len(pairs) else ():
        lead = log_ratio[chosen].mean() - np.delete(log_ratio, chosen).mean()
        contributions[name] = contributions.get(name, 0) + float(lead / np.log(2))
    return Links(
        partner,
        own,
        np.column_stack([row[listed], column[listed]]),
        probability[listed],
        expected_false=float((1 - probability[chosen]).sum()),
        expected_missed=float(np.delete(probability, chosen).sum()),
        contributions=contributions,
    )
