"""The formulas of the families of g, as logs that neither overflow nor lose small values."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import InputError

# Takes values and the exponent.
Formula = Callable[[Floats, float], Floats]

# A larger log cost counts as this, which leaves room for differences and sums.
GREATEST_LOG = 1e300
# Under this a series replaces a formula that would cancel.
SMALL = 1e-4
LOG_TWO = np.log(2)


@dataclass(frozen=True)
class Family:
    formula: Formula  # ln g(x)
    known_inverse: Formula | None = None
    has_scale: bool = True

    def log_cost(self, x: Floats, exponent: float) -> Floats:
        return np.minimum(self.formula(np.minimum(x, GREATEST_LOG), exponent), GREATEST_LOG)

    def inverse(self, log_cost: Floats, exponent: float) -> Floats:
        if self.known_inverse:
            return self.known_inverse(log_cost, exponent)
        log_x = np.zeros(np.shape(log_cost))
        for step in 345 / 2.0 ** np.arange(58):  # bisection
            log_x += np.where(self.log_cost(np.exp(log_x), exponent) < log_cost, step, -step)
        return np.where(log_cost > -np.inf, np.exp(log_x), 0)


def _log_expm1(x: Floats) -> Floats:
    return x + np.log(-np.expm1(-x))


def _square_at_first(formula: Callable[[Floats], Floats], third: float) -> Formula:
    """A formula for large x, joined to x²/2 (1 + third × x + …) for small x."""
    return lambda x, _: np.where(
        x < SMALL,
        2 * np.log(x) - LOG_TWO + third * np.minimum(x, SMALL),
        formula(np.maximum(x, SMALL)),
    )


def _invert_quadratic(log_cost: Floats, _: float) -> Floats:
    log_root = np.logaddexp(0, log_cost + 2 * LOG_TWO) / 2
    return 2 * np.exp(log_cost - np.logaddexp(0, log_root))


def _invert_cosh(log_cost: Floats, _: float) -> Floats:
    log_root = (log_cost + np.logaddexp(LOG_TWO, log_cost)) / 2
    return np.logaddexp(0, np.logaddexp(log_cost, log_root))


def _double_exponential(x: Floats, exponent: float) -> Floats:
    power = x**exponent
    return 1 + np.where(power < 1e-20, exponent * np.log(x), _log_expm1(np.expm1(power)))


FAMILIES = {
    "longest": Family(lambda x, _: np.log(x), lambda c, _: np.exp(c), has_scale=False),
    "power": Family(lambda x, p: p * np.log(x), lambda c, p: np.exp(c / p), has_scale=False),
    "exponential": Family(lambda x, _: _log_expm1(x), lambda c, _: np.logaddexp(0, c)),
    "quadratic": Family(lambda x, _: np.log(x) + np.log1p(x), _invert_quadratic),
    "cosh": Family(lambda x, _: 2 * _log_expm1(x) - x - LOG_TWO, _invert_cosh),
    "excess": Family(_square_at_first(lambda x: _log_expm1(x) + np.log1p(-x / np.expm1(x)), 1 / 3)),
    "saturating": Family(_square_at_first(lambda x: np.log(np.expm1(-x) + x), -1 / 3)),
    "entropy": Family(_square_at_first(lambda x: np.log((1 + x) * np.log1p(x) - x), -1 / 3)),
    "double exponential": Family(_double_exponential),
}


def own_family(g: Callable[[Floats], Floats]) -> Family:
    def formula(length: Floats, _: float) -> Floats:
        # The inverse tries lengths far past the data's, where g may give NaN or round below 0.
        with np.errstate(invalid="ignore"):
            return np.log(np.maximum(np.nan_to_num(g(length), nan=np.inf), 0))

    return Family(formula, has_scale=False)


def check_own(g: Callable[[Floats], Floats], longest: float) -> None:
    """Refuse a g that lacks a property that g-distances need, on lengths up to the longest."""
    length = np.append(0, (longest or 1) * np.geomspace(1e-4, 1, 120))
    first, second = length[:, None] / 2, length / 2
    try:
        with np.errstate(all="ignore"):
            cost = np.asarray(g(length), float).reshape(length.shape)
            is_superadditive = np.all(g(first + second) >= (g(first) + g(second)) * (1 - 1e-9))
    except (TypeError, ValueError) as error:
        raise InputError(f"g must map an array of lengths to an array of costs: {error}") from error
    faults = {
        f"be finite for lengths up to {longest:g}": not np.isfinite(cost).all(),
        "be 0 at 0": cost[0] != 0,
        "be strictly increasing": not (cost[1:] > cost[:-1]).all(),
        "be superadditive, g(a + b) ≥ g(a) + g(b)": not is_superadditive,
    }
    for rule in filter(faults.get, faults):
        raise InputError(f"g must {rule}.")
