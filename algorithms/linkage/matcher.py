"""From the evidence for candidate pairs to probabilities, and from those to links."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from ..arrays import Floats, Integers, Mask, least_of_each
from ..errors import InputError, as_pairs

# With no more pairs than this, all are candidates.
FEW_PAIRS = 40_000
# Log odds are held to these, so that sums keep their small terms.
LOG_ODDS = (-50, 30)


@dataclass(frozen=True)
class Rules:
    """The two tables' sizes, and what is settled. Pairs are in two rows."""

    rows: int
    columns: int
    one_to_one: bool
    known: Integers
    forbidden: Integers

    def keys(self, pairs: Integers) -> Integers:
        return pairs[0].astype(np.int64) * self.columns + pairs[1]

    def candidates(self, found: Iterable[Integers], few: int = FEW_PAIRS) -> Candidates:
        """The known pairs, and those found that the rules allow."""
        if self.rows * self.columns <= few:
            keys = np.arange(self.rows * self.columns)
        else:
            keys = np.sort(np.concatenate([np.empty(0, int), *map(self.keys, found)]))
            keys = keys[np.diff(keys, prepend=-1) > 0]
        row, column = np.divmod(keys, self.columns)
        is_out = np.isin(row, self.known[0]) | np.isin(keys, self.keys(self.forbidden))
        if self.one_to_one:
            is_out |= np.isin(column, self.known[1])
        row, column = np.hstack([self.known, [row[~is_out], column[~is_out]]])
        return Candidates(self, row, column)


def make_rules(
    orders: tuple[Integers, Integers], one_to_one: bool, known: ArrayLike, forbidden: ArrayLike
) -> Rules:
    """Rules for two tables whose rows have been put in the given orders."""
    pairs = []
    for name, given in (("known", known), ("forbidden", forbidden)):
        rows = as_pairs(name, given, len(orders[0]), len(orders[1]))
        moved = [np.argsort(order)[side] for order, side in zip(orders, rows.T)]
        pairs.append(np.unique(moved, axis=1))
    rules = Rules(len(orders[0]), len(orders[1]), one_to_one, *pairs)
    if np.isin(rules.keys(rules.known), rules.keys(rules.forbidden)).any():
        raise InputError("A pair is both known and forbidden.")
    for side in (0, 1) if one_to_one else (0,):
        if len(np.unique(rules.known[side])) < rules.known.shape[1]:
            raise InputError(
                f"The known pairs give a row of the {('first', 'second')[side]} table two partners."
                + side * " Let several rows share a partner, or mend the pairs."
            )
    return rules


@dataclass(frozen=True)
class Candidates:
    """Pairs of rows, the known ones first."""

    rules: Rules
    row: Integers
    column: Integers

    def __len__(self) -> int:
        return len(self.row)

    @property
    def known(self) -> int:
        return self.rules.known.shape[1]

    def only(self, is_kept: Mask) -> Candidates:
        is_kept = is_kept | (np.arange(len(self)) < self.known)
        return Candidates(self.rules, self.row[is_kept], self.column[is_kept])

    def probabilities(self, log_ratio: Floats, links: float, rounds: int = 15) -> Floats:
        """Each pair's probability if about so many are links, by belief propagation."""
        rules, free = self.rules, max(links - self.known, 0.5)
        rows = max(rules.rows - links, 0) + 1
        columns = max(rules.columns - links, 0) + 1 if rules.one_to_one else rules.columns
        odds = np.exp(np.clip(log_ratio + np.log(free / rows / columns), *LOG_ODDS))
        # Pairs with no chance needn't take part.
        live = np.flatnonzero(odds > 1e-7)
        row, column, weight = self.row[live], self.column[live], odds[live]
        offer = weight
        for _ in range(rounds if rules.one_to_one else 0):
            claim = weight / (1 + np.maximum(np.bincount(row, offer)[row] - offer, 0))
            offer = weight / (1 + np.maximum(np.bincount(column, claim)[column] - claim, 0))
        probability = np.zeros(len(self))
        probability[live] = offer / (1 + np.bincount(row, offer)[row])
        probability[: self.known] = 1
        return probability

    def settle(self, log_ratio: Floats, links: float | None = None, rounds: int = 4) -> Floats:
        """Probabilities, with the number of links estimated along with them."""
        links = links or self.known + 0.7 * (min(self.rules.rows, self.rules.columns) - self.known)
        for _ in range(rounds):
            probability = self.probabilities(log_ratio, links, 20)
            links = float(float(probability.sum()))
        return probability

    def choose(self, probability: Floats, threshold: float) -> Integers:
        """The likeliest set of links among the pairs that reach the threshold."""
        rules, pairs = self.rules, np.flatnonzero(probability >= threshold)
        best = least_of_each(-probability[pairs], self.row[pairs], rules.rows)
        best = pairs[best[best >= 0]]
        if not rules.one_to_one:
            return best
        sure = best[probability[best] > 0.5]
        sure = sure[np.argsort(-probability[sure], kind="stable")]
        sure = sure[np.unique(self.column[sure], return_index=True)[1]]
        is_taken = np.isin(self.row[pairs], self.row[sure]) | np.isin(
            self.column[pairs], self.column[sure]
        )
        return np.append(sure, self._assign(pairs[~is_taken], probability))

    def _assign(self, pairs: Integers, probability: Floats) -> Integers:
        if not len(pairs):
            return pairs
        # Each row gets a spare column of its own, which stands for no link.
        row = np.unique(self.row[pairs], return_inverse=True)[1]
        spare = np.arange(row.max() + 1)
        at = np.append(row, spare), np.append(self.column[pairs], self.rules.columns + spare)
        # Whole numbers, since the solver can loop for ever on rounding.
        cost = np.append(np.round(1e6 * (1 - probability[pairs])) + 1, np.full(len(spare), 1e6 + 2))
        partner = min_weight_full_bipartite_matching(csr_matrix((cost, at)))[1]
        return pairs[partner[row] == self.column[pairs]]


@dataclass(frozen=True)
class Verdict:
    pairs: Candidates
    probability: Floats
    log_ratio: Floats
    evidence: list[tuple[str, Floats]]  # each kind's name, and its part in the log ratios

    def likely(self, least: float) -> Integers:
        """In two rows, the pairs that have at least this probability."""
        return np.array([self.pairs.row, self.pairs.column])[:, self.probability >= least]

    def with_evidence(self, name: str, log_ratio: Floats) -> Verdict:
        total = self.log_ratio + log_ratio
        probability = self.pairs.settle(total, float(self.probability.sum()))
        return Verdict(self.pairs, probability, total, [*self.evidence, (name, log_ratio)])
